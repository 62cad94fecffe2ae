"""Merging an import's records with those that are here. Doing it twice stages nothing."""

from collections import Counter, defaultdict
from typing import Literal

from msgspec.structs import replace

from sidecar.formats import identity
from sidecar.formats.bundle import Bundle
from sidecar.model import clock
from sidecar.model.edits import differences
from sidecar.model.records import Edge, Entity, Node, Value
from sidecar.model.wording import counted
from sidecar.service.transfer.import_matching import Known
from sidecar.sharing import merge, overruled
from sidecar.workspace.change import Change
from sidecar.workspace.standing import GONE

ACTION = "imported"
Outcome = Literal["added", "updated", "unchanged", "lost"]


class Report(Value, frozen=True, rename="camel"):
    format: str
    workspace: str
    added: dict[str, int]
    updated: dict[str, int]
    unchanged: dict[str, int]
    waiting: int
    """Links to nodes that aren't here yet."""
    clashes: list[str]
    """The ids that an added record shares with one that was here. Each of the two is shown in a long form."""
    skipped: list[str]
    dry_run: bool


def take(change: Change, bundles: list[Bundle], overwrite: bool) -> Report:
    known = Known(change, overwrite)
    records = [record for bundle in bundles for record in known.matched(bundle)]
    for bundle in bundles:
        change.wanted_numbers |= bundle.numbers
    newest, done = merge.newest(records), defaultdict[Outcome, list[Entity]](list)
    done["lost"] = [record for record in records if differences(record, newest[record.key])]
    # New handles are given out after those that records come with, so that none is taken twice.
    for record in sorted(newest.values(), key=lambda one: not (isinstance(one, Node) and one.id)):
        done[_merged(change, record, overwrite)].append(record)
    for record in done["lost"]:
        if all(differences(past.record, record) for past in change.snapshot.stored.history(key=record.key)):
            change.keep(record, ACTION, lost=True)

    skipped = [reason for bundle in bundles for reason in bundle.skipped]
    skipped += [_why_kept(change, record) for record in done["lost"] if not isinstance(record, Edge)]
    if edges := sum(isinstance(record, Edge) for record in done["lost"]):
        skipped.append(f"{counted(edges, 'edge')}: not newer than here; --overwrite replaces those")
    links = [one for one in (*done["added"], *done["updated"]) if not (one.deleted_at or isinstance(one, Node))]
    ids = Counter(node.id for node in done["added"] if isinstance(node, Node) and node.id and not node.deleted_at)
    return Report(
        format=", ".join(dict.fromkeys(bundle.format for bundle in bundles)),
        workspace=change.project.name,
        added=_counts(done["added"]),
        updated=_counts(done["updated"]),
        unchanged=_counts(done["unchanged"]),
        waiting=sum(not all(change.current(k) or change.snapshot.by_key(k) for k in one.nodes) for one in links),
        clashes=[name for name, size in ids.items() if size > 1 or change.snapshot.named(name)],
        skipped=skipped,
        dry_run=False,
    )


def _merged(change: Change, record: Entity, overwrite: bool) -> Outcome:
    if not (here := change.current(record.key)):
        change.add(record, ACTION)
        return "added"
    is_adr, is_gone = isinstance(here, Node) and here.is_adr, _is_gone(change, here) and not record.deleted_at
    if isinstance(record, Node) and isinstance(here, Node):
        record = replace(identity.as_copy(record) if is_gone else record, id=here.id, unmerged=here.unmerged)
    if not (is_gone or differences(here, record)):
        return "unchanged"
    is_newer = record.updated_at > here.updated_at
    if not (overwrite or (is_newer and not is_gone)) or (is_adr and not is_gone):
        return "lost"
    if is_adr:  # we never write an ADR, so one that is gone comes back as an ordinary decision
        change.add(replace(record, updated_at=clock.after(here.updated_at)), "restored")
    elif is_newer and not here.path:
        change.keep(record, ACTION)
    else:
        change.update(record, "deleted" if record.deleted_at else "restored" if is_gone else ACTION)
    return "updated"


def _is_gone(change: Change, here: Entity) -> bool:
    return change.snapshot.standing.get(here.key) in GONE


def _why_kept(change: Change, record: Entity) -> str:
    name = overruled.label(here := change.current(record.key) or record)
    if here.deleted_at:
        return f"{name}: it was deleted here; --overwrite brings it back"
    if _is_gone(change, here):
        return f"{name}: it was shared, and its file is not in this checkout; --overwrite brings it back"
    return f"{name}: it differs from the record here, and is not newer; --overwrite replaces that"


def _counts(records: list[Entity]) -> dict[str, int]:
    kinds = Counter("decision" if isinstance(r, Node) and r.is_decision else type(r).__name__.lower() for r in records)
    return {f"{kind}s": kinds[kind] for kind in ("decision", "node", "edge", "theme", "document") if kinds[kind]}
