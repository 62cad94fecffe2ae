"""Bringing in decisions from elsewhere: all or nothing, and repeatable without copies."""

import os
import re
from pathlib import Path

from msgspec.structs import replace

from sidecar.checks.validate import validate
from sidecar.disk.home import digest
from sidecar.formats import identity, recognise
from sidecar.formats.bundle import Bundle, naming
from sidecar.model import handles
from sidecar.model.edits import bare
from sidecar.model.errors import InvalidError, NotFoundError
from sidecar.model.records import Caller, Entity, Node
from sidecar.model.wording import counted, shorten
from sidecar.service.drafts import anchor
from sidecar.service.transfer.import_merging import Report, take
from sidecar.service.upkeep import unread
from sidecar.workspace.change import Change
from sidecar.workspace.files.record_text import read_elsewhere
from sidecar.workspace.names import SCRATCH
from sidecar.workspace.project import Project
from sidecar.workspace.record_limits import within_limits
from sidecar.workspace.writing import writing

_ADR_FIELDS = ("title", "status", "status_text", "rationale", "constraints", "alternatives", "sections", "supersedes")
_HANDLE = re.compile(r"[^\W\d][\w.-]{0,79}")


def import_path(
    project: Project, caller: Caller, path: Path, *, overwrite: bool, globally: bool, dry_run: bool
) -> Report:
    bundles = _read(project, path, globally)
    target = project.sidecar.global_project if globally else project
    adrs = {key for key, node in target.snapshot().filed.items() if node.is_adr}
    for bundle in bundles:
        bundle.records = [_fitted(target, record, bundle, adrs) for record in bundle.records]
    if dry_run:
        report = take(Change(target, caller), bundles, overwrite)
    else:
        with writing(target, caller) as change:
            report = take(change, bundles, overwrite)
            for data in (data for bundle in bundles for data in bundle.attachments):
                project.sidecar.blobs.put(data)
    return replace(report, dry_run=dry_run)


def _read(project: Project, path: Path, globally: bool) -> list[Bundle]:
    if not path.exists():
        raise NotFoundError(f"There is no file or folder {path}.")
    real = path.resolve()
    own_folder = real if real.is_dir() else real.parent
    root = project.root if project.root and real.is_relative_to(project.root) else own_folder
    if real.is_dir():
        bundles = recognise.read_folder(real, root, project.name, globally=globally)
    else:
        place = path.absolute().parent.resolve() / path.name  # CLAUDE.md is often a link, and is known by its own name
        shown = place.relative_to(root).as_posix() if place.is_relative_to(root) else path.name
        bundles = [found] if (found := recognise.read_file(real, shown, root)) else []
    if real == project.root and (advice := unread.proposals(project.snapshot())):
        bundles.append(Bundle("ADRs", skipped=advice))
    # An ADR folder often holds an AGENTS.md too, and a repository's root nearly always does.
    if not bundles or (real.is_dir() and root != project.root):
        bundles += _documents(project, real, trust_folder=not bundles)
    if not bundles:
        raise InvalidError(f"{path} holds nothing that can be imported. `decide import --help` lists the formats.")
    return bundles


def _documents(project: Project, path: Path, *, trust_folder: bool) -> list[Bundle]:
    """ADRs, and another repository's decision files."""
    root = project.root
    if own := sum((root / node.path).is_relative_to(path) for node in project.snapshot().filed.values()) if root else 0:
        return [Bundle("ADRs", skipped=[f"{counted(own, 'record')}: those in this repository are read where they are"])]
    nodes, problems = read_elsewhere(path, trust_folder=trust_folder)
    skipped = [f"{problem.path}: {problem.message}" for problem in problems]
    adrs = Bundle("ADRs", [node for node in nodes if node.is_adr], skipped, _ADR_FIELDS, loose_ids=True)
    decisions = Bundle("decision files", [node for node in nodes if not node.is_adr])
    return [bundle for bundle in (adrs, decisions) if bundle.records or bundle.skipped]


def _fitted(project: Project, record: Entity, bundle: Bundle, adrs: set[str]) -> Entity:
    """A record made safe for this workspace: its handle, its paths and its checks."""
    if not isinstance(record, Node):
        return bare(record)
    with naming(record.id or shorten(record.title, 60)):
        within_limits(record)
        identity.vet_key(record)
        if not record.title.strip():
            raise InvalidError("It needs a title.")
        record = _with_local_paths(project, record, bundle)
        checks = tuple(validate(check, record.files) for check in record.checks)
    handle = record.id.removeprefix(handles.GLOBAL_PREFIX)
    handle = (handles.GLOBAL_PREFIX if project.is_global else "") + handle if _HANDLE.fullmatch(handle) else ""
    folder = record.folder or digest(project.root) if project.root and project.name == SCRATCH else ""
    record = record if record.key in adrs else identity.as_copy(record)
    return replace(bare(record), id=handle, folder=folder, checks=checks)


def _with_local_paths(project: Project, node: Node, bundle: Bundle) -> Node:
    """A node without the paths that are outside the repository, or the checks that applied only to those."""

    def kept(globs: tuple[str, ...]) -> tuple[str, ...]:
        found = tuple(filter(None, (_in_repository(project, glob) for glob in globs)))
        if len(found) < len(globs):
            bundle.skipped.append(f"a path of {shorten(node.title, 60)!r} that is outside the repository")
        return found

    files, checks = kept(node.files), []
    for check in (check for check in node.checks if not check.derived):
        local = replace(check, files=kept(check.files), exclude=kept(check.exclude))
        if local.files or not (check.files or (node.files and not files)):  # or else it would apply everywhere
            checks.append(local)
        else:
            bundle.skipped.append(f"a check of {shorten(node.title, 60)!r} that applied only outside it")
    return replace(node, files=files, checks=tuple(checks), pinned=kept(node.pinned), dismissed=kept(node.dismissed))


def _in_repository(project: Project, glob: str) -> str:
    """Empty for a path that is outside it."""
    is_windows = bool(re.match(r"[A-Za-z]:[\\/]", glob))
    if is_windows and os.name != "nt":
        return ""
    try:
        return anchor(project, glob) if is_windows or glob.startswith(("/", "~", "..")) else glob
    except InvalidError:
        return ""
