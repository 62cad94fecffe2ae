"""Decisions as JSON. MCP, `--json`, the editor and the viewer share these shapes."""

from collections.abc import Callable, Iterable

import msgspec

from sidecar.model.records import Node
from sidecar.model.results import Match, Neighbours, Ranking
from sidecar.model.wording import shorten
from sidecar.present import lint_json
from sidecar.present.shapes import Json, filled
from sidecar.service.reading import Page, Whole
from sidecar.service.receipts import Addition, Written

PAGE_CONSTRAINTS = 3


def pointer(node: Node) -> Json:
    return {"id": node.id, "path": node.path or None}


def mention(node: Node) -> Json:
    return {"id": node.id, "decision": shorten(node.title)}


def decision(node: Node) -> Json:
    """A decision in a list. Long prose is cut; constraints never are."""
    return {
        "id": node.id,
        "scope": node.scope,
        "decision": shorten(node.title),
        "rationale": shorten(node.rationale or node.description),
        "constraints": node.constraints,
        "status": node.status,
        "enforcement": node.enforcement,
        **filled(outdated=node.outdated),
        **filled(path=node.path, line=node.line or None, partlySupersededBy=node.partly_superseded_by),
        **filled(kind=node.kind, files=node.files, appliesWhen=node.applies_when, private=node.private),
        **({"standing": "elsewhere", "branch": node.branch} if node.elsewhere else {}),
    }


def on_a_page(node: Node) -> Json:
    """An ADR can have dozens of rules, and a page of ADRs would then fill an agent's context."""
    if not node.is_adr or len(node.constraints) <= PAGE_CONSTRAINTS:
        return decision(node)
    more = len(node.constraints) - PAGE_CONSTRAINTS
    return {**decision(node), "constraints": node.constraints[:PAGE_CONSTRAINTS], "moreConstraints": more}


def whole(found: Whole) -> Json:
    """A decision with everything that is known of it."""
    node = found.node
    return {
        **decision(node),
        "decision": node.title,
        "rationale": node.rationale,
        "change_id": node.change_id,
        "node_type": node.node_type,
        **filled(
            number=node.number or None,
            description=node.body,
            statusText=node.status_text,
            checks=msgspec.to_builtins(node.checks),
            guidance=node.guidance,
            when=node.when,
            pinned=node.pinned,
            dismissed=node.dismissed,
            context=node.context,
            consequences=node.consequences,
            symptom=node.symptom,
            surface=node.surface,
            intentId=found.intent,
            alternatives=[
                filled(alternative=a.option, reason=a.reason) if a.reason else a.option for a in node.alternatives
            ],
            constraintViolations=[
                filled(alternative=a.option, constraint=a.constraint, reason=a.reason)
                for a in node.constraint_violations
            ],
            constraintsChecked=node.constraints_checked,
            supersedes=found.supersedes,
            partlySupersedes=found.partly_supersedes,
            supersededBy=found.superseded_by,
            resolvedCollision=node.resolved_collision,
            sourceThoughtIds=node.source_thought_ids,
            forkAuthor=node.fork_author,
            repoOrigin=node.repo_origin,
            workspaceId=node.workspace_id,
            themes=node.themes,
            confidence=node.confidence,
            source=node.source,
            author=node.author,
            branch=node.branch,
            commit=node.commit,
            createdAt=node.created_at,
            updatedAt=node.updated_at,
            workspace=found.workspace,
        ),
    }


def match(found: Match) -> Json:
    """Here `line` is a line of the code that was asked about, so that of a log's entry is `pathLine`."""
    return {
        **{"pathLine" if name == "line" else name: value for name, value in decision(found.node).items()},
        "score": round(found.score, 3),
        "replaces": [pointer(old) for old in found.replaces],
        **filled(
            passage=shorten(found.passage),
            reason=found.reason,
            signal=found.signal,
            line=found.line or None,
            weak=found.weak,
            workspace=found.workspace,
        ),
    }


def matches(found: Iterable[Match]) -> list[Json]:
    return list(map(match, found))


def neighbours(found: Neighbours) -> Json:
    return filled(similar=matches(found.similar), related=list(map(mention, found.related)))


def ranking(found: Ranking) -> Json:
    return {"results": matches(found.matches), "mode": found.mode, **filled(notice=found.notice)}


def page(found: Page, shape: Callable[[Node], Json] = decision) -> Json:
    results = [shape(node) | filled(workspace=workspace) for workspace, node in found.rows]
    return {"results": results, "total": found.total, **filled(nextCursor=found.next_cursor, notice=found.notice)}


def one(found: Whole) -> Json:
    return {"decision": whole(found)}


def written(receipt: Written) -> Json:
    return one(receipt.decision) | filled(checks=lint_json.tallies(receipt.checks), notices=receipt.notices)


def added(receipt: Addition) -> Json:
    near = {"similar": [], **neighbours(receipt.neighbours)}
    if not receipt.written:
        notice = "Not added. Update one of these, name it in `supersedes`, or repeat the call with `force`."
        return {"added": False, "decision": None, **near, "notice": notice}
    notice = (
        f"If it replaces one of these, call update_decision on {receipt.written.decision.node.id} with `supersedes`."
    )
    more = filled(retry=receipt.retry, notice=notice if any(near.values()) else "")
    return {"added": True, **written(receipt.written), **near, **more}
