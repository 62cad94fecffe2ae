"""Finding the files that hold records, and the folders in which a new one would first show."""

import os
import posixpath
import re
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from sidecar.disk.files import inside
from sidecar.disk.repo_text import text_at
from sidecar.formats import config
from sidecar.formats.adr import names
from sidecar.formats.adr.names import Evidence
from sidecar.formats.assembly import OVERLAYS
from sidecar.model.errors import DecideError, InvalidError
from sidecar.model.results import Problem
from sidecar.repo import file_history
from sidecar.repo.checkout import Checkout
from sidecar.workspace.files.found_files import SUFFIXES, FoundFiles, Listing, digest_of, listing, stamp

_ADR_TOOLS_FILE = ".adr-dir"
_MOST_LIKELY_FOLDERS = 300
_DOCUMENTS = r"[._]?(docs?|documentation|architecture|arch|arc42|archgate|design|github|wiki|handbook)"
_CONTAINERS = r"src|packages|apps|services|libs|modules|crates|components|projects|plugins"


class Discovery:
    """In the working tree or, if one is given, in a commit. What a sparse checkout leaves out is read from git.

    `texts` stand in for some files. None: there is no such file.
    """

    def __init__(
        self, root: Path, checkout: Checkout | None, commit: str = "", texts: Mapping[str, str | None] = {}
    ) -> None:
        self._commit = commit
        self._texts = texts
        self._blobs: dict[str, str] = {}
        if checkout and commit:
            self._blobs = file_history.blobs_at(checkout, commit, followed=(config.FOLDER, _ADR_TOOLS_FILE))
        elif checkout:
            self._blobs = file_history.left_out(checkout)
        self._root = root
        self._checkout = checkout
        self._problems: list[Problem] = []
        index = [str(checkout.git_dir / "index")] if checkout else []
        self._stamps = {path: stamp(root, path) for path in (config.PATH, _ADR_TOOLS_FILE, ".gitignore", *index)}
        self._folders: dict[str, Listing] = {}
        self._settings = config.AdrSettings()
        self._named: tuple[str, ...] = ()
        try:
            self._settings = config.parse(self._text(config.PATH)).adr
            self._named = tuple(map(self._folder, self._settings.folders))
        except (DecideError, OSError) as error:
            self._problems.append(Problem(config.PATH, str(error)))
        with suppress(DecideError, OSError):
            if pointer := self._text(_ADR_TOOLS_FILE):
                self._named += (self._folder(pointer),)

    def _text(self, path: str) -> str:
        if path in self._texts:
            return self._texts[path] or ""
        if self._checkout and path in self._blobs:
            return self._checkout.text("cat-file", "blob", self._blobs[path]).removeprefix("\ufeff")
        return "" if self._commit else text_at(self._root, path)

    def _folder(self, written: str) -> str:
        relative = written.strip().replace("\\", "/").lstrip("/")
        if any(path.startswith(posixpath.normpath(relative) + "/") for path in self._blobs):
            return posixpath.normpath(relative)
        if "\0" in relative or not os.path.isdir(folder := inside(self._root, relative)):
            raise InvalidError(f"adr.folders names {written}, which is not a folder of this repository.")
        return "/".join(folder.relative_to(self._root).parts)

    def run(self) -> FoundFiles:
        listed = walked = list(self._blobs) if self._commit else self._walk()
        if self._checkout and not self._commit:
            with suppress(DecideError):  # without a working git, what is near the root still counts
                named = tuple(f"{folder}/" for folder in (*self._named, config.FOLDER))
                listed = [*self._checkout.files(), *(path for path in walked if path.startswith(named))]
        if self._texts:
            listed = [path for path in (*listed, *self._texts) if self._texts.get(path, "") is not None]
        documents = sorted({path for path in listed if path.lower().endswith(SUFFIXES)})
        files = {path: needed for path in documents if (needed := self._evidence(path)) is not None}
        if self._settings.exclude:
            from sidecar.checks.globs import matches

            files = {path: needed for path, needed in files.items() if not matches(self._settings.exclude, path)}
        for path in (path for path in documents if path.endswith((".yaml", ".yml")) and path not in files):
            if files.get(names.described_by(path), Evidence.ENTRIES) < Evidence.ENTRIES and config.FOLDER not in path:
                files[path] = Evidence.METADATA
        for path in files:
            while (path := posixpath.dirname(path)) not in self._folders:
                self._folders[path] = listing(self._root, path)[0]
        blobs = {path: self._blobs[path] for path in files.keys() & self._blobs.keys()}
        statuses = dict[str, str](self._settings.statuses)
        version = digest_of(ascii((files, self._problems, statuses, sorted(blobs.items()))).encode())
        return FoundFiles(files, tuple(self._problems), self._stamps, self._folders, statuses, blobs, version)

    def would_hold_record(self, path: str, text: str) -> bool:
        """Whether a file would be read as a decision, were it saved with this text."""
        from sidecar.checks.globs import matches
        from sidecar.workspace.files.record_text import parse

        if (needed := self._evidence(path)) is None or matches(self._settings.exclude, path):
            return False
        parsed = parse(path, text, needed)
        return bool(parsed.adrs or parsed.decision or parsed.problem)

    def _evidence(self, path: str) -> Evidence | None:
        if re.search("[\ud800-\udfff]", path):  # a name that no record could hold
            return None
        if posixpath.basename(path).startswith(config.LITTER):
            return None
        if path.endswith("graph.json"):
            return Evidence.NONE if path == config.GRAPH else None
        if path.startswith(f"{OVERLAYS}/"):
            return Evidence.NONE if path.endswith((".yaml", ".yml")) else None
        if path.startswith(f"{config.FOLDER}/"):
            is_ours = re.search(r"-[0-9a-f]{8}\.md$", path)  # whatever its title makes it look like
            return Evidence.NONE if is_ours or (path.lower().endswith(".md") and names.is_record(path)) else None
        if f"/{config.FOLDER}/" in path:
            return None
        if self._settings.logs and posixpath.splitext(path)[1].lower() in names.MARKUPS:
            from sidecar.checks.globs import matches

            if matches(self._settings.logs, path):
                return Evidence.DECLARED_LOG
        return names.evidence_needed(path, self._named)

    def _walk(self) -> list[str]:
        """The files of the likely folders. Outside git this is the whole search, so it must stay near the root."""
        files = []
        waiting = deque([("", False), *((folder, True) for folder in (config.FOLDER, *self._named))])
        while waiting:
            folder, holds_records = waiting.popleft()
            self._folders[folder], found = listing(self._root, folder)
            for name in found:
                path = posixpath.join(folder, name.rstrip("/"))
                if not name.endswith("/"):
                    files.append(path)
                elif path not in (config.FOLDER, *self._named) and not os.path.exists(self._root / path / ".git"):
                    if holds_records or names.is_adr_folder(name[:-1]):
                        waiting.appendleft((path, True))
                    elif len(self._folders) + len(waiting) < _MOST_LIKELY_FOLDERS and self._is_likely(path):
                        waiting.append((path, False))
        return files

    def _is_likely(self, path: str) -> bool:
        parts = path.lower().split("/")
        if names.is_left_out(parts[-1]):
            return False
        if self._checkout and len(parts) == 1:
            return True
        in_container = len(parts) <= 2 and re.fullmatch(_CONTAINERS, parts[0])
        return bool(in_container or any(re.fullmatch(_DOCUMENTS, part) for part in parts[-2:]))
