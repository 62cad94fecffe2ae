"""Our entries in a client's files: the MCP server, and a hook for each event."""

import re
from collections.abc import Iterator
from typing import Any

from sidecar.connect.clients import Client
from sidecar.connect.config_file import ConfigFile
from sidecar.formats.jsonc import Keys
from sidecar.model.errors import RefusedError
from sidecar.present.shapes import Json

SERVER_NAME = "decision-sidecar"
HOOK_TIMEOUT_SECONDS = 30
_PROGRAM = r"decide-(?:mcp|hook)(?:\.exe)?"
_RUNS_US = re.compile(rf"""[\s/\\"']{_PROGRAM}[\s"']""")
_AS_WE_WRITE_IT = re.compile(rf"""(?:'?(?:[A-Za-z]:)?/.*/)?{_PROGRAM}'?(?: --home .*)?""")


def _is_ours(entry: Any) -> bool:
    return isinstance(entry, dict) and bool(_RUNS_US.search(f" {entry.get('command')} {entry.get('args')}"))


def _update_command(file: ConfigFile, keys: Keys, entry: Json, command: str) -> None:
    """A command that the user has wrapped, as in `uv run decide-hook`, is left as it is."""
    if entry.get("command") != command and _AS_WE_WRITE_IT.fullmatch(str(entry.get("command"))):
        file.put((*keys, "command"), command)


def servers(file: ConfigFile, client: Client) -> dict[str, Json]:
    """The entries that start `decide-mcp`, whatever the user has named them."""
    return {name: entry for name, entry in file.get((client.servers_key,), dict).items() if _is_ours(entry)}


def home_of_server(file: ConfigFile, client: Client) -> str:
    """The DECIDE_HOME that an earlier `connect` passed on, if any."""
    name = next(iter(servers(file, client)), SERVER_NAME)
    return str(file.get((client.servers_key, name, "env"), dict).get("DECIDE_HOME", ""))


def add_server(file: ConfigFile, client: Client, command: str, home: str) -> None:
    """An entry that is there keeps all that the user has added to it."""
    wanted = {**client.server, "command": command}
    if environment := client.server.get("env", {}) | ({"DECIDE_HOME": home} if home else {}):
        wanted["env"] = environment
    name, present = next(iter(servers(file, client).items()), (SERVER_NAME, {}))
    keys = (client.servers_key, name)
    if not present:
        if name in file.get(keys[:1], dict):
            raise RefusedError(f"{file.path} already has another server named {name}. Rename it and try again.")
        file.put(keys, wanted)
        return
    _update_command(file, keys, present, command)
    for key, value in wanted.items():
        if key not in present:
            file.put((*keys, key), value)
    for variable, value in environment.items():
        given = file.get((*keys, "env"), dict).get(variable)
        if given is None or (variable == "DECIDE_HOME" and given != value):  # the hook must read the same home
            file.put((*keys, "env", variable), value)


def remove_servers(file: ConfigFile, client: Client) -> None:
    for name in servers(file, client):
        file.remove((client.servers_key, name))
    file.tidy(client.servers_key)


def hooks(file: ConfigFile, client: Client, event: str) -> Iterator[tuple[Keys, Json]]:
    """The entries that run `decide-hook` on an event, each with its place."""
    for index, entry in enumerate(file.get(("hooks", event), list)):
        keys = ("hooks", event, index)
        if client.grouped_hooks:
            group = enumerate(file.get((*keys, "hooks"), list))
            yield from (((*keys, "hooks", inner), hook) for inner, hook in group if _is_ours(hook))
        elif _is_ours(entry):
            yield keys, entry


def add_hooks(file: ConfigFile, client: Client, command: str) -> None:
    if not client.grouped_hooks and "version" not in file.get((), dict):
        file.put(("version",), 1)
    for event, matcher in client.hooks.items():
        present = list(hooks(file, client, event))
        for keys, hook in present:
            _update_command(file, keys, hook, command)
        if not present:
            hook = {"command": command, "timeout": HOOK_TIMEOUT_SECONDS}
            entry = {"hooks": [{"type": "command", **hook}]} if client.grouped_hooks else hook
            end = len(file.get(("hooks", event), list))
            file.put(("hooks", event, end), {"matcher": matcher, **entry} if matcher else entry)


def remove_hooks(file: ConfigFile, client: Client) -> None:
    for event in client.hooks:
        for keys, _ in reversed(list(hooks(file, client, event))):
            alone_in_group = client.grouped_hooks and len(file.get(keys[:-1], list)) == 1
            file.remove(keys[:-2] if alone_in_group else keys)
            if not file.get(("hooks", event), list):
                file.remove(("hooks", event))
    file.tidy("hooks", is_optional=client.grouped_hooks)
