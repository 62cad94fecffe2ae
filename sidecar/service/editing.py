"""What an editor needs to know in order to act on a place in a file."""

import re
from functools import lru_cache

from sidecar.checks import syntax
from sidecar.checks.languages import language_of
from sidecar.checks.source import Source, source_of
from sidecar.checks.waivers import waiver_comment, waivers_in
from sidecar.model.results import Finding


def anchor_for(path: str, text: str, first: int, last: int) -> str:
    """`path::Symbol` for the innermost symbol that holds some lines, or else the path.

    Blank lines, comments and attributes at either end don't count. Alone, they stand for the line of code below.
    """
    source = source_of(path, text)

    def is_code(line: int) -> bool:
        return not re.fullmatch(r"\s*(?:#\[.*)?", source.code[slice(*source.line_span(line, line))])

    lines = range(max(first, 1), len(source.lines) + 1)
    first = next(filter(is_code, lines), first)
    last = next(filter(is_code, reversed(range(first, min(last, len(source.lines)) + 1))), first)
    around = [symbol for symbol in syntax.symbols_in(source) if symbol.line <= first and last <= symbol.end_line]
    return f"{path}::{around[-1].name}" if around else path


def in_comment(path: str, text: str, line: int, column: int) -> bool:
    """Whether the text just before a place is a comment, or prose."""
    language = language_of(path)
    if not language or language.name == "markdown":
        return True
    for comment in syntax.comments(path, text):
        *above, final = comment.text.split("\n")
        end = comment.line + len(above), len(final) + (1 if above else comment.column)
        if (comment.line, comment.column) < (line, column) <= end:
            return True
    return False


def blank_waiver(text: str, finding: Finding) -> tuple[str, str] | None:
    """The line to put above a finding, as the parts before and after its reason.

    None where a comment there would not be one, or would change what the code does.
    """
    indent = _room_above(finding.path, text, finding.line)
    if indent is None:
        return None
    before, _, after = waiver_comment(finding.path, finding.id, "REASON").rpartition("REASON")
    return indent + before, after


@lru_cache(maxsize=16)  # it takes a parse, and editors ask again at each move of the cursor
def _room_above(path: str, text: str, line: int) -> str | None:
    """The indent for a waiver above a line, if one would count there."""
    lines = text.split("\n")
    above, below = lines[: line - 1], lines[line - 1 :]
    if not below or below[0].startswith(("#!", "<?")) or (above and above[-1].endswith("\\")):
        return None
    indent = below[0][: len(below[0]) - len(below[0].lstrip(" \t"))]
    trial = Source(path, "\n".join([*above, indent + waiver_comment(path, "any-001", "why"), *below]))
    return indent if any(waiver.line == line for waiver in waivers_in(trial)) else None
