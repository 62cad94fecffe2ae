"""The decisions behind a file, with their stories, as JSON."""

from sidecar.model.results import Match
from sidecar.model.wording import shorten
from sidecar.present import decision_json
from sidecar.present.shapes import Json, filled
from sidecar.service.why import Why
from sidecar.workspace.story import Story


def why(found: Why) -> Json:
    results = [_result(*pair) for pair in found.results]
    rest = filled(line=found.line or None, notice=found.notice, checkedBy=[node.id for node in found.checked_by])
    return {"path": found.path, "results": results, **rest}


def _result(match: Match, story: Story) -> Json:
    return (
        decision_json.match(match)
        | {"weak": match.weak}
        | filled(
            goals=[shorten(goal) for goal in story.goals],
            rejected=[
                filled(option=lost.option, reason=shorten(lost.reason or lost.constraint)) for lost in story.rejected
            ],
            supersedes=[decision_json.pointer(old) | decision_json.mention(old) for old in story.replaces],
        )
    )
