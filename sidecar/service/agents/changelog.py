"""The decisions that a branch or an intent brings."""

from collections.abc import Collection

from sidecar.disk.repo_text import text_at
from sidecar.formats.assembly import OVERLAYS
from sidecar.model.errors import InvalidError
from sidecar.model.query import DECISIONS, Query
from sidecar.model.records import Node, Value
from sidecar.model.weakening import Weakening
from sidecar.relevance import surfaces, weakening
from sidecar.repo import branches, changes, own_work
from sidecar.repo.checkout import Checkout
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot
from sidecar.workspace.story import Story, stories


class Changelog(Value, frozen=True):
    new: list[Node]
    stories: list[Story]
    """One for each of `new`."""
    changed: list[Node]
    """Older decisions whose files the branch edits."""
    weakened: list[Weakening]


def changelog(project: Project, since: str = "", intent: str = "") -> Changelog:
    snapshot = project.snapshot()
    changed: list[Node] = []
    weakened: list[Weakening] = []
    if intent:
        new = snapshot.nodes(Query(node_type="decision", intent_id=snapshot.get(intent).change_id))
    elif project.checkout:
        new, changed = _of_branch(snapshot, project.checkout, since)
        weakened = weakening.since(snapshot, since or branches.trunk(project.checkout))
    elif since:
        raise InvalidError("--since needs a git repository.")
    else:
        new = [node for node in snapshot.nodes(DECISIONS) if surfaces.applies_here(project, node)]
    new = sorted((n for n in new if not n.is_global and n.status != "deprecated"), key=lambda n: n.created_at)
    return Changelog(new, list(stories(snapshot, new)), changed, weakened)


def _of_branch(snapshot: Snapshot, checkout: Checkout, since: str) -> tuple[list[Node], list[Node]]:
    """The new decisions and the changed ones. Going by files too takes in ADRs and teammates' decisions."""
    trunk = branches.trunk(checkout)
    base = changes.fork_point(checkout, since or trunk or "HEAD")[0]
    branch = checkout.branch()
    if not since or _last_part(since) == _last_part(trunk) != branch:  # `--base main` means the whole branch
        recorded = [
            node for node in snapshot.nodes(Query(node_type="decision", branch=branch)) if node.branch == branch
        ]
    else:
        recorded = _recorded_since(snapshot, checkout, base)
    new = {node.change_id: node for node in recorded if not node.is_adr}

    paths = own_work.changed_since(checkout, base)
    filed = [node for node in snapshot.filed.values() if node.is_decision and node.path in paths]
    old_paths = {change.new: change.old for change in changes.changed(checkout, base)} if filed else {}
    earlier = list(changes.blobs(checkout, (f"{base}:{old_paths.get(node.path) or node.path}" for node in filed)))
    new |= {node.change_id: node for node, text in zip(filed, earlier, strict=True) if text is None}
    only_dated = {
        node.change_id
        for node, text in zip(filed, earlier, strict=True)
        if text and old_paths.get(node.path) == node.path and _says_the_same(text, text_at(checkout.root, node.path))
    }
    edited = {node.change_id: node for node in filed if node.change_id not in only_dated} | _overlaid(snapshot, paths)
    return list(new.values()), [node for key, node in edited.items() if key not in new]


def _overlaid(snapshot: Snapshot, paths: Collection[str]) -> dict[str, Node]:
    """The ADRs whose status, files or checks were changed in their overlays."""
    if not any(path.startswith(OVERLAYS) for path in paths):
        return {}
    from sidecar.formats import overlay

    return {key: node for key, node in snapshot.filed.items() if node.is_adr and overlay.path_for(node) in paths}


def _says_the_same(before: bytes, after: str) -> bool:
    """An edit that was taken back leaves only a new time in the file."""
    texts = (before.decode("utf-8-sig", "replace"), after)
    old, new = ([line for line in text.splitlines() if not line.startswith("updated_at:")] for text in texts)
    return old == new


def _last_part(reference: str) -> str:
    return reference.rpartition("/")[2]


def _recorded_since(snapshot: Snapshot, checkout: Checkout, base: str) -> list[Node]:
    """On this branch or one merged into it. The time counts too, since an amend or a squash replaces commits."""
    commits = {base, *branches.commits_after(checkout, base)}
    moment, elsewhere = branches.end_of(checkout, base), branches.unmerged(checkout)
    later = (node for node in snapshot.nodes(DECISIONS) if node.commit in commits or node.created_at > moment)
    return [node for node in later if node.branch not in elsewhere]
