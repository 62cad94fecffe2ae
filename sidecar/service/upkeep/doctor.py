"""Checking a home and a project for faults, and repairing what can be repaired."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, TypeAlias

from sidecar.disk.files import write_atomic
from sidecar.indexes import vectors
from sidecar.model import limits
from sidecar.model.errors import DecideError, StoreError
from sidecar.model.records import Value
from sidecar.model.wording import counted
from sidecar.relevance import anchors, tallies
from sidecar.service import remote
from sidecar.service.upkeep import unread
from sidecar.store import repair
from sidecar.store.location import Folder
from sidecar.workspace.names import GLOBAL
from sidecar.workspace.sidecar import Sidecar
from sidecar.workspace.snapshot import Snapshot

State: TypeAlias = Literal["ok", "advice", "repaired", "fault"]
ClientFaults: TypeAlias = Callable[[Path | None], list[str]]
"""What is wrong with the agents' set-up, given the repository's root."""
LOW_SPACE_BYTES = 50 * limits.MB


class Diagnosis(Value, frozen=True):
    area: str
    state: State
    message: str
    lost: tuple[str, ...] = ()


def examine(sidecar: Sidecar, client_faults: ClientFaults, *, mend: bool) -> Iterator[Diagnosis]:
    """Every workspace's storage, then the working directory's project."""
    yield _disk(sidecar)
    try:
        for name in (*sidecar.names(), GLOBAL):
            try:
                yield from _storage(sidecar, name, mend)
            except (DecideError, OSError) as error:  # the other workspaces may still need repair
                yield Diagnosis(f"workspace {name}", "fault", str(error))
        yield from _project(sidecar.project().whole_snapshot(), client_faults)
    except (DecideError, OSError) as error:
        yield Diagnosis("project", "fault", str(error))


def _disk(sidecar: Sidecar) -> Diagnosis:
    home = sidecar.home.path
    try:
        write_atomic(home / "probe", bytes(64 * 1024))
        (home / "probe").unlink()
    except OSError as error:
        return Diagnosis("disk", "fault", f"{home} can't be written: {error.strerror}. Free space, or fix DECIDE_HOME.")
    if (free := shutil.disk_usage(home).free) < LOW_SPACE_BYTES:
        return Diagnosis("disk", "advice", f"Only {free // limits.MB} MB is free under {home}.")
    return Diagnosis("disk", "ok", f"{home} is writable.")


def _storage(sidecar: Sidecar, name: str, mend: bool) -> Iterator[Diagnosis]:
    log, cache, area = sidecar.log(name), sidecar.home.workspace_cache(name), f"workspace {name}"
    folder = log.location
    if not isinstance(folder, Folder) or not folder.head():
        return
    with log.lock():
        try:
            rows = repair.scan(folder)
        except StoreError:
            if not mend:
                yield Diagnosis(area, "fault", "The table is damaged. Run `decide doctor` to repair it.")
                return
            salvaged, aside = repair.salvage(folder, cache), sidecar.home.set_aside(name)
            repair.install(folder, salvaged.rows, aside)
            log.rebuild()
            outcome = "" if salvaged.losses else " Nothing was lost."
            message = f"The table was damaged, and was rebuilt with {len(salvaged.rows)} rows.{outcome}"
            yield Diagnosis(area, "repaired", f"{message} The damaged files are in {aside}.", tuple(salvaged.losses))
            return
        for newest in rows[-1:]:
            newest.entry()  # raises if a later release wrote it
        if repair.cache_agrees(cache, folder, rows):
            yield Diagnosis(area, "ok", f"All {len(rows)} rows were read.")
        elif mend:
            log.rebuild()
            yield Diagnosis(area, "repaired", "The cache was stale or damaged, and was rebuilt. Nothing was lost.")
        else:
            yield Diagnosis(area, "fault", "The cache is stale or damaged. Run `decide doctor` to rebuild it.")


def _project(snapshot: Snapshot, client_faults: ClientFaults) -> Iterator[Diagnosis]:
    yield _model(snapshot)
    yield from _each("decision files", "fault", [f"{p.path}:{p.line}: {p.message}" for p in snapshot.problems])
    yield from _each(
        "ADRs", "advice", [*unread.notices(snapshot), *unread.proposals(snapshot), *unread.strays(snapshot)]
    )
    yield from _each("clients", "advice", client_faults(snapshot.project.root if snapshot.project.checkout else None))
    for one in remote.background_failures(snapshot.project):
        yield Diagnosis("remote", "advice", f"The background {one.job} failed: {one.failure} See {one.log}.")
    if snapshot.project.checkout:
        yield from _each("anchors", "advice", [dead.message for dead in anchors.dead(snapshot)])
        yield from _each("checks", "advice", tallies.dead_checks(snapshot))


def _each(area: str, state: State, messages: list[str]) -> list[Diagnosis]:
    return [Diagnosis(area, state, message) for message in messages] or [Diagnosis(area, "ok", "Nothing is wrong.")]


def _model(snapshot: Snapshot) -> Diagnosis:
    try:
        name = vectors.embedder(snapshot.project.sidecar).name
    except DecideError as error:
        return Diagnosis("model", "advice", f"Search matches words only. {error}")
    if missing := [node for node in vectors.unembedded(snapshot) if not node.path]:
        return Diagnosis("model", "advice", f"{counted(len(missing), 'decision')} with no vector. Run `decide embed`.")
    return Diagnosis("model", "ok", f"{name} is ready.")
