from collections.abc import Iterator
from pathlib import Path

import click

from sidecar.cli.options import global_option, json_option, open_project, project_option
from sidecar.cli.output import emit, faint, note, one_line
from sidecar.model.errors import UnavailableError
from sidecar.model.records import Caller
from sidecar.present import import_report
from sidecar.service.transfer.import_merging import Report

_MOST_SHOWN = 20


@click.command("import")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace records that differ, even where those here are newer.")
@click.option("--dry-run", is_flag=True, help="Report what would happen, and change nothing.")
@click.option("--embed/--no-embed", default=True, help="Make the vectors now (the default), or leave it to `embed`.")
@global_option
@project_option
@json_option
def command(
    path: Path, overwrite: bool, dry_run: bool, embed: bool, globally: bool, reference: str, as_json: bool
) -> None:
    """Bring in decisions from another tool, an export or an agent's rule file.

    PATH is DecisionNode's store folder, or its JSON, CSV or Markdown export; Deciduous's graph-data.json, graph.json,
    patch, database or .deciduous folder; an export of ours; CLAUDE.md, AGENTS.md, or Cursor's or Copilot's rule
    files, whose rules are proposed; or another repository's ADRs, decision log or .decisions folder.
    """
    from sidecar.service.transfer.importing import import_path

    project = open_project(reference, create=True)
    report = import_path(project, Caller("import"), path, overwrite=overwrite, globally=globally, dry_run=dry_run)
    emit(report, as_json, _lines, import_report.as_json)
    if embed and not dry_run:
        from sidecar.cli.progress import embed_with_progress

        try:
            embed_with_progress(project.sidecar.global_project if globally else project)
        except UnavailableError as error:
            note(f"The records are saved, but have no vectors yet. {error}")


def _lines(report: Report) -> Iterator[str]:
    yield one_line(import_report.summary(report))
    remarks = [
        f"Two records now have the id {name}. `decide list` shows the long form of each" for name in report.clashes
    ]
    remarks += [f"Skipped {reason}" for reason in report.skipped]
    yield from (f"  {one_line(remark)}" for remark in remarks[:_MOST_SHOWN])
    if len(remarks) > _MOST_SHOWN:
        yield faint(f"  …and {len(remarks) - _MOST_SHOWN} more. --json lists them all.")
