import sys
from pathlib import Path

import click

from sidecar.cli.options import global_option, json_option, open_project, project_option
from sidecar.cli.output import note, plain
from sidecar.model.wording import counted

FORMATS = ("md", "markdown", "json", "csv", "madr", "html", "dot", "mermaid")


@click.command("export")
@click.argument("format", type=click.Choice(FORMATS, case_sensitive=False), default="md")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="A file to write, or for madr a new folder.")
@click.option("--root", default="", metavar="ID", help="For html, dot and mermaid: only this node's chain.")
@global_option
@project_option
@json_option
def command(format: str, output: Path | None, root: str, globally: bool, reference: str, as_json: bool) -> None:
    """Print the decisions or the graph. Only json holds everything, private decisions included."""
    from sidecar.service.transfer import exporting

    project = open_project(reference, globally=globally)
    format = "json" if as_json else format.replace("markdown", "md")
    if not root and (private := exporting.count_private(project)):
        note(f"This export {'holds' if format == 'json' else 'leaves out'} {counted(private, 'private decision')}.")
    if format == "madr" and output:
        note(f"Wrote {counted(exporting.write_madr(project, output), 'decision')} to {output}.")
        return
    if format == "html":
        from sidecar.present import viewer_json, viewer_page
        from sidecar.service.graph import feed

        text = viewer_page.render(viewer_json.saved(feed.saved(project, root)))
    else:
        text = exporting.as_text(project, format, root)
    if output:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_bytes(text.encode())  # in place, because it may be a link, a pipe or a device
        note(f"Wrote {output}.")
    else:
        click.echo(plain(text) if sys.stdout.isatty() else text.encode(), nl=False)
