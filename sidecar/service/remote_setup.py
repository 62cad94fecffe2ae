"""Signing in to a team server, and pointing projects at it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from sidecar.disk import credentials
from sidecar.disk.home import Home
from sidecar.formats import config
from sidecar.model.errors import DecideError, InvalidError, NotFoundError, RefusedError
from sidecar.model.records import Value
from sidecar.sharing import link as links
from sidecar.sharing import remote
from sidecar.sharing.client import Remote, environment_url, is_loopback, server_url
from sidecar.sharing.link import Link
from sidecar.workspace.names import GLOBAL_NAMES, SCRATCH, workspace_name
from sidecar.workspace.project import Project
from sidecar.workspace.sidecar import Sidecar

_NEVER_PROJECTS = {"node_modules", "__pycache__", "site-packages"}


class Login(Value, frozen=True, rename="camel"):
    url: str
    name: str
    read_only: bool
    workspaces: tuple[str, ...]
    notice: str = ""


class Target(Value, frozen=True):
    """A workspace on a server."""

    url: str
    workspace: str


class Adoption(Value, frozen=True):
    path: str
    workspace: str
    result: Literal["adopted", "would adopt", "unchanged", "skipped", "failed"]
    reason: str = ""


class Adoptions(Value, frozen=True):
    url: str
    projects: list[Adoption]


def default_url(project: Project) -> str:
    """The server that a project uses, or else the one that the environment or its config file names."""
    link = links.read(project.sidecar.home, project.name)
    named = link.url if link else environment_url() or (project.root and config.read(project.root).remote.url)
    if not named:
        raise InvalidError("Give the server's URL.")
    return server_url(named)


def login(home: Home, url: str, token: str) -> Login:
    """Store a token for one URL, once the server there has accepted it."""
    url, token = server_url(url), token.removeprefix("\ufeff").strip()
    if not token:
        raise InvalidError("No token was given. Pipe it to this command.")
    with Remote(url, token) as server:
        identity = server.identity()
    credentials.store(home, url, token)
    exposed = url.startswith("http:") and not is_loopback(url)
    notice = "This is plain HTTP, so the token can be read on the network. Use HTTPS." if exposed else ""
    return Login(url, identity.name, identity.read_only, identity.workspaces, notice)


def logout(home: Home, url: str) -> str:
    url = server_url(url)
    if not credentials.read(home, url):
        raise NotFoundError(f"No token is stored for {url}.")
    credentials.forget(home, url)
    return url


def init(project: Project, url: str, workspace: str = "") -> Target:
    """Point a project at a server. Nothing is written until the server has accepted the token for that workspace."""
    link = _verified(project, server_url(url), workspace)
    sidecar = project.sidecar
    name = sidecar.registry.claim(project.checkout) if project.checkout else project.name
    if project.root:
        config.update(project.root, "remote.url", link.url)
        if project.checkout:
            config.update(project.root, "workspace", link.workspace)
    with remote.turn(sidecar.home, name):
        if links.target(sidecar.home, name) != link:
            links.save(sidecar.home, name, link)
    with suppress(RefusedError), remote.connect(sidecar.home, link) as server:  # a read-only token can't claim it
        server.push([], "", "", remote.marks_of(project))
    return Target(link.url, link.workspace)


def _verified(project: Project, url: str, workspace: str) -> Link:
    home = project.sidecar.home
    current = links.target(home, project.name)
    shared = config.read(project.root).workspace if project.root and project.checkout else ""
    link = Link(url, workspace_name(workspace or (current and current.workspace) or shared or project.name))
    if project.is_global or link.workspace in GLOBAL_NAMES:
        raise RefusedError("Global decisions stay on the machine or server where they were made.")
    # A cloned config file could otherwise give its repository the decisions of another one.
    for other in () if workspace or current == link else project.sidecar.names():
        if links.target(home, other) == link:
            raise RefusedError(f"{link.workspace!r} on that server is the remote of {other!r}. Pass --workspace NAME.")
    with remote.connect(home, link) as server:
        known = server.identity().marks
    if not (workspace or current == link) and (origin := _other_project(known, remote.marks_of(project))):
        raise RefusedError(
            f"{link.workspace!r} on that server belongs to {origin}. Pass --workspace with a name for this project, "
            "or with that one to join it."
        )
    return link


def _other_project(theirs: Sequence[str], ours: Sequence[str]) -> str:
    """Names the repository that a workspace belongs to, if it isn't this one. Origins tell, or else first commits."""
    origins = [[mark for mark in marks if "/" in mark] for marks in (theirs, ours)]
    known, own = origins if all(origins) else (theirs, ours)
    return "" if not known or set(known) & set(own) else next(iter(origins[0]), "another repository")


def disconnect(project: Project) -> Target:
    """Stop exchanging with the server. The records on both sides, and the shared config file, stay."""
    link = remote.linked(project)
    with remote.turn(project.sidecar.home, project.name):
        links.file(project.sidecar.home, project.name).unlink(missing_ok=True)
    return Target(link.url, link.workspace)


def adopt(sidecar: Sidecar, folder: Path, url: str, *, dry_run: bool) -> Adoptions:
    """Point every project under a folder at a server, but for those that are aimed somewhere else."""
    url = server_url(url)
    with remote.connect(sidecar.home, Link(url, "")) as server:
        server.identity()
    results = []
    for path in _projects_under(sidecar, folder.resolve()):
        try:
            results.append(_adopt(sidecar.project_at(path), str(path), url, dry_run))
        except (DecideError, OSError) as error:
            results.append(Adoption(str(path), "", "failed", str(error)))
    return Adoptions(url, results)


def _adopt(project: Project, path: str, url: str, dry_run: bool) -> Adoption:
    link = links.read(project.sidecar.home, project.name)
    named = config.read(project.root).remote.url if project.root else ""
    for aimed in filter(None, (link and link.url, named and server_url(named))):
        if aimed != url:
            return Adoption(path, project.name, "skipped", f"It points at {aimed}.")
    if link and (named or project.name != SCRATCH):
        return Adoption(path, link.workspace, "unchanged")
    if dry_run:
        return Adoption(path, _verified(project, url, "").workspace, "would adopt")
    return Adoption(path, init(project, url).workspace, "adopted")


def _projects_under(sidecar: Sidecar, top: Path) -> Iterator[Path]:
    """Repositories that have recorded something, and the roots of projects with a `.decisions` folder."""
    recorded = {member.path for member in sidecar.registry.members()}
    for folder, children, _ in os.walk(top):
        if folder in recorded or (config.FOLDER in children and sidecar.project_at(Path(folder)).root == Path(folder)):
            yield Path(folder)
        children[:] = sorted(name for name in children if not name.startswith(".") and name not in _NEVER_PROJECTS)
