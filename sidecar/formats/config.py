"""`.decisions/config.toml`: the settings that a repository shares. They come from a clone, so they are untrusted."""

from pathlib import Path
from typing import Any, get_args

import msgspec

from sidecar.disk.files import inside, write_atomic
from sidecar.disk.repo_text import text_at
from sidecar.disk.settings import Policy
from sidecar.model.errors import InvalidError
from sidecar.model.records import STATUSES, Status, Value

FOLDER = ".decisions"
PATH = f"{FOLDER}/config.toml"
GRAPH = f"{FOLDER}/graph.json"
LITTER = (".#", "._")
"""How Emacs names its lock on a file, and macOS the attributes that it keeps beside one."""
POLICIES: tuple[Policy, ...] = get_args(Policy)


class AdrSettings(Value, frozen=True, forbid_unknown_fields=True):
    folders: tuple[str, ...] = ()
    """Read as well as those that are found by themselves."""
    logs: tuple[str, ...] = ()
    """Globs of files in which every heading, or else every item, is a decision."""
    exclude: tuple[str, ...] = ()
    """Globs of files that are not ADRs."""
    statuses: dict[str, Status] = msgspec.field(default_factory=dict)
    """What a repository's own status words mean."""


class RemoteSettings(Value, frozen=True, forbid_unknown_fields=True):
    url: str = ""


class Config(Value, frozen=True, forbid_unknown_fields=True):
    workspace: str = ""
    """The name that teammates use on a server."""
    weakening: Policy = "allow"
    """Counts only where it is stricter than the user's own setting."""
    adr: AdrSettings = AdrSettings()
    remote: RemoteSettings = RemoteSettings()


def read(root: Path) -> Config:
    """The defaults, if there is no file."""
    return parse(text_at(root, PATH))


def update(root: Path, key: str, value: str | list[str] | None) -> None:
    """Set a key such as `workspace` or `remote.url`, or remove it with None. Comments and other keys stay."""
    import tomlkit

    before = text_at(root, PATH)
    parse(before)
    document = tomlkit.parse(before)
    section, _, name = key.rpartition(".")
    table: Any = document.setdefault(section, {}) if section else document
    if value is None:
        table.pop(name, None)
    else:
        table[name] = value
    if section and not table:
        del document[section]
    if parse(after := tomlkit.dumps(document)) != parse(before):
        write_atomic(inside(root, PATH), after.encode())


def parse(text: str) -> Config:
    try:
        return msgspec.toml.decode(text, type=Config) if text else Config()
    except (msgspec.DecodeError, RecursionError) as error:
        known = "workspace, weakening, adr.folders, adr.logs, adr.exclude, remote.url and adr.statuses"
        known += f", whose values are {', '.join(STATUSES)}" if "statuses" in str(error) else ""
        raise InvalidError(f"{PATH} can't be read: {error}. Its settings are {known}.") from None
