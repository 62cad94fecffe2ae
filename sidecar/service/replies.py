"""Whole replies about decisions and workspaces, as MCP and `--json` both give them."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from sidecar.model.errors import InvalidError
from sidecar.model.query import DECISIONS, Query
from sidecar.model.records import IN_FORCE, Node
from sidecar.model.results import Added
from sidecar.model.wording import shorten
from sidecar.present import shapes
from sidecar.present.shapes import Json
from sidecar.service import paging
from sidecar.workspace.project import Project
from sidecar.workspace.registry import EVERY
from sidecar.workspace.sidecar import Sidecar
from sidecar.workspace.snapshot import Snapshot


def listing(sidecar: Sidecar, reference: str, query: Query, limit: int | None = None, cursor: str = "") -> Json:
    """A page of decisions. Across workspaces, global ones come once, at the end."""
    across = reference == EVERY
    projects = [*sidecar.projects(reference), sidecar.global_project] if across else sidecar.projects(reference)
    # A snapshot lists global decisions last, so a size that doesn't count them leaves them out.
    sizes = {project: project.snapshot().count(query, own_only=across) for project in projects}
    _, rows, following = paging.page(partial(_rows, sizes, query), limit, cursor)
    shape = shapes.decision if limit is None else shapes.on_a_page
    results = [{**shape(node), "workspace": project.name} if across else shape(node) for project, node in rows]
    return {"results": results, "total": sum(sizes.values()), **shapes.filled(nextCursor=following)}


def _rows(sizes: dict[Project, int], query: Query, offset: int, limit: int | None) -> paging.Rows:
    """A slice of several projects' lists, laid end to end."""
    rows: list[tuple[Project, Node]] = []
    for project, size in sizes.items():
        wanted = size - offset if limit is None else min(size - offset, limit - len(rows))
        if wanted > 0:
            rows += [(project, node) for node in project.snapshot().nodes(query, offset=offset, limit=wanted)]
        offset = max(offset - size, 0)
    return rows


def one(project: Project, node: Node) -> Json:
    return {"decision": shapes.whole(project.snapshot(), node)}


def holder(projects: list[Project], name: str) -> Project:
    """The project in which to look an id up. It must mean the same record wherever it is found."""
    holders = {node.change_id: project for project in projects for node in project.snapshot().named(name)}
    if len(names := {project.name for project in holders.values()}) > 1:
        raise InvalidError(f"{name} is in several workspaces. Name one: {', '.join(sorted(names))}.")
    return next(iter(holders.values()), projects[0])


def lookup(sidecar: Sidecar, reference: str, name: str) -> Json:
    project = holder(sidecar.projects(reference), name)
    node = project.snapshot().get(name)
    reply = one(project, node)
    if reference == EVERY:
        reply["decision"]["workspace"] = project.owner_of(node).name
    return reply


def deleted(project: Project, nodes: list[Node]) -> Json:
    snapshot, notice = project.snapshot(), "`decide restore ID` undoes this."
    replaced = snapshot.by_keys([key for node in nodes for key in node.supersedes]).values()
    if left := [old.id for old in replaced if old.status == "superseded" and not snapshot.successors(old)]:
        notice += f" Still superseded, by nothing: {', '.join(left)}. `decide activate ID` puts one back in force."
    return {"deleted": [node.id for node in nodes], "notice": notice}


def written(project: Project, node: Node) -> Json:
    """A decision that was just written, with what its checks and anchors match today: a mistake shows at once."""
    snapshot = project.snapshot()
    reply: Json = {"decision": shapes.whole(snapshot, node)}
    if node.checks and node.in_force and project.root:
        from sidecar.relevance.lint import trial

        reply["checks"] = trial(snapshot, node)
    notices = list(_of_lineage(snapshot, node)) if node.in_force else []
    if node.path and not project.root:
        notices.append(f"No checkout will see this change, because {node.path} decides there. Edit it through git.")
    if node.files and node.in_force:
        from sidecar.relevance.anchors import unmatched

        notices += unmatched(project, node)
    return reply | shapes.filled(notices=notices)


def _of_lineage(snapshot: Snapshot, node: Node) -> Iterator[str]:
    """What is easy to miss while lint stays green: a successor inherits no checks, and an undo leaves it in force."""
    kept = {(check.kind, check.match) for check in node.checks}
    for old in snapshot.by_keys(node.supersedes).values() if node.supersedes else ():
        ended = [f"{c.kind} {c.match}".strip() for c in old.checks if not c.derived and (c.kind, c.match) not in kept]
        if ended and not old.in_force:
            yield f"It supersedes {old.id}, so these checks no longer fire: {shorten(', '.join(ended))}."
    for new in snapshot.replacements(node):
        yield f"{new.id} replaced it, and is in force too. Deprecate that one if this is to stand."


def added(project: Project, outcome: Added) -> Json:
    near = {"similar": [], **shapes.neighbours(outcome.neighbours)}
    if not outcome.node:
        notice = "Not added. Update one of these, name it in `supersedes`, or repeat the call with `force`."
        return {"added": False, "decision": None, **near, "notice": notice}
    notice = f"If it replaces one of these, call update_decision on {outcome.node.id} with `supersedes`."
    more = shapes.filled(retry=outcome.retry, notice=notice if any(near.values()) else "")
    return {"added": True, **written(project, outcome.node), **near, **more}


def status(project: Project) -> Json:
    snapshot = project.snapshot()
    statuses: Counter[str] = Counter()
    scopes: Counter[str] = Counter()
    types: Counter[str] = Counter()
    for (node_type, state, scope), size in snapshot.tally().items():
        types[node_type] += size
        if node_type == "decision":
            statuses[state] += size
            scopes[scope] += size
    last = snapshot.stored.history(limit=1)
    return {
        "workspace": project.name,
        "decisions": statuses.total(),
        "inForce": sum(statuses[state] for state in IN_FORCE),
        "byStatus": dict(statuses),
        "byScope": dict(sorted(scopes.items())),
        "nodes": dict(types),
        "global": snapshot.global_store.count(DECISIONS) if snapshot.global_store else 0,
        "lastActivity": last[0].at if last else None,
        **shapes.filled(problems=[f"{problem.path}: {problem.message}" for problem in snapshot.problems]),
    }


def overview(sidecar: Sidecar, reference: str) -> Json:
    return projects(sidecar, verbose=True) if reference == EVERY else status(sidecar.project(reference))


def projects(sidecar: Sidecar, *, verbose: bool) -> Json:
    known = set(sidecar.names())
    everything = [status(project) for project in sidecar.projects(EVERY) if not project.is_global]
    brief = ("decisions", "inForce", "lastActivity")
    return {
        "projects": [
            {"name": entry["workspace"], **(entry if verbose else {name: entry[name] for name in brief})}
            for entry in everything
            if entry["workspace"] in known or entry["decisions"]
        ],
        "global": sidecar.global_project.snapshot().count(DECISIONS),
    }
