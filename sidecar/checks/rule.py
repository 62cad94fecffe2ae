"""A check with the files that it covers, and a place where it fires."""

import re
from functools import lru_cache
from typing import Literal, TypeAlias

from sidecar.checks import globs
from sidecar.model.records import Check, Node, Value

BOUNDARY_KINDS = ("depends", "layers", "independent")
IMPORT_KINDS = ("import", *BOUNDARY_KINDS)
ACROSS_FILES = ("companion", "cochange")
"""These judge a whole change, never one edit."""
WHOLE_FILE = ("require", "frozen", "path", *ACROSS_FILES)
"""These concern no line, so a waiver may stand anywhere in the file."""
OWN_FOLDER = ".decisions/"
BASELINE_FOLDER = OWN_FOLDER + "baseline"
_RECORD_FOLDER = r"(?i)\.?(?:.*[-_])?(?:adrs?|decisions?)(?:[-_].*)?"

Excuse: TypeAlias = Literal["", "waived", "baselined"]


class Rule(Value, frozen=True):
    """A check of a decision, with the files that it covers."""

    node: Node
    check: Check
    files: tuple[str, ...]
    exclude: tuple[str, ...]
    folder: str | None = None
    """Outside git, the folder of the files being checked, as the decision's globs see it."""
    allow: tuple[str, ...] = ()
    """The check's `allow` with its new spellings, if any of it was renamed."""

    @property
    def globs(self) -> tuple[str, ...]:
        """`files`, with wildcards in place of captures."""
        return globs.without_captures(self.files) if self.check.kind in ACROSS_FILES else self.files

    @property
    def parts(self) -> tuple[str, ...]:
        """The globs of `layers` or `independent`, outside which a file is free."""
        return (self.check.match,) if self.check.kind == "independent" else self.check.layers

    def seen(self, path: str) -> str:
        return path if self.folder is None else self.folder + path.rpartition("/")[2]

    def covers(self, path: str) -> bool:
        if not self.files and self.check.kind == "frozen":  # reported as broken, and must not stop every edit meanwhile
            return False
        path = self.seen(path)
        if self.files and not globs.matches(self.globs, path):
            return False
        if self.parts and not is_in(self.parts, path):
            return False
        exclude = globs.without_captures(self.exclude) if self.check.kind in ACROSS_FILES else self.exclude
        return not (exclude and globs.matches(exclude, path) and not globs.symbols_for(exclude, path))

    def reaches_decision_file(self, path: str) -> bool:
        """A decision may quote what it forbids, so only a check that names the file or its folder looks at it."""
        if self.check.kind == "frozen" and not path.startswith(OWN_FOLDER):  # it reads no words
            return True
        if path.startswith(f"{BASELINE_FOLDER}/"):
            return False
        parts = path.split("/")
        names = {*parts[-2:], *(part for part in parts if re.fullmatch(_RECORD_FOLDER, part))}
        return bool(self.check.files or self.check.kind in WHOLE_FILE) and any(
            names.intersection(one.split("/")) and globs.matches((one,), path)
            for glob in self.globs
            for one in globs.expanded(glob)
        )


class Entry(Value, frozen=True):
    """A violation in the baseline. Code is held only as digests, since what a check finds may be a secret."""

    id: str
    path: str
    kind: str
    code: str
    before: str = ""
    after: str = ""
    """The code on each side, by which it is known in another file."""
    nth: int = 0
    """Tells apart those of one file that are alike."""
    target: str = ""
    """What is imported across a boundary, or the folder that lacks a companion. Once gone, it may have a new path."""

    @property
    def key(self) -> tuple[str, str, str, str, int]:
        return self.id, self.path, self.kind, self.code, self.nth


class Violation(Value, frozen=True):
    rule: Rule
    path: str
    start: tuple[int, int]
    end: tuple[int, int]
    """Line and column."""
    gist: str = ""
    fix: str | None = None
    waiver_refused: bool = False
    """A waiver is there, but gives no reason or the check takes none."""
    detail: str = ""
    excuse: Excuse = ""
    reason: str = ""
    waiver_line: int = 0
    """The words and the line of the waiver that excuses it."""
    entry: Entry | None = None
    """The baseline's entry for it, or else the one that it would get."""

    @property
    def has_moved(self) -> bool:
        """It is excused by the entry of another file, from which its code came."""
        return self.excuse == "baselined" and bool(self.entry and self.entry.path != self.path)


def module_spellings(path: str) -> tuple[str, ...]:
    """In Rust, `db.rs` is the top of the module whose other files are in `db/`."""
    if path.endswith(".rs") and path.rpartition("/")[2] not in ("mod.rs", "lib.rs", "main.rs"):
        return path, path.removesuffix(".rs") + "/mod.rs"
    return (path,)


@lru_cache(maxsize=65536)
def is_in(patterns: tuple[str, ...], path: str) -> bool:
    return globs.matches(patterns, path) or (
        path.endswith(".rs") and globs.matches(patterns, module_spellings(path)[-1])
    )
