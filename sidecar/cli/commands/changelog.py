import click

from sidecar.cli.options import json_option, open_project, project_option
from sidecar.cli.output import emit, plain
from sidecar.present.changelog import as_json as changelog_json
from sidecar.present.changelog import markdown
from sidecar.service.agents.changelog import changelog


@click.command("changelog")
@click.option("--since", "--base", default="", metavar="REV", help="Only what was decided since HEAD left this commit.")
@click.option("--intent", default="", metavar="ID", help="Only the decisions of one intent.")
@project_option
@json_option
def command(since: str, intent: str, reference: str, as_json: bool) -> None:
    """Write this branch's decisions, with their reasons and rejected options, as Markdown for a pull request."""
    emit(
        changelog(open_project(reference), since, intent),
        as_json,
        lambda log: map(plain, markdown(log)),
        changelog_json,
    )
