"""Setting up an agent to use `decide-mcp` and `decide-hook`.

A user's own files name the programs by their full paths, so they work in an application that has no shell's PATH.
A repository's files are committed, so they name the programs and nothing else of this machine.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sidecar.connect import commands, entries
from sidecar.connect.clients import NAMES, Client, Hooks, clients
from sidecar.connect.config_file import ConfigFile
from sidecar.disk import programs
from sidecar.disk.files import inside
from sidecar.disk.home import Home
from sidecar.model.errors import DecideError, NotFoundError, RefusedError
from sidecar.model.records import Value


class EditedFile(Value, frozen=True):
    path: Path
    edits: tuple[str, ...]
    """What is set and removed in it. Empty if it was right already."""


class Setup(Value, frozen=True):
    client: str
    files: tuple[EditedFile, ...]
    notices: tuple[str, ...] = ()


class _Files:
    """The files that one operation edits. Clients share some, and none is saved unless all could be edited."""

    def __init__(self, repository: Path | None) -> None:
        self._repository = repository
        self._opened: dict[Path, ConfigFile] = {}

    def open(self, user: Path, in_repository: str, shared: bool) -> ConfigFile:
        if not shared:  # a link here is the user's own, often into their dotfiles
            path = Path(os.path.realpath(user))
        elif self._repository:
            path = inside(self._repository, in_repository)
        else:
            raise RefusedError("This folder is not in a git repository. Leave out --shared.")
        if path not in self._opened:
            self._opened[path] = ConfigFile(path, private=not shared)
        return self._opened[path]

    def of(self, client: Client, shared: bool) -> list[ConfigFile]:
        """The file that lists servers, then any that lists hooks."""
        if shared and not client.shared:
            raise RefusedError(f"{client.name} reads no configuration from a repository. Leave out --shared.")
        return [self.open(part.user, part.shared, shared) for part in (client, client.hooks) if part]

    def mention_us(self, client: Client, shared: bool) -> bool:
        """Without parsing, so that a broken file of a client that was never connected is no error."""
        parts = [part for part in (client, client.hooks) if part]
        if not shared:
            paths = [*(part.user for part in parts), *filter(None, [client.former])]
        else:
            paths = [self._repository / part.shared for part in parts if self._repository and part.shared]
        return any(path.is_file() and b"decide-" in path.read_bytes() for path in paths)

    def save(self) -> None:
        for file in self._opened.values():
            if file.edits:
                file.save()


def connect(
    repository: Path | None, home: Home, name: str | None, *, shared: bool | None = None, dry_run: bool = False
) -> list[Setup]:
    """Set up one client or, with no name, all that are installed.

    `shared` chooses the repository's files or the user's. None takes each client's default.
    """
    known, files = clients(), _Files(repository)
    chosen = [known[name]] if name else [c for c in known.values() if c.is_installed and (c.shared or not shared)]
    if not chosen:
        raise NotFoundError(f"No coding agent was found on this machine. Name one of: {', '.join(NAMES)}.")
    can_share = bool(repository and programs.find("decide-mcp"))
    setups = [
        _add(files, client, home, client.shared_by_default and can_share if shared is None else shared)
        for client in chosen
    ]
    if not dry_run:
        files.save()
    return setups


def _add(files: _Files, client: Client, home: Home, shared: bool) -> Setup:
    edited = files.of(client, shared)
    folder = ""
    if not shared:
        folder = str(home.path) if os.environ.get("DECIDE_HOME") else entries.home_of_server(edited[0], client)
        if client.hooks and not folder:  # another client may share the hooks
            folder = entries.home_of_hooks(edited[1], client.hooks)
    entries.add_server(edited[0], client, commands.server(shared=shared), folder)
    if client.hooks:
        entries.add_hooks(edited[1], client.hooks, commands.hook(client.hooks, folder, shared=shared))
    if shared and client.prefers:
        other = clients()[client.prefers]
        if (file := files.open(other.user, other.shared, shared)).path.exists():
            entries.add_server(file, other, commands.server(shared=shared), folder)
            edited.append(file)
    notices = [client.next_step] if client.next_step else []
    if shared:
        notices.append(f"These files can be committed. `decide-mcp` must be on {client.name}'s PATH; else use --user.")
    if not client.knows_workspace:
        notices.append(f"{client.name} doesn't say which folder is open, so its agent passes `project` to each tool.")
    return Setup(client.name, _described(edited), tuple(notices))


def disconnect(
    repository: Path | None, name: str | None, *, shared: bool | None = None, dry_run: bool = False
) -> list[Setup]:
    """With no name, every client. With `shared` None, from both the repository's files and the user's."""
    known, files = clients(), _Files(repository)
    setups = []
    for client in [known[name]] if name else known.values():
        places = [place for place in (False, True) if shared in (None, place) and files.mention_us(client, place)]
        edited = [file for place in places for file in _remove(files, client, place) if file.edits]
        notices = tuple(notice for place in places for notice in _left_to_the_user(files, client, place))
        if name or edited or notices:
            setups.append(Setup(client.name, _described(edited), notices))
    if not dry_run:
        files.save()
    return setups


def _remove(files: _Files, client: Client, shared: bool) -> list[ConfigFile]:
    edited = files.of(client, shared)
    former = [files.open(client.former, "", shared=False)] if client.former and not shared else []
    for file in (edited[0], *former):
        entries.remove_servers(file, client)
    if client.hooks:
        sharers = (other for other in clients().values() if other.hooks == client.hooks and other != client)
        if not any(entries.servers(files.of(other, shared)[0], other) for other in sharers):
            entries.remove_hooks(edited[1], client.hooks)
    if shared and client.prefers and edited[0].edits:
        other = clients()[client.prefers]
        servers, hooks = files.of(other, shared)
        if other.hooks and not entries.every_hook(hooks, other.hooks):  # that client isn't connected itself
            entries.remove_servers(servers, other)
            edited.append(servers)
    return edited + former


def _left_to_the_user(files: _Files, client: Client, shared: bool) -> Iterator[str]:
    file = files.of(client, shared)[-1]
    left = entries.every_hook(file, client.hooks) if client.hooks else []
    if any(commands.does_more(str(hook.get("command"))) for hook in left):
        yield f"A hook in {file.path} runs decide-hook and something of yours, so it was kept. Edit it by hand."


def _described(files: list[ConfigFile]) -> tuple[EditedFile, ...]:
    return tuple(EditedFile(file.path, tuple(file.edits)) for file in dict.fromkeys(files))


def connected(repository: Path | None) -> list[str]:
    """The names of the clients that start our server. A file that can't be read is `diagnose`'s to report."""
    files, names = _Files(repository), []
    for client in clients().values():
        for shared in (False, True):
            with suppress(DecideError, OSError):
                if files.mention_us(client, shared) and entries.servers(files.of(client, shared)[0], client):
                    names.append(client.name)
    return list(dict.fromkeys(names))


def diagnose(repository: Path | None) -> list[str]:
    """What is wrong with the set-up of clients that have been connected."""
    problems: list[str] = []
    files = _Files(repository)
    for name, client in clients().items():
        for shared in (False, True):
            try:
                if files.mention_us(client, shared):
                    problems += _faults(files.of(client, shared), name, client, shared)
            except (DecideError, OSError) as error:
                problems.append(f"{client.name}: {error}")
    return problems


def _faults(files: list[ConfigFile], name: str, client: Client, shared: bool) -> Iterator[str]:
    started = {str(entry.get("command")): files[0] for entry in entries.servers(files[0], client).values()}
    if client.hooks:
        found = entries.every_hook(files[1], client.hooks)
        remedy = f"Run `decide connect {name} {'--shared' if shared else '--user'}`."
        if started and not found:
            yield f"{client.name} has no hooks, so its edits aren't checked. {remedy}"
        elif started and _are_outdated(files[1].path, client.hooks, str(found[0].get("command")), shared):
            yield f"The hooks in {files[1].path} are incomplete or from an earlier release. {remedy}"
        started |= {commands.program_of(str(hook.get("command"))): files[1] for hook in found}
    for program, file in started.items():
        needs_a_shell = not program or {"$", "=", "~"}.intersection(program)
        if not needs_a_shell and not shutil.which(program):
            remedy = f"Put it on PATH, or run `decide connect {name} --user`."
            yield f"{file.path} starts {program}, which can't be found. {remedy}"


def _are_outdated(path: Path, hooks: Hooks, command: str, shared: bool) -> bool:
    """Whether `connect` would add an event or a tool, or make a committed command harmless."""
    trial = ConfigFile(path, private=not shared)
    entries.add_hooks(trial, hooks, commands.hook(hooks, "", shared=True) if shared else command)
    return bool(trial.edits)
