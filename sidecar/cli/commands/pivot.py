import click

from sidecar.cli import graph_text
from sidecar.cli.options import CALLER, id_argument, json_option, open_project, project_option
from sidecar.cli.output import emit
from sidecar.present import graph_json


@click.command("pivot")
@id_argument
@click.argument("observation")
@click.argument("decision")
@click.option("-r", "--rationale", "--reason", "rationale", help="Why the old one failed. Default: the observation.")
@click.option("-c", "--confidence", type=click.IntRange(0, 100), help="How sure you are of the new one.")
@project_option
@json_option
def command(
    id: str, observation: str, decision: str, rationale: str, confidence: int | None, reference: str, as_json: bool
) -> None:
    """Replace a decision, and record what made you change course.

    One commit adds the observation, a revisit and the new decision, and marks the old one superseded.
    """
    from sidecar.service.graph.writes import NodeFields, pivot

    fields = NodeFields.parse({"decision": decision, "rationale": rationale, "confidence": confidence})
    done = pivot(open_project(reference), CALLER, id, observation, fields)
    lines = [graph_text.created(node, retry=done.retry) for node in (*done.steps, done.node)]
    lines.append(f"Node {graph_text.short(done.superseded)} is superseded by node {graph_text.short(done.node)}")
    emit(done, as_json, lambda _: lines, graph_json.pivoted)
