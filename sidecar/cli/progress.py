"""Embedding a backlog while someone watches."""

import sys

from sidecar.service import Project


def embed_with_progress(project: Project) -> int:
    """`embeddings.fill`, with a progress bar on a terminal."""
    from sidecar.service.upkeep import embeddings

    if not sys.stderr.isatty():
        return embeddings.fill(project)
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    embeddings.load_model(project.sidecar)  # a download draws a bar of its own
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Embedding", total=None)
        return embeddings.fill(project, lambda done, total: bar.update(task, completed=done, total=total))
