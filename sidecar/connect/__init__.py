"""Setting up an agent to use `decide-mcp` and `decide-hook`.

A user's own files name the programs by their full paths, so they work in an application that has no shell's PATH.
A repository's files are committed, so they name the programs and nothing else of this machine.
"""

import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sidecar.connect import entries
from sidecar.connect.clients import Client, clients
from sidecar.connect.config_file import ConfigFile
from sidecar.disk import programs
from sidecar.disk.files import inside
from sidecar.model.errors import DecideError, NotFoundError, RefusedError
from sidecar.present import shapes
from sidecar.present.shapes import Json
from sidecar.workspace.project import Project


def connect(project: Project, name: str, *, shared: bool | None = None, dry_run: bool = False) -> Json:
    """`shared` chooses the repository's files or the user's. None takes the client's default."""
    client = clients()[name]
    if shared is None:
        shared = client.shared_by_default and bool(project.checkout and programs.find("decide-mcp"))
    files = _files(project, client, shared)
    home = "" if shared else _home(project) or entries.home_of_server(files[0], client)
    entries.add_server(files[0], client, _program("decide-mcp", shared), home)
    if client.hooks:
        options = ["--home", home] if home else []
        entries.add_hooks(files[1], client, shlex.join([_program("decide-hook", shared), *options]))
    notices = []
    if shared:
        notices.append(f"These files can be committed. `decide-mcp` must be on {client.name}'s PATH; else use --user.")
    if not client.knows_workspace:
        notices.append(f"{client.name} doesn't say which folder is open, so its agent passes `project` to each tool.")
    return _saved(client, files, dry_run) | shapes.filled(notices=notices)


def disconnect(project: Project, name: str, *, shared: bool | None = None, dry_run: bool = False) -> Json:
    """With `shared` None, from both the repository's files and the user's."""
    client = clients()[name]
    edited = []
    for place in _places(project, client) if shared is None else [shared]:
        files = _files(project, client, place)
        entries.remove_servers(files[0], client)
        if client.hooks:
            entries.remove_hooks(files[1], client)
        edited += [file for file in files if file.edits]
    return _saved(client, edited, dry_run)


def diagnose(project: Project) -> list[str]:
    """What is wrong with the set-up of clients that have been connected."""
    problems = []
    for name, client in clients().items():
        for shared in _places(project, client):
            remedy = f"Put it on PATH, or run `decide connect {name} --user`."
            try:
                problems += [f"{fault} {remedy}" for fault in _faults(project, client, shared)]
            except (DecideError, OSError) as error:
                problems.append(f"{client.name}: {error}")
    return problems


def _faults(project: Project, client: Client, shared: bool) -> Iterator[str]:
    paths = (project.root / path for path in client.shared if project.root) if shared else client.user
    if not any(path.is_file() and b"decide-" in path.read_bytes() for path in paths):
        return
    files = _files(project, client, shared)
    started = {str(entry.get("command")): files[0] for entry in entries.servers(files[0], client).values()}
    for event in client.hooks:
        for _, hook in entries.hooks(files[1], client, event):
            with suppress(ValueError, IndexError):
                started[shlex.split(str(hook.get("command")))[0]] = files[1]
    for program, file in started.items():
        if not {"$", "=", "~"}.intersection(program) and not shutil.which(program):  # only a shell knows those
            yield f"{file.path} starts {program}, which can't be found."


def _home(project: Project) -> str:
    """Empty for the default one."""
    return str(project.sidecar.home.path) if os.environ.get("DECIDE_HOME") else ""


def _places(project: Project, client: Client) -> list[bool]:
    return [False, True] if client.shared and project.checkout else [False]


def _files(project: Project, client: Client, shared: bool) -> list[ConfigFile]:
    """The file that lists servers, then any that lists hooks."""
    if not shared:  # a link here is the user's own, often into their dotfiles
        return [ConfigFile(Path(os.path.realpath(path)), private=True) for path in client.user]
    if not client.shared:
        raise RefusedError(f"{client.name} reads no configuration from a repository. Leave out --shared.")
    if not project.checkout:
        raise RefusedError("This folder is not in a git repository. Leave out --shared.")
    return [ConfigFile(inside(project.checkout.root, path), private=False) for path in client.shared]


def _program(name: str, shared: bool) -> str:
    """For the user's files, the program that was installed with the running one."""
    if shared:
        return name
    folders = [sysconfig.get_path("scripts"), os.path.dirname(os.path.abspath(sys.argv[0]))]
    if found := programs.find(name, folders):
        return Path(found).as_posix()
    raise NotFoundError(f"{name} is not installed beside `decide`. Install decision-sidecar again.")


def _saved(client: Client, files: list[ConfigFile], dry_run: bool) -> Json:
    for file in files:
        if file.edits and not dry_run:
            file.save()
    described = [{"path": str(file.path), "changed": bool(file.edits), "diff": file.edits} for file in files]
    return {"client": client.name, "dryRun": dry_run, "files": described}
