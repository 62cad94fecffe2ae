"""Our regular expressions must mean the same on every Python that we support."""

import ast
import re
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "sidecar"
_TOKEN = re.compile(r"\\.|\[\^?]?(?:\\.|[^]\\])*]|\((?:\?>)?|\)(?:(?:[*+?]|\{[\d,]+})\+)?", re.DOTALL)


def strings_in(node):
    """What an f-string fills in counts as a group."""
    if isinstance(node, ast.JoinedStr):
        yield node.lineno, "".join(one.value if isinstance(one, ast.Constant) else "()" for one in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
        yield node.lineno, node.value if isinstance(node.value, str) else node.value.decode("latin-1")
    else:
        for child in ast.iter_child_nodes(node):
            yield from strings_in(child)


def repeats_a_plain_group(expression):
    opened = []
    for token in _TOKEN.findall(expression):
        if token.startswith("("):
            opened.append(token)
        elif token.startswith(")") and (opened.pop() if opened else "") != "(?>" and token != ")":
            return True
    return False


def test_a_group_that_is_repeated_possessively_is_atomic():
    """Before Python 3.11.5, `(?:ab?c)*+` keeps what a failed round consumed. `(?>ab?c)*+` doesn't.

    See https://github.com/python/cpython/issues/106052.
    """
    assert repeats_a_plain_group("(?:ab?c)*+")
    assert [
        f"{file.relative_to(SOURCE)}:{line}"
        for file in SOURCE.rglob("*.py")
        for line, text in strings_in(ast.parse(file.read_bytes()))
        if repeats_a_plain_group(text)
    ] == []
