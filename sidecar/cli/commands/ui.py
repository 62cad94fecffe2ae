from contextlib import suppress
from urllib.parse import quote

import click

from sidecar.cli.options import interactive, json_option, open_project, project_option
from sidecar.cli.output import emit, note


@click.command("ui")
@click.argument("id", default="")
@click.option("--port", default=0, type=click.IntRange(0, 65535), help="Default: any free one.")
@click.option("--no-open", "--no-browser", "no_open", is_flag=True, help="Only print the address.")
@project_option
@json_option
def command(id: str, port: int, no_open: bool, reference: str, as_json: bool) -> None:
    """Read the decisions in a browser and see whether they hold. An ID opens that node."""
    import threading
    import webbrowser

    from sidecar.viewer.local import serve

    project = open_project(reference)
    snapshot = project.snapshot()
    fragment = ""
    if id:
        node = snapshot.get(id)
        project, fragment = project.owner_of(node), f"#node={quote(node.change_id, safe='')}"

    def announce(address: str) -> None:
        emit({"url": address + fragment}, as_json, lambda reply: [reply["url"]])
        note(f"Showing {project.name}. Press Ctrl+C to stop.")
        if interactive() and not no_open:  # in a thread, since opening some browsers waits for them to close
            threading.Thread(target=webbrowser.open, args=[address + fragment], daemon=True).start()

    with suppress(KeyboardInterrupt):
        serve(project, port, announce)
