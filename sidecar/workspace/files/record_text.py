"""Reading and writing the text of one record's file. This is the slow part, loaded only when a file has changed."""

import os
import re
from pathlib import Path

from msgspec.structs import replace

from sidecar.disk.files import inside, read_text
from sidecar.disk.repo_text import text_at
from sidecar.formats import conflicts, decision_file, fields, front_matter, graph_file, overlay
from sidecar.formats.adr import names, reading, signs
from sidecar.formats.adr.lineage import Adr
from sidecar.formats.adr.names import Evidence
from sidecar.formats.assembly import OVERLAYS, Assembly, Parsed, unreadable
from sidecar.formats.config import FOLDER, GRAPH
from sidecar.formats.errors import KeyedError, LineError
from sidecar.model.errors import DecideError, RefusedError
from sidecar.model.limits import IMPORT_BYTES, RECORD_BYTES
from sidecar.model.records import Entity, Node
from sidecar.model.results import Problem
from sidecar.repo import wiring

_ATTRIBUTES = f"{FOLDER}/.gitattributes"


def parse(path: str, text: str, needed: Evidence) -> Parsed:
    try:
        if path == GRAPH:
            return Parsed(graph=_graph_in(text))
        if path.startswith(f"{OVERLAYS}/"):
            return Parsed(overlay=overlay.read(text))
        if path.startswith(f"{FOLDER}/") and not _is_adr(path, text):
            return Parsed(decision=decision_file.read(path, text))
        found = reading.read(path, text, needed)
        notice = " ".join(filter(None, [found.notice, _lost_letters(text, found.adrs)]))
        is_log = any(adr.node.entry for adr in found.adrs) or (needed >= Evidence.ENTRIES and not found.adrs)
        seen = tuple(signs.find(text, in_log=is_log)) if found.adrs or (is_log and not notice) else ()
        return Parsed(found.adrs, notice=Problem(path, notice) if notice else None, beside=found.beside, signs=seen)
    except DecideError as error:
        return unreadable(Problem(path, str(error), _line_of(error, path, text)), needed)


def _line_of(error: DecideError, path: str, text: str) -> int:
    if not isinstance(error, KeyedError):
        return getattr(error, "line", 1)
    header = text if path.startswith(f"{OVERLAYS}/") else front_matter.split(text)[0]
    return text.count("\n", 0, text.find(header)) + front_matter.line_of(header, error.keys, fields.field_name)


def _lost_letters(text: str, adrs: tuple[Adr, ...]) -> str:
    """A record that lacks a few accents still says what it did. A check with a gap, or a text with many, may not."""
    if (first := text.find("\ufffd")) < 0:
        return ""
    is_in_a_check = any("\ufffd" in repr((adr.node.checks, adr.node.files)) for adr in adrs)
    if is_in_a_check or 20 * (text.count("\ufffd") + text.count("\0")) > len(text):
        raise LineError("It is not UTF-8 text. Save it as UTF-8.", text.count("\n", 0, first) + 1)
    return "Some of its bytes are not UTF-8, and show as \ufffd. Save it as UTF-8." if adrs else ""


def _graph_in(text: str) -> tuple[Entity, ...]:
    """A node that was written by hand with no id gets one from its change_id."""
    conflicts.refuse(text)
    records = (replace(record, path=GRAPH) for record in graph_file.read(text))
    return tuple(
        replace(r, id=f"{r.node_type}-x{r.key[:6]}") if isinstance(r, Node) and not r.id else r for r in records
    )


def _is_adr(path: str, text: str) -> bool:
    """Some repositories kept their ADRs in `.decisions/` before we came."""
    return bool(re.match(r"(?i)(adr.?)?\d{3}", names.stem(path))) and not re.search(r"(?mi)^(change.?)?id:", text)


def read_elsewhere(target: Path, *, trust_folder: bool = True) -> tuple[list[Node], list[Problem]]:
    """The ADRs and decision files in any folder, or one such file. Each `path` starts with the folder's name.

    With `trust_folder`, a folder that has no folder of ADRs or proposals in it is taken to be one.
    """
    target = target.resolve()
    folder = target if target.is_dir() else target.parent
    listed = [Path(up, name) for up, _, files in os.walk(target) for name in files] if target.is_dir() else [target]
    paths = {file.relative_to(folder.parent).as_posix(): file for file in sorted(listed)}
    trust_folder = trust_folder and not names.proposal_folders(path.partition("/")[2] for path in paths)
    is_named = names.is_adr_folder(folder.name) or (trust_folder and not any(map(_in_adr_folder, paths)))
    files = {}
    for inner in () if is_named else names.proposal_folders(path.partition("/")[2] for path in paths):
        files[inner] = Parsed(notice=Problem(inner, "It looks like a folder of proposals. Name it to import them."))
    for path, file in paths.items():
        needed = names.evidence_needed(path, (folder.name,) * is_named) if target.is_dir() else Evidence.EITHER
        own = path.removeprefix(f"{folder.name}/")
        try:
            if needed is not None and (real := inside(folder, str(file))).is_file():
                path = own if own.startswith(f"{FOLDER}/") else path
                files[path] = parse(path, read_text(real, RECORD_BYTES, exactly=own.startswith(FOLDER)), needed)
        except (DecideError, OSError) as error:
            files[path] = Parsed(problem=Problem(path, str(error)))
    assembly = Assembly(files, list)
    return list(assembly.nodes.values()), [file.problem for file in files.values() if file.problem] + assembly.notices


def _in_adr_folder(path: str) -> bool:
    return any(map(names.is_adr_folder, path.split("/")[:-1]))


def adr_change(root: Path, assembly: Assembly, node: Node) -> tuple[str, str]:
    """The path and the new text of an ADR's overlay. The text is empty where it needs none."""
    if node.deleted_at:
        how = f"its entry at {node.place}" if node.entry else f"{node.path} with `git rm`"
        raise RefusedError(f"{node.id} is an ADR. Deprecate it, or remove {how}.")
    if not (adr := assembly.adrs.get(node.address)):
        raise RefusedError(f"{node.id} is an ADR, and {node.address} is not in this checkout. Bring it back with git.")
    path = assembly.overlays.get(adr.address) or overlay.path_for(adr)
    existing = text_at(root, path)
    if existing and adr.address not in assembly.overlays:
        raise RefusedError(f"{path} can't be used as it stands. `decide lint` says why; correct it first.")
    return path, overlay.write(adr, node, existing)


def decision_change(root: Path, node: Node, shown: Node | None) -> tuple[str, str]:
    """The path and the new text of a decision's file, empty for a delete. `shown` is what the file says now."""
    path = shown.path if shown else node.path
    if not shown and not re.fullmatch(rf"{re.escape(FOLDER)}/[^/\\]+\.md", path):
        path = decision_file.path_for(node)
    existing = text_at(root, path)
    if existing and not shown:
        raise RefusedError(f"{path} is in the way of {node.id}, or can't be read. Correct or remove it first.")
    if node.deleted_at:
        return path, ""
    if shown and shown.supersedes == node.supersedes:  # keep handles where a person wrote them
        node = replace(node, supersedes=decision_file.read(path, existing).supersedes)
    return path, decision_file.write(node, existing)


def graph_change(root: Path, records: dict[str, Entity]) -> dict[str, bytes | None]:
    """The new text of graph.json, and of the file that names its merge driver."""
    conflicts.refuse(text := text_at(root, GRAPH, IMPORT_BYTES))
    listed = {record.key: record for record in graph_file.read(text)}
    files = {GRAPH: graph_file.write((listed | records).values())}
    if wiring.ATTRIBUTE not in (attributes := text_at(root, _ATTRIBUTES)):
        files[_ATTRIBUTES] = f"{attributes.rstrip()}\n{wiring.ATTRIBUTE}\n".lstrip()
    return {path: text.encode() for path, text in files.items()}
