"""Telling what a file or folder holds, by its shape, and reading it."""

import json
import os
from pathlib import Path
from typing import Any

from sidecar.disk.files import inside, read_text
from sidecar.formats import deciduous, decision_csv, decisionnode, exports, rule_files
from sidecar.formats.adr.names import MARKUPS
from sidecar.formats.bundle import Bundle, naming
from sidecar.model import limits
from sidecar.model.errors import InvalidError

_STORE_GLOBAL = "_global"
_UNWANTED = {"node_modules", "vendor", ".git", ".venv"}


def read_file(path: Path, shown_as: str, root: Path) -> Bundle | None:
    """None for prose that is no export and no rule file, which may yet be an ADR. Includes must be under `root`."""
    if path.stat().st_size > limits.IMPORT_BYTES:
        raise InvalidError(f"{path.name} is over the import limit of {limits.IMPORT_BYTES // limits.MB} MB.")
    with path.open("rb") as file:
        if file.read(16) == b"SQLite format 3\0":
            return deciduous.read_graph(deciduous.read_database(path))
    text = read_text(path, limits.IMPORT_BYTES)
    suffix = path.suffix.lower()
    if not text.strip():
        raise InvalidError(f"{path.name} is empty.")
    if rule_files.is_rule_file(shown_as):
        return rule_files.read(root, {shown_as: text})
    if suffix == ".json" or (suffix not in (".md", ".csv") and text.lstrip()[0] in "[{"):
        return _from_json(_json(text, path), path)
    if suffix not in (".csv", ".tsv") and decisionnode.is_markdown_export(text):
        return decisionnode.read_entries("Markdown export", decisionnode.markdown_entries(text, path.name))
    if suffix in MARKUPS:
        return None
    return decisionnode.read_entries("CSV export", decision_csv.entries(text, path.name))


def read_folder(folder: Path, root: Path, workspace: str, *, globally: bool) -> list[Bundle]:
    """What other tools keep in a folder. Rule files are named from `root`. Empty if there is nothing."""
    bundles = [*_graphs(folder), *_store(folder, workspace, globally)]
    texts, skipped = {}, []
    for up, folders, files in os.walk(folder):
        # A worktree or another repository below this one would give its rules again, under the wrong globs.
        folders[:] = sorted(name for name in set(folders) - _UNWANTED if not os.path.exists(Path(up, name, ".git")))
        for file in (Path(up, name) for name in sorted(files)):
            name = file.relative_to(root).as_posix()
            is_a_page = file.name in rule_files.PAGE_NAMES and file.parent != folder
            if not rule_files.is_rule_file(name):
                continue
            if file.is_symlink() or is_a_page or not file.is_file():
                why = "a page about agents, by its lower-case name" if is_a_page else "a link, or not a plain file"
                skipped.append(f"{name}: it is {why}; import it by name to take it")
            else:
                texts[name] = read_text(file, limits.IMPORT_BYTES)
    if texts:
        bundles.append(rule_files.read(root, texts))
        bundles[-1].skipped += skipped
    return bundles


def _json(text: str, path: Path) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        raise InvalidError(f"{path.name} is nested too deeply.") from None
    except ValueError as error:
        raise InvalidError(f"{path.name} is not valid JSON: {error}.") from None


def _load(folder: Path, file: Path) -> Any:
    return _json(read_text(inside(folder, str(file)), limits.IMPORT_BYTES), file)


def _from_json(data: Any, path: Path) -> Bundle:
    with naming(path.name):
        if exports.is_ours(data):
            return exports.read_json(data)
        if deciduous.is_graph(data):
            return deciduous.read_graph(data)
        if (entries := decisionnode.json_entries(data, path.name)) is None:
            raise InvalidError("this JSON is neither a list of decisions nor a Deciduous graph.")
    return decisionnode.read_entries("DecisionNode JSON", entries)


def _graphs(folder: Path) -> list[Bundle]:
    """A `.deciduous` folder's database and graph.json are merged, because either may be ahead."""
    home = folder if (folder / "deciduous.db").exists() or folder.name == ".deciduous" else folder / ".deciduous"
    patches = sorted((folder if folder.name == "patches" else home / "patches").glob("*.json"))
    files = [file for file in (home / "deciduous.db", home / "graph.json", *patches) if file.is_file()]
    return [bundle for file in files if (bundle := read_file(inside(folder, str(file)), file.name, folder))]


def _store(folder: Path, workspace: str, globally: bool) -> list[Bundle]:
    """One project of DecisionNode's store: the folder itself, or this workspace's namesake below it."""
    top = folder / ".decisions" if (folder / ".decisions").is_dir() else folder
    projects = {found.name: entries for found in (top, *sorted(top.iterdir())) if (entries := _scopes(folder, found))}
    if not projects:
        return []
    own = [name for name in projects if name != _STORE_GLOBAL]
    wanted = _STORE_GLOBAL if globally else next((name for name in own if name.lower() == workspace), "")
    if wanted not in projects:
        if len(own) != 1:
            choices = ", ".join(projects)
            raise InvalidError(f"{top} holds {choices}. Give one project's folder, and --global for {_STORE_GLOBAL}.")
        wanted = own[0]
    bundle = decisionnode.read_entries("DecisionNode store", projects.pop(wanted))
    for name in projects:
        how = "run this again with --global" if name == _STORE_GLOBAL else "import its folder from its own repository"
        bundle.skipped.append(f"the {name} folder: {how}")
    return [bundle]


def _scopes(within: Path, folder: Path) -> list[tuple[str, Any]]:
    entries = []
    for file in sorted(folder.glob("*.json")):
        # Only DecisionNode's files are worth parsing, and one of them that is broken must not pass in silence.
        if file.name != "vectors.json" and b'"decision"' in _start(file):
            entries += decisionnode.json_entries(_load(within, file), file.name) or []
    return entries


def _start(file: Path) -> bytes:
    with file.open("rb") as opened:
        return opened.read(4096)
