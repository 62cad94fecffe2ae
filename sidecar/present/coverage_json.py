"""Coverage, and trials of checks, as JSON."""

from collections.abc import Iterable
from itertools import islice

from sidecar.model.records import Check, Node
from sidecar.model.wording import shorten
from sidecar.present import decision_json
from sidecar.present.shapes import Json, filled
from sidecar.service.coverage import Coverage, Refusal, Trial
from sidecar.service.rule_files import RuleFile

_FOLDERS = 6
_LINE_CHARACTERS = 300
_RULE_FILES = 40


def counts(found: Coverage) -> Json:
    outdated = [node.id for node in found.outdated]
    return {"checked": found.checked, "guidance": found.guidance, "open": found.open, **filled(outdated=outdated)}


def coverage(found: Coverage) -> Json:
    results = [decision_json.decision(node) | filled(guidance=node.guidance) for node in found.decisions]
    return {**counts(found), "results": results, **filled(ruleFiles=list(map(_rule_file, found.rule_files)))}


def next_batch(found: Coverage, limit: int) -> Json:
    """For an agent: the counts, and no more of the work than it can do at once."""
    to_do, rule_files = found.to_do, list(map(_rule_file, found.unread))
    more = filled(more=len(to_do[limit:]) or None)
    if len(to_do) <= limit:
        more |= filled(ruleFiles=rule_files[:_RULE_FILES], moreRuleFiles=len(rule_files[_RULE_FILES:]) or None)
    return {**counts(found), "results": list(map(_to_do, to_do[:limit])), **more}


def _to_do(node: Node) -> Json:
    brief = decision_json.mention(node) | {"enforcement": node.enforcement}
    return brief | filled(path=node.place, outdated=node.outdated, partlySupersededBy=node.partly_superseded_by)


def _rule_file(file: RuleFile) -> Json:
    return {"path": file.path, **filled(decisions=file.decisions, done=file.is_done, changed=file.has_changed)}


def trials(found: Iterable[Trial | Refusal]) -> Json:
    return {"results": [{"check": number, **_trial(one)} for number, one in enumerate(found, 1)]}


def _name(check: Check) -> Json:
    return {"kind": check.kind, **filled(match=shorten(check.match, 60))}


def _trial(trial: Trial | Refusal) -> Json:
    if isinstance(trial, Refusal):
        return {**_name(trial.check), "error": trial.reason}
    one = trial.tally
    findings = [
        {"path": sample.finding.path, "line": sample.finding.line, "text": shorten(sample.text, _LINE_CHARACTERS)}
        for sample in trial.samples
    ]
    return {
        **_name(one.check),
        "fires": one.fires,
        "covers": one.covers,
        "findings": findings,
        **filled(
            inFiles=trial.in_files or None,
            firesIn=dict(islice(trial.fires_in.items(), _FOLDERS)) if one.fires > len(findings) else None,
            folders=dict(islice(one.folders.items(), _FOLDERS)),
            unmatched=one.unmatched,
            baselined=one.baselined or None,
            waived=one.waived or None,
            notice="It covers no file, so it can't fire. Look at its `files` and `language`." if one.is_idle else "",
        ),
    }
