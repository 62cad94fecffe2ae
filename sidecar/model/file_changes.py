"""A change that an agent's tool is about to make to a file, and what the file will then hold."""

import json
import textwrap
from functools import lru_cache
from typing import Any

from sidecar.model.errors import InvalidError
from sidecar.model.limits import CHECKED_FILE_BYTES, MB
from sidecar.model.records import Value

# The clients take plain quotes and dashes for typographic ones. Each is one character, so offsets stay the same.
_PLAIN = str.maketrans("‘’“”–—\N{NO-BREAK SPACE}", "''\"\"-- ")


class TooLargeError(InvalidError):
    def __init__(self) -> None:
        super().__init__(f"The file is over {CHECKED_FILE_BYTES // MB} MB, which is the most that checks read.")


def normalised(text: str) -> str:
    """An agent quotes a file with or without its BOM, and with either line end."""
    if len(text) > CHECKED_FILE_BYTES or len(text.encode(errors="replace")) > CHECKED_FILE_BYTES:
        raise TooLargeError
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


class Replacement(Value, frozen=True):
    old: str | None
    """None where the tool doesn't say what the new text takes the place of."""
    new: str
    everywhere: bool = False

    def applied(self, text: str, start: int) -> tuple[str, int] | None:
        if self.old is None:
            return None
        old, new = normalised(self.old), normalised(self.new)
        if not old:
            return None if text.strip() else (new, 0)
        if old not in text:
            if (at := text.translate(_PLAIN).find(old.translate(_PLAIN))) < 0:
                return None
            old = text[at : at + len(old)]
        times = text.count(old) if self.everywhere else 1
        if len(text) + times * (len(new) - len(old)) > CHECKED_FILE_BYTES:
            raise TooLargeError
        return text.replace(old, new, times), 0


class Hunk(Value, frozen=True):
    below: tuple[str, ...]
    """Lines that come before it in the file, such as the head of its class and of its method."""
    lines: tuple[str, ...]
    """Each starts with a space, `-` or `+`."""
    at_end: bool = False

    @property
    def old(self) -> str:
        return "".join(f"{line[1:]}\n" for line in self.lines if line[0] != "+")

    @property
    def new(self) -> str:
        return "".join(f"{line[1:]}\n" for line in self.lines if line[0] != "-")

    def applied(self, text: str, start: int) -> tuple[str, int] | None:
        """`start` is the offset at which the hunk before ended. With no old lines, it goes at the end of the file."""
        text += "\n" if text and not text.endswith("\n") else ""
        for line in self.below:
            if not (head := _find_lines(text, f"{line}\n", start)):
                return None
            start = head[1]
        if not self.old:
            return text + self.new, start
        if not (found := _find_lines(text, self.old, start, last=self.at_end)):
            return None
        return text[: found[0]] + self.new + text[found[1] :], found[0] + len(self.new)


def _find_lines(text: str, lines: str, start: int, *, last: bool = False) -> tuple[int, int] | None:
    """The offsets of some whole lines: as they are or, failing that, whatever their indentation and quotes."""
    find = str.rfind if last else str.find
    if (at := find(f"\n{text}", f"\n{lines}", start)) >= 0:
        return at, at + len(lines)
    loose = _loose(text[start:])
    if (at := find(loose, _loose(lines))) < 0:
        return None
    rest = text[start:].split("\n")
    first = loose.count("\n", 0, at)
    begin = start + sum(len(line) + 1 for line in rest[:first])
    return begin, begin + sum(len(line) + 1 for line in rest[first : first + lines.count("\n")])


@lru_cache(maxsize=2)
def _loose(text: str) -> str:
    return "\n".join(["", *map(str.strip, text.split("\n")[:-1]), ""]).translate(_PLAIN)


class Cell(Value, frozen=True):
    """New text for one cell of a Jupyter notebook."""

    id: str
    source: str
    mode: str = "replace"
    kind: str = ""

    def applied(self, text: str | None) -> str:
        try:
            notebook = json.loads(text) if text else {"cells": []}
            cells = notebook["cells"]
            at = None if self.mode == "insert" else self._place(cells)
            new = [] if self.mode == "delete" else self.source.splitlines(keepends=True)
            if at is None:
                cells.append({"cell_type": self.kind or "code", "source": new})
            else:
                cells[at] |= {"cell_type": self.kind or cells[at]["cell_type"], "source": new}
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise InvalidError("The file to be edited is not a notebook.") from None
        return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"  # as Jupyter writes it

    def _place(self, cells: list[dict[str, Any]]) -> int | None:
        """VS Code's ids aren't in the file. There the cell is the one that shares most lines with the new text."""
        for at, cell in enumerate(cells):
            if self.id in (cell.get("id"), f"cell-{at}"):
                return at
        lines = set(self.source.splitlines()) - {""}
        shared = [len(lines.intersection("".join(cell["source"]).splitlines())) for cell in cells]
        return shared.index(max(shared)) if any(shared) else None


class Edit(Value, frozen=True):
    before: str | None
    """None where there is no file."""
    after: str | None
    is_exact: bool = True
    """If not, some old and new text couldn't be placed, and stands at the end of `before` and `after`."""


class FileChange(Value, frozen=True):
    path: str
    """As the tool gives it: in full, or from the agent's working folder."""
    content: str | None = None
    steps: tuple[Replacement | Hunk, ...] = ()
    cell: Cell | None = None
    deletes: bool = False
    moved_to: str = ""

    @property
    def says_what_changes(self) -> bool:
        return self.content is not None or bool(self.steps or self.cell or self.deletes or self.moved_to)

    def edit(self, before: str | None) -> Edit:
        """A step that finds no place may still be made, as clients match more loosely than they say. So it counts."""
        if self.deletes:
            return Edit(before, None)
        if self.content is not None:
            return Edit(before, normalised(self.content))
        if self.cell:
            return Edit(before, normalised(self.cell.applied(before)))
        text, start, unplaced = before or "", 0, []
        for step in self.steps:
            if done := step.applied(text, start):
                text, start = done
            else:
                unplaced.append(step)
        if not unplaced:
            return Edit(before, normalised(text))
        old = None if before is None else _with_pieces(before, [_old_text(step, before) for step in unplaced])
        return Edit(old, _with_pieces(text, [step.new for step in unplaced]), is_exact=False)


def _old_text(step: Replacement | Hunk, text: str) -> str:
    """A sketch repeats some of the file's lines to show where it goes, and those aren't new."""
    if step.old is not None:
        return step.old
    present = set(map(str.strip, text.split("\n")))
    return "\n".join(line for line in step.new.splitlines() if line.strip() in present)


def _with_pieces(text: str, pieces: list[str]) -> str:
    parts = (text, *(textwrap.dedent(normalised(piece)) for piece in pieces))
    return normalised("".join(part.removesuffix("\n") + "\n" for part in parts if part))
