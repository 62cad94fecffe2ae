"""What an agent that has been stopped can do next."""

from collections.abc import Sequence

from sidecar.model.results import Finding


def ways_forward(findings: Sequence[Finding]) -> str:
    """What can be done about findings that block. An agent that is told no and nothing more goes in circles."""
    from sidecar.checks.rule import WHOLE_FILE
    from sidecar.checks.waivers import waiver_comment

    blocking = [finding for finding in findings if finding.blocks]
    waivers = (
        f"for a true exception, waive it with a comment "
        f"{'anywhere in the file' if one.kind in WHOLE_FILE else 'on that line or the one above'}: `{comment}`; "
        for one in blocking
        if one.waivable and one.kind != "frozen" and (comment := waiver_comment(one.path, one.id, "REASON"))
    )
    first = blocking[0]
    return (
        f"The ways forward: change the code so that it complies; {next(waivers, '')}"
        "or, if the decision no longer holds and the user agrees, supersede it "
        f'(record_decision with supersedes: ["{first.id}"], or `decide add --supersedes {first.id}`).'
    )
