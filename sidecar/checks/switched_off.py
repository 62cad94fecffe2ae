"""Code that the preprocessor of C, C++ or C# always drops, as under `#if 0`. It counts as a comment."""

import re
from collections.abc import Iterator

_DIRECTIVE_OR_TEXT = re.compile(
    r"^[ \t]*+#[ \t]*+(if(?:n?def)?|elif(?:n?def)?|else|endif)\b((?>[^\n/\\]++|\\.|/(?![/*]))*+)"
    r"""|//[^\n]*+|/\*.*?(?:\*/|\Z)|R"(\w{0,16})\(.*?(?:\)\3"|\Z)|"(?>[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]|\\.)'""",
    re.MULTILINE | re.DOTALL,
)
_CONSTANTS = {"0": False, "false": False, "1": True, "true": True}


def branches(text: str) -> Iterator[tuple[int, int]]:
    """The offsets of each branch that no build takes. Its directives are left, so that the rest still parses."""
    blocks: list[tuple[bool, int | None]] = []
    """For each open `#if`: whether a branch so far is always taken, and where this one starts if it is never taken."""
    for found in _DIRECTIVE_OR_TEXT.finditer(text):
        if not found[1]:
            continue
        is_settled = False
        if not found[1].startswith("if"):
            if not blocks:
                continue
            is_settled, start = blocks.pop()
            if start is not None:
                yield start, found.start() - 1
        if found[1] != "endif":
            value = _value(found[2]) if found[1] in ("if", "elif") else None
            is_dropped = is_settled or value is False
            blocks.append(
                (is_settled or value is True, found.end() + text.startswith("\n", found.end()) if is_dropped else None)
            )


def _value(condition: str) -> bool | None:
    """None where it depends on the build."""
    first, joined, _ = condition.partition("&&")
    value = _CONSTANTS.get(first.strip(" \t()"))
    return (
        None
        if joined and (value or "||" in condition or "?" in condition or first.count("(") > first.count(")"))
        else value
    )
