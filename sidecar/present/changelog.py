"""The reasoning behind a branch, as Markdown for its pull request."""

from collections.abc import Iterator, Sequence

from sidecar.model.inline import escape
from sidecar.model.records import Node
from sidecar.model.wording import shorten
from sidecar.present import decision_json, lint_json, pull_request
from sidecar.present.shapes import Json
from sidecar.service.agents.changelog import Changelog
from sidecar.workspace.story import Story

_PROSE = 1_500


def as_json(log: Changelog) -> Json:
    return {
        "results": list(map(decision_json.decision, log.new)),
        "changed": list(map(decision_json.decision, log.changed)),
        "weakened": list(map(lint_json.weakening, log.weakened)),
        "markdown": "\n".join(markdown(log)),
    }


def markdown(log: Changelog) -> Iterator[str]:
    yield "## Decisions"
    if not log.new:
        yield from ("", "No decisions were recorded.")
    for node, story in zip(log.new, log.stories, strict=True):
        yield from ("", f"### {_headline(node)}", "")
        if why := node.rationale or node.description:
            yield from (_text(why), "")
        for name, values in _facts(node, story).items():
            items = [_text(value) for value in values if value.strip()] if any(values) else []
            if len(items) == 1:
                yield f"- **{name}:** {items[0]}"
            elif items:
                yield from (f"- **{name}:**", *(f"  - {item}" for item in items))
    if log.changed:
        yield from ("", "## Earlier decisions that were edited", "", *(f"- {_headline(node)}" for node in log.changed))
    if log.weakened:
        yield from ("", "## Weakened", "", *map(pull_request.weakened, log.weakened))


def _headline(node: Node) -> str:
    labels = [node.id, node.kind, "" if node.in_force or node.status == node.kind else node.status]
    return f"{_text(node.title, 200)} ({_text(', '.join(filter(None, labels)))})"


def _facts(node: Node, story: Story) -> dict[str, Sequence[str]]:
    return {
        "Goal": story.goals,
        "Rejected": [": ".join(filter(None, [lost.option, lost.constraint, lost.reason])) for lost in story.rejected],
        "Constraints": node.constraints,
        "Applies when": [node.applies_when],
        "Symptom": [node.symptom],
        "Consequences": [node.consequences],
        "Replaces": [f"{old.id}: {old.title}" for old in story.replaces],
        "Replaced by": [f"{new.id}: {new.title}" for new in story.replaced_by],
        "Files": [f"`{file}`" for file in node.files],
        "Recorded in": [node.path and f"`{node.path}`"],
    }


def _text(text: str, limit: int = _PROSE) -> str:
    return escape(shorten(text, limit))
