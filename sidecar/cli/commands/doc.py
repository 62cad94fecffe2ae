import sys
from pathlib import Path

import click

from sidecar.cli.options import CALLER, json_option, open_project, project_option
from sidecar.cli.output import emit, one_line, table
from sidecar.service.graph import documents


@click.group("doc")
def command() -> None:
    """Attach files to nodes, and get them back."""


@command.command()
@click.argument("id")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("-d", "--description", default="", help="What it shows.")
@project_option
@json_option
def attach(id: str, file: Path, description: str, reference: str, as_json: bool) -> None:
    """Attach a copy of a file to a node. The same content is stored once."""
    doc = documents.attach(open_project(reference), CALLER, id, file, description)
    emit({"document": doc}, as_json, lambda _: [one_line(f"Attached {doc.name} ({doc.id}) to {doc.node}")])


@command.command("list")
@click.argument("id", default="")
@project_option
@json_option
def list_(id: str, reference: str, as_json: bool) -> None:
    """List the documents of a node, or of every node."""
    emit(documents.listing(open_project(reference), id), as_json, _lines, lambda found: {"documents": found})


def _lines(found: list[documents.Attachment]) -> list[str]:
    rows = [
        [doc.id, doc.node, doc.name, f"{doc.size:,}" if doc.available else "gone", doc.description] for doc in found
    ]
    return table(rows, ["ID", "Node", "Name", "Bytes", "Description"])


@command.command()
@click.argument("document")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Default: standard output.")
@project_option
def get(document: str, output: Path | None, reference: str) -> None:
    """Write out a document, given its id or file name."""
    if not output and sys.stdout.isatty():
        raise click.UsageError("A document may hold anything, so it isn't sent to a terminal. Use -o FILE or a pipe.")
    _, data = documents.content(open_project(reference), document)
    if output:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_bytes(data)
    else:
        click.echo(data, nl=False)


@command.command()
@click.argument("id")
@click.argument("document")
@project_option
@json_option
def detach(id: str, document: str, reference: str, as_json: bool) -> None:
    """Take a document off a node."""
    doc = documents.detach(open_project(reference), CALLER, id, document)
    emit({"detached": doc}, as_json, lambda _: [one_line(f"Detached {doc.name} from {doc.node}")])
