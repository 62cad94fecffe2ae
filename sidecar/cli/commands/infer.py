from collections.abc import Iterator

import click

from sidecar.cli.options import CALLER, confirm, json_option, open_project, project_option, yes_option
from sidecar.cli.output import emit, faint, handle, note, one_line, wrapped
from sidecar.model.records import Node
from sidecar.model.wording import shorten
from sidecar.present import decision_json
from sidecar.service import reading


@click.command("infer")
@click.option("--commits", type=click.IntRange(1), default=3000, show_default=True, help="How far back to read.")
@click.option("-n", "--limit", type=click.IntRange(1), default=30, show_default=True, help="The most to propose.")
@click.option("--gemini", is_flag=True, help="Have Gemini reword and weed the proposals. Sends their commit messages.")
@click.option("--dry-run", is_flag=True, help="Show the proposals, and record and send nothing.")
@yes_option
@project_option
@json_option
def command(commits: int, limit: int, gemini: bool, dry_run: bool, yes: bool, reference: str, as_json: bool) -> None:
    """Propose decisions from git history: reverts, dependency swaps and explained choices."""
    from sidecar.service.transfer import infer

    project = open_project(reference)
    guesses = infer.mine(project, commits=commits, limit=limit)
    if gemini and guesses:
        size = sum(len(guess.message) for guess in guesses)
        note(
            f"--gemini sends Google {len(guesses)} proposals with their commit messages ({size:,} characters). No code."
        )
        if not dry_run:
            confirm("Send them?", yes=yes)
            guesses = infer.refined(project, guesses)
    nodes = [guess.node for guess in guesses] if dry_run else infer.propose(project, CALLER, guesses)
    snapshot = project.snapshot()
    results = [decision_json.whole(reading.whole(snapshot, node)) for node in nodes]
    emit({"results": results, "dryRun": dry_run}, as_json, lambda _: _lines(nodes, dry_run))


def _lines(nodes: list[Node], dry_run: bool) -> Iterator[str]:
    for node in nodes:
        about = faint(f"({node.confidence}%, {node.commit[:8]})")
        yield f"{handle(node.id or node.kind)}  {one_line(node.title)} {about}"
        yield from [wrapped(shorten(node.rationale, 240), 2)] if node.rationale else []
    if not nodes:
        yield "No new decisions were found in the history."
    elif not dry_run:
        yield f"\nProposed {len(nodes)}. None is in force until you accept it with `decide review`."
