import click

from sidecar.cli.options import json_option
from sidecar.cli.output import emit, note, plain, table
from sidecar.service import Sidecar, configuring

_AFTERWARDS = {
    "search-sensitivity": "Restart the MCP server for agents to see it.",
    "embedder": "Search keeps working while decisions are embedded again. `decide embed` does that now.",
    "weakening": "Whatever it is, you are told at the end of a turn what was weakened.",
}


@click.command("config")
@click.argument("name", default="")
@click.argument("value", required=False)
@json_option
def command(name: str, value: str | None, as_json: bool) -> None:
    """Show the settings, or set one.

    \b
    search-sensitivity  high: agents are told to search before any change. medium: before significant ones.
    embedder            local, none, gemini-embedding-001, gemini-embedding-2, or an ONNX model's
                        Hugging Face name or folder.
    weakening           ask, allow or deny: what happens when an agent is about to waive or weaken a check.
    """
    home = Sidecar.here().home
    if value is None:
        values = configuring.get(home, name)
        emit(values, as_json, lambda reply: [plain(reply[name])] if name else table(list(reply.items())))
        return
    values = configuring.put(home, name, value)
    emit(values, as_json, lambda reply: [plain(f"{name} is now {reply[name]}.")])
    if values[name] != "none":
        note(_AFTERWARDS[name])
