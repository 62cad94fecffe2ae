from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import click

from sidecar.cli import cards, findings
from sidecar.cli.options import CALLER, comma_separated, interactive, json_option, open_project, project_option
from sidecar.cli.output import emit, faint, one_line, wrapped
from sidecar.model.records import Node
from sidecar.model.results import Match
from sidecar.model.wording import shorten
from sidecar.present import agent_json, budget
from sidecar.service import Snapshot
from sidecar.service.agents import review

if TYPE_CHECKING:
    from sidecar.service.settle import Settled


@click.command("review")
@click.option("--accept", multiple=True, metavar="ID", help="Keep a decision. A proposed one comes into force.")
@click.option("--drop", multiple=True, metavar="ID", help="Delete a decision. `decide restore` undoes this.")
@click.option("--accept-all", is_flag=True, help="Accept every waiting decision that isn't dropped.")
@click.option("-i", "--interactive", "ask", is_flag=True, help="Ask about each waiting decision.")
@click.option("--staged", is_flag=True, help="Look at the staged changes only.")
@click.option("--diff", default="", metavar="REV", help="Look at the changes since a commit. Default: HEAD.")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "markdown"]),
    default="text",
    help="markdown is the page for a pull request. It is empty when there is nothing to say.",
)
@project_option
@json_option
def command(
    accept: tuple[str, ...],
    drop: tuple[str, ...],
    accept_all: bool,
    ask: bool,
    staged: bool,
    diff: str,
    style: str,
    reference: str,
    as_json: bool,
) -> None:
    """Look over new and proposed decisions, and what the uncommitted changes break.

    It exits with 1 if the changes bring in a warning or an error.
    """
    if ask and not interactive():
        raise click.UsageError("--interactive needs a terminal. Use --accept and --drop.")
    project, as_json = open_project(reference), as_json or style == "json"
    settles = accept or drop or accept_all or ask
    if style == "markdown":
        if settles or as_json:
            raise click.UsageError("--format markdown only reports, so it goes with --diff or --staged alone.")
        from sidecar.present.pull_request import markdown
        from sidecar.service.agents.pull_request import page

        shown = page(project, diff, staged=staged)
        emit(shown, False, markdown)
        raise SystemExit(int(bool(shown.findings)))
    if not settles:
        found = review.before_commit(project, diff, staged=staged)
        emit(found, as_json, partial(_lines, project.snapshot()), agent_json.review)
        raise SystemExit(int(found.blocks))

    from sidecar.service.settle import settle

    snapshot = project.snapshot()
    chosen = {"a": comma_separated(accept), "d": comma_separated(drop), "s": []}
    named = {snapshot.get(name).change_id for name in (*chosen["a"], *chosen["d"])}
    for node in [*(review.waiting(snapshot) if accept_all or ask else ()), *(snapshot.adrift() if ask else ())]:
        if node.change_id not in named:
            named.add(node.change_id)
            if (answer := "a" if accept_all else _asked(snapshot, node)) == "q":
                break
            chosen[answer].append(node.change_id)
    emit(settle(project, CALLER, chosen["a"], chosen["d"]), as_json, _settled)


def _asked(snapshot: Snapshot, decision: Node) -> str:
    click.echo("\n".join(["", *_card(snapshot, decision)]), err=True)
    answers = click.Choice(["a", "d", "s", "q"], case_sensitive=False)
    try:
        return str(click.prompt("Accept, drop, skip or quit?", type=answers, default="s", err=True))
    except click.Abort:  # Ctrl+C keeps the answers given so far
        return "q"


def _card(snapshot: Snapshot, decision: Node) -> Iterator[str]:
    yield from cards.card(Match(decision), every_constraint=True)
    if decision.rejected:
        yield wrapped(one_line("Rejected: " + "; ".join(shorten(lost.option) for lost in decision.rejected)), 2)
    for other in review.contradicted(snapshot, decision):
        yield wrapped(one_line(f"{other.reason}. See {other.node.id}: {shorten(other.node.title)}"), 2)


def _lines(snapshot: Snapshot, found: review.Review) -> Iterator[str]:
    decisions, violations = found.decisions[-agent_json.MOST_DECISIONS :], budget.first_findings(found.findings)
    adrift = found.adrift[-agent_json.MOST_DECISIONS :]
    sections = {
        "Decisions to accept or drop": [line for decision in decisions for line in _card(snapshot, decision)],
        "Decisions on another branch, or that have lost their file": list(map(cards.heading, adrift)),
        "Decisions to check these changes against": list(cards.cards(map(Match, found.due), every_constraint=True)),
        "Violations in these changes": list(findings.lines(violations)),
        "Weakened by these changes": list(findings.weakened(found.weakened)),
        "Decisions that have lost their code": list(map(one_line, found.orphaned)),
    }
    for title, lines in sections.items():
        yield from (click.style(title, underline=True), *lines, "") if lines else ()
    if more := len(found.findings) - len(violations):
        yield faint(f"`decide lint`, with --diff or --staged, shows {more:,} more violations.")
    if more := len(found.decisions) - len(decisions):
        yield faint(f"{more:,} more decisions are waiting. -i and --accept-all include them.")
    if decisions:
        yield faint("Settle them with `decide review -i`, or with --accept ID, --drop ID and --accept-all.")
    if adrift:
        yield faint("--accept ID keeps one in force here, with its file. --drop ID deletes it.")
    if not any(sections.values()):
        yield "Nothing to review."


def _settled(done: "Settled") -> Iterator[str]:
    verbs = {"Accepted": done.accepted, "Dropped": done.dropped, "In force again:": done.reinstated}
    yield from [one_line(f"{verb} {', '.join(ids)}") for verb, ids in verbs.items() if ids] or ["Nothing changed."]
