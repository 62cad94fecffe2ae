"""What an agent that has been stopped can do next."""

from collections.abc import Sequence

from sidecar.model.results import Finding

ON_WEAKENING = {
    "allow": "That weakens enforcement, so tell the user.",
    "ask": "That weakens enforcement, so ask the user before you make this edit.",
    "deny": "That weakens enforcement, which only the user may do here. Change the code so that it complies.",
}


def ways_forward(findings: Sequence[Finding]) -> str:
    """What can be done about findings that block. An agent that is told no and nothing more goes in circles."""
    from sidecar.checks.rule import WHOLE_FILE
    from sidecar.checks.waivers import waiver_comment

    blocking = [finding for finding in findings if finding.blocks]
    waivers = (
        f"a waiver {'anywhere in the file' if one.kind in WHOLE_FILE else 'on that line or the one above'} "
        f"(`{comment}`), or "
        for one in blocking
        if one.waivable and one.kind != "frozen" and (comment := waiver_comment(one.path, one.id, "REASON"))
    )
    first = blocking[0]
    return (
        "The way forward is to change the code so that it complies. An exception is the user's choice: they see "
        f"each one, and may refuse it. If they agree, it takes {next(waivers, '')}"
        f'a decision that replaces this one (record_decision with supersedes: ["{first.id}"], '
        f"or `decide add --supersedes {first.id}`)."
    )
