import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click
from msgspec.structs import replace

from sidecar.cli import findings
from sidecar.cli.options import json_option, project_option
from sidecar.cli.output import emit, note, plain
from sidecar.model.errors import InvalidError, NotFoundError
from sidecar.present import lint_json, sarif
from sidecar.service import Project, Sidecar, lint


@click.command("lint")
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@click.option("--diff", metavar="REV", help="Only what has been introduced since this branch left REV.")
@click.option("--staged", is_flag=True, help="Only what the staged changes introduce.")
@click.option(
    "--format",
    "--output-format",
    "style",
    type=click.Choice(["text", "json", "sarif", "github"]),
    default="text",
    help="github prints annotations for GitHub Actions.",
)
@project_option
@json_option
def command(paths: tuple[str, ...], diff: str | None, staged: bool, style: str, reference: str, as_json: bool) -> None:
    """Find code that breaks a decision. Exits 1 on a warning or an error.

    With no PATHS, it checks every file of the repository that git doesn't ignore.
    """
    if diff == "":
        raise click.UsageError("--diff needs a revision, such as origin/main.")
    sidecar = Sidecar.here()
    project = sidecar.project(reference)
    if paths and not reference:
        paths = tuple(map(os.path.abspath, paths))
        if not project.checkout and (elsewhere := sidecar.project_at(Path(paths[0]))).checkout:
            project = elsewhere
    try:
        report = lint.run(project, paths, diff or "", staged=staged)
    except (InvalidError, NotFoundError) as error:
        raise click.UsageError(plain(error)) from None
    if style == "sarif":
        emit(sarif.log(report.findings, report.titles, report.notices), True, lambda _: ())
    else:
        emit(report, as_json or style == "json", partial(_lines, project, style), lint_json.report)
    for notice in report.notices:
        note(notice)
    if report.fails:
        raise SystemExit(1)


def _lines(project: Project, style: str, report: lint.Report) -> Iterator[str]:
    found, root = report.findings, project.root
    if style == "github":
        yield from findings.annotations(found)
        yield from findings.notice_annotations(report.notices)
    elif root and Path.cwd().is_relative_to(root):  # a terminal opens a path from its own folder
        yield from findings.lines(replace(one, path=one.path and os.path.relpath(root / one.path)) for one in found)
    else:
        yield from findings.lines(found)
    yield findings.summary(found, report.files, report.baselined)
