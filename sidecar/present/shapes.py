"""The JSON shapes that MCP, `--json`, the editor and the viewer share."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import msgspec

from sidecar.model.records import Node
from sidecar.model.results import Finding, Match, Neighbours, Ranking
from sidecar.model.wording import shorten
from sidecar.workspace.snapshot import Snapshot

Json: TypeAlias = dict[str, Any]
PAGE_CONSTRAINTS = 3


def filled(**fields: Any) -> Json:
    """The fields that have something to say."""
    return {name: value for name, value in fields.items() if value or (value == 0 and value is not False)}


def pointer(node: Node) -> Json:
    return {"id": node.id, "path": node.path or None}


def decision(node: Node) -> Json:
    """A decision in a list. Long prose is cut; constraints never are."""
    return {
        "id": node.id,
        "scope": node.scope,
        "decision": shorten(node.title),
        "rationale": shorten(node.rationale or node.description),
        "constraints": node.constraints,
        "status": node.status,
        **filled(path=node.path, kind=node.kind, files=node.files, appliesWhen=node.applies_when),
    }


def on_a_page(node: Node) -> Json:
    """An ADR can have dozens of rules, and a page of ADRs would then fill an agent's context."""
    if not node.is_adr or len(node.constraints) <= PAGE_CONSTRAINTS:
        return decision(node)
    more = len(node.constraints) - PAGE_CONSTRAINTS
    return {**decision(node), "constraints": node.constraints[:PAGE_CONSTRAINTS], "moreConstraints": more}


def whole(snapshot: Snapshot, node: Node) -> Json:
    """A decision with everything that is known of it."""
    lineage = snapshot.by_keys([key for key in (*node.supersedes, *node.partly_supersedes, node.intent_id) if key])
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
            pinned=node.pinned,
            dismissed=node.dismissed,
            context=node.context,
            consequences=node.consequences,
            symptom=node.symptom,
            surface=node.surface,
            intentId=lineage[node.intent_id].id if node.intent_id in lineage else node.intent_id,
            alternatives=[
                filled(alternative=a.option, reason=a.reason) if a.reason else a.option for a in node.alternatives
            ],
            constraintViolations=[
                filled(alternative=a.option, constraint=a.constraint, reason=a.reason)
                for a in node.constraint_violations
            ],
            constraintsChecked=node.constraints_checked,
            supersedes=[lineage[key].id for key in node.supersedes if key in lineage],
            partlySupersedes=[lineage[key].id for key in node.partly_supersedes if key in lineage],
            supersededBy=[new.id for new in snapshot.successors(node)] if node.status == "superseded" else (),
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
        ),
    }


def match(found: Match) -> Json:
    return {
        **decision(found.node),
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
    return [match(one) for one in found]


def neighbours(found: Neighbours) -> Json:
    related = [{"id": node.id, "decision": shorten(node.title)} for node in found.related]
    return filled(similar=matches(found.similar), related=related)


def ranking(found: Ranking) -> Json:
    return {"results": matches(found.matches), "mode": found.mode, **filled(notice=found.notice)}


def finding(found: Finding) -> Json:
    return {
        "id": found.id,
        "path": found.path,
        "line": found.line,
        "column": found.column,
        "endLine": found.end_line,
        "endColumn": found.end_column,
        "severity": found.severity,
        "message": found.message,
        **filled(rationale=shorten(found.rationale), kind=found.kind, derived=found.derived),
        **({} if found.fix is None else {"fix": found.fix}),
    }
