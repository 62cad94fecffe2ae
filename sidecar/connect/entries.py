"""Our entries in a client's files: the MCP server, and a hook for each event."""

from collections.abc import Iterator
from typing import Any, TypeAlias

from sidecar.connect import commands
from sidecar.connect.clients import Client, Hooks
from sidecar.connect.config_file import ConfigFile
from sidecar.formats.jsonc import Keys
from sidecar.model.errors import RefusedError

SERVER_NAME = "decision-sidecar"
Entry: TypeAlias = dict[str, Any]


def _is_ours(entry: Any) -> bool:
    return isinstance(entry, dict) and commands.runs_us(f"{entry.get('command')} {entry.get('args')}")


def servers(file: ConfigFile, client: Client) -> dict[str, Entry]:
    """The entries that start `decide-mcp`, whatever the user has named them."""
    return {name: entry for name, entry in file.get((client.servers_key,), dict).items() if _is_ours(entry)}


def home_of_server(file: ConfigFile, client: Client) -> str:
    """The DECIDE_HOME that an earlier `connect` passed on, if any."""
    name = next(iter(servers(file, client)), SERVER_NAME)
    return str(file.get((client.servers_key, name, "env"), dict).get("DECIDE_HOME", ""))


def home_of_hooks(file: ConfigFile, layout: Hooks) -> str:
    return next(filter(None, (commands.home_of(str(hook.get("command"))) for hook in every_hook(file, layout))), "")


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
    if present.get("command") != command and commands.names_us(str(present.get("command"))):
        file.put((*keys, "command"), command)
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


def hooks(file: ConfigFile, layout: Hooks, event: str) -> Iterator[tuple[Keys, Entry]]:
    """The entries that run `decide-hook` on an event, each with its place."""
    for index, entry in enumerate(file.get(("hooks", event), list)):
        keys = ("hooks", event, index)
        if layout.grouped:
            group = enumerate(file.get((*keys, "hooks"), list))
            yield from (((*keys, "hooks", inner), hook) for inner, hook in group if _is_ours(hook))
        elif _is_ours(entry):
            yield keys, entry


def every_hook(file: ConfigFile, layout: Hooks) -> list[Entry]:
    return [hook for event in layout.events for _, hook in hooks(file, layout, event)]


def _own_place(file: ConfigFile, layout: Hooks, keys: Keys) -> Keys:
    """A hook's group if it has one to itself, or else the hook."""
    return keys[:-2] if layout.grouped and len(file.get(keys[:-1], list)) == 1 else keys


def add_hooks(file: ConfigFile, layout: Hooks, command: str) -> None:
    if not layout.grouped and "version" not in file.get((), dict):
        file.put(("version",), 1)
    for event, matcher in layout.events.items():
        present = list(hooks(file, layout, event))
        for keys, hook in present:
            if hook.get("command") != command and commands.is_as_we_write_it(str(hook.get("command"))):
                file.put((*keys, "command"), command)
            place = _own_place(file, layout, keys)
            if matcher.startswith(f"{file.get(place, dict).get('matcher')}|"):  # an earlier release named fewer tools
                file.put((*place, "matcher"), matcher)
        if not present:
            hook = {"command": command, **layout.entry}
            entry = {"hooks": [hook]} if layout.grouped else hook
            end = len(file.get(("hooks", event), list))
            file.put(("hooks", event, end), {"matcher": matcher, **entry} if matcher else entry)


def remove_hooks(file: ConfigFile, layout: Hooks) -> None:
    """One that also runs something of the user's stays."""
    for event in layout.events:
        for keys, hook in reversed(list(hooks(file, layout, event))):
            if commands.does_more(str(hook.get("command"))):
                continue
            file.remove(_own_place(file, layout, keys))
            if not file.get(("hooks", event), list):
                file.remove(("hooks", event))
    file.tidy("hooks", is_optional=layout.grouped)
