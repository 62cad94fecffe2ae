"""AsciiDoc as Markdown, so that one reader serves every markup.

No library fits: `asciidoc` gives no tree and has macros that run commands, and `asciidoctrine` is an alpha that takes
seconds over one record. So this follows the language's line-based block rules for what records use: titles, attributes,
lists, tables, delimited blocks and links. Includes are never followed.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from sidecar.formats.markdown import table

_VERBATIM = re.compile(r"-{4,}|\.{4,}|\+{4,}|/{4,}|`{3}")
_SILENT = re.compile(r"//.*|\[.*]|={4,}|\*{4,}|_{4,}|--|\+|<<<|(?:ifn?def|ifeval|endif|include|toc)::.*")
_ATTRIBUTE = re.compile(r":([\w-]+)!?:(.*)")
_METADATA = {"status": "Status", "date": "Date", "revdate": "Date", "supersedes": "Supersedes"}
_INLINE = (
    (re.compile(r"(?:link:|xref:|(?=https?://))([^\s\[\]]{1,300})\[([^][]*)]"), r"[\2](\1)"),
    (re.compile(r"<<([^<>,]+), ?([^<>]*)>>"), r"[\2](\1)"),
    (re.compile(r"<<([^<>,]+)>>"), r"[\1](\1)"),
    (re.compile(r"(?<![\w*`/])\*(?=\w)([^*`]*[^*`\s])\*(?![\w*])"), r"**\1**"),
    (re.compile(r"`\+([^`]+)\+`"), r"`\1`"),
    (re.compile(r" \+$"), ""),
)


def to_markdown(text: str) -> str:
    lines = (line.rstrip() for line in text.split("\n"))
    found: list[str] = []
    metadata: list[str] = []
    for line in lines:
        if _VERBATIM.fullmatch(line) or line.startswith("```"):
            content = _until("```" if line[0] == "`" else line, lines)
            found += [] if line[0] == "/" else ["````", *content, "````"]
        elif re.fullmatch(r"\|={3,}", line):
            found += ["", _table(_until(line, lines)), ""]
        elif attribute := _ATTRIBUTE.fullmatch(line):
            if label := _METADATA.get(attribute[1].lower()):
                metadata.append(f"- {label}: {_inline(attribute[2].strip())}")
        elif not _SILENT.fullmatch(line):
            found.append(_line(line))
    return "\n".join([*metadata, "", *found])


def _until(delimiter: str, lines: Iterator[str]) -> list[str]:
    return list(takewhile(lambda line: line != delimiter, lines))


def _line(line: str) -> str:
    if found := re.match(r"(={1,6}) +(.*)", line):
        return f"{'#' * len(found[1])} {_inline(found[2])}"
    if found := re.match(r" *(\*{1,5}|\.{1,5}|-) +(.*)", line):
        return f"{'   ' * (len(found[1]) - 1)}{'1.' if '.' in found[1] else '-'} {_inline(found[2])}"
    if found := re.fullmatch(r"image::([^\s\[\]]+)\[([^],]*).*]", line):
        return f"\n![{found[2]}]({found[1]})\n"
    if found := re.match(r"\.([^\s.].*)", line):
        return f"\n**{found[1]}**\n"
    if found := re.match(r"([^:]{1,80}):{2,4}(?: +|$)(.*)", line):
        return f"\n**{found[1].strip('*')}:** {_inline(found[2])}"
    return _inline(line)


def _inline(text: str) -> str:
    for pattern, replacement in _INLINE:
        text = pattern.sub(replacement, text)
    return text


def _table(lines: list[str]) -> str:
    """Cells may be spread over lines. The first line, or else the first group of lines, gives the width."""
    text = "\n".join(lines).strip()
    separator = re.compile(r"(?:(?<!\S)[\d.+*<>^]{0,6}[adehlms]?)?(?<!\\)\|")
    cells = [_inline(" ".join(cell.split())) for cell in separator.split(text)[1:]]
    across = len(separator.findall(text.partition("\n")[0]))
    width = across if across > 1 else max(len(separator.findall(text.partition("\n\n")[0])), 1)
    return table([cells[start : start + width] for start in range(0, len(cells), width)])
