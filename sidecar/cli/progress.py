"""Embedding a backlog while someone watches."""

import sys

from sidecar.service import Project


def embed_with_progress(project: Project) -> int:
    """`vectors.fill`, with a progress bar on a terminal."""
    from sidecar.indexes import vectors

    if not sys.stderr.isatty():
        return vectors.fill(project.snapshot())
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    vectors.embedder(project.sidecar, insist=True)  # a download draws a bar of its own
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Embedding", total=None)
        return vectors.fill(project.snapshot(), lambda done, total: bar.update(task, completed=done, total=total))
