"""Reading Python's imports with no parse.

`import` is a reserved word, so wherever it stands outside strings and comments, it belongs to an import statement.
The text is read only as far as the last place that holds the word, which in most files is near the top.
"""

import re
from collections.abc import Iterator

from sidecar.checks.source import Source, Span
from sidecar.checks.statements import Import

_TEXT = "|".join(
    [
        r"#[^\n]*+\n",
        *(rf"{q * 3}(?>[^{q}\\]++|\\.|{q}(?!{q}{q}))*+{q * 3}" for q in "\"'"),
        *(rf"(?!{q * 3}){q}(?>[^{q}\\\n]++|\\.)*+[{q}\n]" for q in "\"'"),
    ]
)
_CODE_AND_TEXT = re.compile(rf"""(?>[^#"']++|{_TEXT})*+""", re.S)
_GAP = r"[ \t\f]|\\\n"
_KEYWORD = re.compile(r"import(?:(?<!\wimport)\b|_module\b|__\b)")
_NAMES = re.compile(rf"(?>{_GAP})*+(?:\(((?>[\w\s,]++|\\\n|#[^\n]*+)*+)\)?|((?>[\w.,*]++|{_GAP})*+))")
_FROM = re.compile(rf"\bfrom\b((?>[\w.]++|{_GAP})++)\Z")
_CALL = (
    r"""(?<![\w.])(?:importlib\.)?(?:import_module|__import__)\s*+\((?>\s|#[^\n]*+)*+(?:name\s*+=\s*+)?"""
    r"""(?i:[rbu]?)(["'])([\w.]++)\1\s*+(?:,((?>[^()]|\([^()]*+\)){0,200}+))?\)"""
)
_TYPE_CHECKING = r"(?m)^([ \t]*+)(?:el)?if[ \t(]++(?:\w+\.)?TYPE_CHECKING[ \t)]*+(?:and\b[^:\n]*+)?:"


def imports(source: Source) -> list[Import]:
    text = source.text
    found: list[Import] = []
    blocks = list(_type_blocks(text)) if "TYPE_CHECKING" in text else []
    is_stub = source.path.endswith(".pyi")
    line, counted, done = 1, 0, 0
    for keyword in _in_code(text, _KEYWORD):
        if keyword.start() < done:
            continue
        start, done, modules = _statement(text, keyword, done) if keyword[0] == "import" else _call(text, keyword)
        line, counted = line + text.count("\n", counted, start), start
        while blocks and blocks[0][1] <= start:
            del blocks[0]
        is_type = is_stub or bool(blocks and blocks[0][0] <= start)
        found += [Import(module, line, start, done, alias, is_member, is_type) for module, alias, is_member in modules]
    return found


def _in_code(text: str, expression: re.Pattern[str]) -> Iterator[re.Match[str]]:
    """The matches that start outside strings and comments."""
    done = 0
    for found in expression.finditer(text):
        if (start := found.start()) < done:
            continue
        skipped = _CODE_AND_TEXT.match(text, done, start)
        assert skipped
        if (done := skipped.end()) == start:
            yield found
        elif rest := re.compile(_TEXT, re.S).match(text, done):
            done = rest.end()
        else:
            return


def _statement(text: str, keyword: re.Match[str], earliest: int) -> tuple[int, int, list[tuple[str, str, bool]]]:
    start = keyword.start()
    first = text.rfind("\n", earliest, start)
    while first > 0 and text[first - 1] == "\\":
        first = text.rfind("\n", earliest, first)
    origin = _FROM.search(text, max(first + 1, earliest, start - 1000), start)
    listed = _NAMES.match(text, keyword.end())
    assert listed
    names = listed[1] or listed[2] or ""
    if "#" in names or "\\" in names:
        names = re.sub(r"#.*|\\", "", names)
    package = "".join(origin[1].replace("\\", "").split()) if origin else ""
    modules = []
    for words in filter(None, map(str.split, names.split(","))):
        name, alias = ("".join(words[:-2]), words[-1]) if words[-2:-1] == ["as"] else ("".join(words), "")
        if name == "*":
            modules.append((package, "*", False))
        else:
            modules.append((f"{package.removesuffix('.')}.{name}", alias, True) if package else (name, alias, False))
    return origin.start() if origin else start, start + len(text[start : listed.end()].rstrip()), modules


def _call(text: str, keyword: re.Match[str]) -> tuple[int, int, list[tuple[str, str, bool]]]:
    """`import_module("a")` and `__import__("a")`."""
    at = keyword.start()
    for start in (at, at - len("__"), at - len("importlib."), at - len("importlib.__")):
        if call := re.compile(_CALL).match(text, max(start, 0)):
            module = call[2]
            if module.startswith(".") and (anchor := re.search(r"""["']([\w.]+)["']""", call[3] or "")):
                name = module.lstrip(".")
                module = ".".join(filter(None, [anchor[1].rsplit(".", len(module) - len(name) - 1)[0], name]))
            elif module.startswith(".") and "__package__" not in (call[3] or ""):
                break  # it is relative to a package that is computed
            return call.start(), call.end(), [(module, "_", False)]
    return at, at, []


def _type_blocks(text: str) -> Iterator[Span]:
    """The bodies of `if TYPE_CHECKING:`."""
    end = 0
    for opening in _in_code(text, re.compile(_TYPE_CHECKING)):
        if opening.start() >= end:
            after = re.compile(rf"\n[ \t]{{0,{len(opening[1])}}}[^\s#)]").search(text, opening.end())
            yield opening.end(), (end := after.start() if after else len(text))
