"""Waivers: `decide-ignore: ID reason`, in a comment on a line or the one above."""

import re
from itertools import takewhile

from sidecar.checks.languages import language_of
from sidecar.checks.source import Source, span
from sidecar.model import handles
from sidecar.model.records import Node, Value

MARKER = "decide-ignore"
_MARKED = rf"-(?i:ignore(?<={MARKER}))"
"""It starts at the one character that has no case, which is quick to find."""
_ANYWHERE = -1
_MOST_STACKED = 12
_ID = r"(?:global:)?\w[\w-]*(?:\.\w[\w-]*)*"
_WAIVER = rf"(?i){MARKER}[ \t]*:[ \t]*({_ID}(?:,[ \t]*(?=[\w:-]*\d){_ID})*)((?:(?!{MARKER}|\*/|-->).)*)"


class Waiver(Value, frozen=True):
    id: str
    reason: str
    """Without one, nothing is waived."""
    line: int
    column: int
    alone: bool
    """No code comes before it on its line."""
    end_line: int
    """A reason may run on over more lines of its comment."""

    @property
    def lines(self) -> range:
        return range(self.line, self.end_line + 1)


class WaiverIndex:
    """The waivers of a file, by decision and line."""

    def __init__(self, waivers: list[Waiver]) -> None:
        self._alone = {line for waiver in waivers if waiver.alone for line in waiver.lines}
        self._waivers: dict[tuple[str, int], Waiver] = {}
        for waiver in sorted(waivers, key=lambda waiver: bool(waiver.reason)):
            for line in (*waiver.lines, _ANYWHERE):
                self._waivers[handles.normalise(waiver.id), line] = waiver

    def waiver(self, node: Node, lines: tuple[int, int] | None) -> Waiver | None:
        """The waiver for a span of lines, or for the whole file. One that gives a reason comes first."""
        if not self._waivers:
            return None
        near = [_ANYWHERE]
        if lines:
            first, last = lines
            near = [last, first, first - 1]
            while near[-1] in self._alone and near[-1] - 1 in self._alone and len(near) < _MOST_STACKED:
                near.append(near[-1] - 1)  # each decision may have a comment of its own
        keys = (
            (handles.normalise(name), line)
            for name in (handles.short(node), handles.long(node), node.change_id)
            for line in near
        )
        found = (self._waivers[key] for key in keys if key in self._waivers)
        return max(found, key=lambda waiver: bool(waiver.reason), default=None)


def is_marked(text: str) -> bool:
    """Whether a text may hold a waiver. Some linters capitalise comments."""
    return bool(re.search(_MARKED, text))


def waivers_in(source: Source) -> list[Waiver]:
    """Where a parser can tell, a waiver counts only in a comment, so that a string can't switch a check off."""
    if not is_marked(source.text):
        return []
    language = source.language
    if language and language.comment_kinds:
        places = [span(node) for node in source.nodes(language.comment_kinds.split()) if is_marked(node.text())]
        places += source.markup
    else:
        places = [(0, len(source.text))]
    read = []
    for found in (found for place in places for found in re.compile(_WAIVER).finditer(source.text, *place)):
        line, column = source.position(found.start())
        alone = not re.compile(r"\w").search(source.lines[line - 1], 0, column - 1)
        end = _end_of_comment(source, line, column) if alone else line
        read += [Waiver(name.strip(), _reason(found[2]), line, column, alone, end) for name in found[1].split(",")]
    return read


def new_waivers(old: Source, new: Source) -> list[Waiver]:
    """A waiver excuses the change that brings it. Once committed, it must not leave the file open for good."""
    spent = {(waiver.id, waiver.reason) for waiver in waivers_in(old)}
    return [one for one in waivers_in(new) if (one.id, one.reason) not in spent]


def _end_of_comment(source: Source, line: int, column: int) -> int:
    """The last of the lines that open with the same comment marks as a waiver's."""
    marks = source.lines[line - 1][: column - 1].strip()
    below = source.lines[line : line + _MOST_STACKED] if marks else []
    return line + len(list(takewhile(lambda text: text.lstrip().startswith(f"{marks} "), below)))


def _reason(text: str) -> str:
    return text.strip(" \t:,-–—") if re.search(r"[^\W_]", text) else ""


def waiver_comment(path: str, id: str, reason: str) -> str:
    """The comment that waives a decision in a file, with no indent or line end. Empty for JSON, which has none."""
    language = language_of(path)
    opening, closing = language.comment if language else ("#", "")
    reason = re.sub(r"\*/|-->|\?>", " ", " ".join(reason.split())).rstrip("\\")  # each would end or extend the comment
    return f"{opening} {MARKER}: {id} {reason} {closing}".rstrip() if opening else ""
