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
from sidecar.model.wording import counted
from sidecar.present import code_quality, lint_json, sarif, weakening_text
from sidecar.service import Project, Sidecar, lint


@click.command("lint")
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@click.option("--diff", metavar="REV", help="Only what has been introduced since this branch left REV.")
@click.option("--staged", is_flag=True, help="Only what the staged changes introduce.")
@click.option("--strict", is_flag=True, help="With --diff or --staged, exit 1 if the change weakens a check.")
@click.option("--fix", is_flag=True, help="Apply the checks' own fixes, and remove stale waivers.")
@click.option(
    "--format",
    "--output-format",
    "style",
    type=click.Choice(["text", "json", "sarif", "github", "gitlab"]),
    default="text",
    help="github prints annotations for GitHub Actions, and gitlab a Code Quality report.",
)
@project_option
@json_option
def command(
    paths: tuple[str, ...],
    diff: str | None,
    staged: bool,
    strict: bool,
    fix: bool,
    style: str,
    reference: str,
    as_json: bool,
) -> None:
    """Find code that breaks a decision. Exits 1 on a warning or an error.

    With no PATHS, it checks every file of the repository that git doesn't ignore.
    """
    if diff == "":
        raise click.UsageError("--diff needs a revision, such as origin/main.")
    if strict and not (diff or staged):
        raise click.UsageError("--strict judges a change, so it needs --diff REV or --staged.")
    if fix and staged:
        raise click.UsageError("--fix edits the working tree, so it can't go with --staged. Use --diff HEAD.")
    sidecar = Sidecar.here()
    project = sidecar.project(reference)
    if paths and not reference:
        paths = tuple(map(os.path.abspath, paths))
        if not project.checkout and (elsewhere := sidecar.project_at(Path(paths[0]))).checkout:
            project = elsewhere
    try:
        report = lint.run(project, paths, diff or "", staged=staged, fix=fix)
    except (InvalidError, NotFoundError) as error:
        raise click.UsageError(plain(error)) from None
    weakened = report.weakened or ()
    everything = [*(weakening_text.as_finding(one, strict) for one in weakened), *report.findings]
    if style == "sarif":
        titles = {one.id: one.title for one in weakened} | report.titles
        emit(sarif.log(everything, titles, report.notices), True, lambda _: ())
    elif style == "gitlab":
        emit(code_quality.report(everything), True, lambda _: ())
    elif style == "github" and not as_json:
        emit(report, False, lambda _: [*findings.annotations(everything, report.notices), _summary(report)])
        report = replace(report, notices=())  # they are annotations, and the runner obeys standard error too
    else:
        emit(report, as_json or style == "json", partial(_lines, project), lint_json.report)
    for notice in report.notices:
        note(notice)
    if report.fails or (strict and weakened):
        raise SystemExit(1)


def _lines(project: Project, report: lint.Report) -> Iterator[str]:
    def shown(path: str) -> str:
        """A terminal opens a path from its own folder."""
        root = project.root
        return os.path.relpath(root / path) if path and root and Path.cwd().is_relative_to(root) else path

    yield from findings.lines(replace(one, path=shown(one.path)) for one in report.findings)
    yield from findings.weakened(replace(one, path=shown(one.path)) for one in report.weakened or ())
    yield _summary(report)


def _summary(report: lint.Report) -> str:
    fixed = f"Fixed {counted(report.fixed, 'finding')}. " if report.fixed else ""
    weakened = f" Enforcement is weakened in {counted(len(report.weakened), 'place')}." if report.weakened else ""
    return fixed + findings.summary(report.findings, report.files, report.baselined) + weakened
