"""Bringing the records of files up to date, redoing only the work that a change calls for."""

import os
from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec.structs import replace

from sidecar.disk.files import Signature, load_cached, read_text, real_path, save_cached
from sidecar.formats import config
from sidecar.formats.adr.names import Evidence
from sidecar.formats.assembly import Assembly, Parsed, unreadable
from sidecar.model.errors import DecideError, InvalidError
from sidecar.model.limits import IMPORT_BYTES, MB, RECORD_BYTES
from sidecar.model.records import Node, Value
from sidecar.model.results import Problem
from sidecar.repo import changes
from sidecar.repo.authorship import in_order_added
from sidecar.repo.checkout import Checkout
from sidecar.workspace.files.file_records import FileRecords
from sidecar.workspace.files.found_files import UNSETTLED, FoundFiles, digest_of, stamp
from sidecar.workspace.files.git_dates import GitDates


class _File(Value, frozen=True):
    stamp: Signature
    needed: Evidence
    digest: str = ""
    parsed: Parsed = Parsed()


class FileReader:
    def __init__(self, root: Path, checkout: Checkout | None, cache: Path) -> None:
        self._root = root
        self._checkout = checkout
        self._cache = cache
        self._files, self._orders = load_cached(cache, tuple[dict[str, _File], dict[str, list[str]]]) or ({}, {})
        self._saved = dict(self._files), dict(self._orders)
        self._statuses: dict[str, str] = {}
        self._dates = GitDates(checkout, cache.with_name("dates")) if checkout else None

    @property
    def watched(self) -> dict[str, Signature]:
        """Other files whose change calls for the records to be put together again."""
        return self._dates.watched if self._dates else {}

    def read(self, found: FoundFiles, texts: Mapping[str, str | None] = {}) -> dict[str, Signature]:
        """Parse those of the files that have changed, with `texts` in place of some. Returns the stamp of each."""
        self._statuses = found.statuses
        given = self._from_git(found) if found.blobs else {}
        for path in texts.keys() & found.files.keys():
            from sidecar.workspace.files.record_text import parse

            given[path] = _File(UNSETTLED, found.files[path], parsed=parse(path, texts[path] or "", found.files[path]))
        self._files = {path: given.get(path) or self._file(path, needed) for path, needed in found.files.items()}
        return {path: file.stamp for path, file in self._files.items()}

    def _from_git(self, found: FoundFiles) -> dict[str, _File]:
        from sidecar.workspace.files.record_text import parse

        assert self._checkout
        known = {path: self._files.get(path) for path in found.blobs}
        files = {p: f for p, f in known.items() if f and (f.digest, f.needed) == (found.blobs[p], found.files[p])}
        new = [path for path in found.blobs if path not in files]
        for path, data in zip(
            new, changes.blobs(self._checkout, map(found.blobs.__getitem__, new), IMPORT_BYTES), strict=True
        ):
            needed = found.files[path]
            if data is None or len(data) > _limit(path):
                files[path] = _File(None, needed, parsed=unreadable(Problem(path, "git can't give its text."), needed))
            else:
                text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
                files[path] = _File(None, needed, found.blobs[path], parse(path, text, needed))
        return files

    def _file(self, path: str, needed: Evidence) -> _File:
        now, known = stamp(self._root, path), self._files.get(path)
        if known and (known.stamp, known.needed) == (now, needed) and now != UNSETTLED:
            return known
        try:
            file = real_path(self._root, path)
            if not os.path.isfile(file) or (not path.startswith(config.FOLDER) and os.path.islink(self._root / path)):
                return _File(now, needed)  # a link to an ADR is not another ADR
            text = read_text(file, _limit(path), exactly=path.startswith(config.FOLDER))  # an ADR is never rewritten
        except (DecideError, OSError) as error:
            message = f"It can't be read: {error.strerror}." if isinstance(error, OSError) else str(error)
            return _File(now, needed, parsed=unreadable(Problem(path, message), needed))
        digest = digest_of(text.encode())
        if known and (known.digest, known.needed) == (digest, needed):
            return replace(known, stamp=now)
        from sidecar.workspace.files.record_text import parse

        return _File(now, needed, digest, parse(path, text, needed))

    def expect(self, path: str, text: str) -> None:
        """Refuse a text that could not be read back, which would take its decision out of force.

        Its parse is kept, for when the file has been written.
        """
        from sidecar.workspace.files.record_text import parse

        if len(data := text.encode()) > RECORD_BYTES:
            raise InvalidError(f"{path} would be over the limit of {RECORD_BYTES // MB} MB. Shorten the decision.")
        parsed = parse(path, text, Evidence.NONE)
        if parsed.problem:
            raise InvalidError(f"{path} can't be written: {parsed.problem.message}")
        self._files[path] = _File(UNSETTLED, Evidence.NONE, digest_of(data), parsed)

    def assembly(self) -> Assembly:
        files = {path: file.parsed for path, file in self._files.items()}
        return Assembly(files, self._oldest_first, self._statuses, self._dates.dated if self._dates else list)

    def _oldest_first(self, paths: list[str]) -> list[str]:
        key = "\0".join(paths)
        if key not in self._orders:
            self._orders[key] = in_order_added(self._checkout, paths) if self._checkout else paths
        return self._orders[key]

    def records(self, previous: FileRecords | None, problems: tuple[Problem, ...]) -> FileRecords:
        """`previous` comes back if the files still say the same."""
        assembly = self.assembly()
        if (self._files, self._orders) != self._saved:
            self._saved = dict(self._files), dict(self._orders)
            save_cached(self._cache, self._saved)
        digests = {k: digest_of(msgspec.msgpack.encode(r)) for k, r in (assembly.nodes | assembly.others).items()}
        problems += tuple(assembly.problems)
        notices = tuple(assembly.notices)
        if previous and (previous.digests, previous.problems, previous.notices) == (digests, problems, notices):
            return previous
        nodes = {
            key: previous.nodes[key] if previous and previous.digests.get(key) == digests[key] else _completed(node)
            for key, node in assembly.nodes.items()
        }
        return FileRecords.of((nodes, assembly.others, digests), problems, notices)


def _completed(node: Node) -> Node:
    from sidecar.checks.derive import derive

    return replace(node, checks=node.checks + derive(node)) if node.is_decision else node


def _limit(path: str) -> int:
    return IMPORT_BYTES if path == config.GRAPH else RECORD_BYTES
