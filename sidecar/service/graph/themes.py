"""Themes: names that group nodes across chains. A theme needs no record until it is given a colour or a description."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from sidecar.model.errors import InvalidError, NotFoundError
from sidecar.model.records import Caller, Node, Theme, Value
from sidecar.workspace.project import Project
from sidecar.workspace.upsert import existing, upsert
from sidecar.workspace.writing import writing


def listing(project: Project) -> list[tuple[Theme, int]]:
    """Each theme, with the number of nodes in it."""
    snapshot = project.snapshot()
    used = [name for node in snapshot.nodes() for name in node.themes]
    counts = Counter(name.casefold() for name in used)
    themes = {name.casefold(): Theme(name=name) for name in reversed(dict.fromkeys(used))}
    themes |= {theme.name.casefold(): theme for theme in snapshot.themes()}
    return [(themes[key], counts[key]) for key in sorted(themes)]


def _name(text: str) -> str:
    if not text.strip():
        raise InvalidError("A theme needs a name.")
    return " ".join(text.split())


def define(project: Project, caller: Caller, name: str, color: str = "", description: str = "") -> Theme:
    """Create a theme, or change the colour or description of one."""
    if color and not re.fullmatch("#(?:[0-9a-fA-F]{3}){1,2}", color):
        raise InvalidError("Give the colour in hex, such as #3b82f6.")
    theme = Theme(name=_name(name), color=color, description=description)
    with writing(project, caller) as change:
        return upsert(change, theme)


class Deleted(Value, frozen=True):
    deleted: str
    untagged: int


def delete(project: Project, caller: Caller, name: str) -> Deleted:
    """Remove a theme, and take it off every node."""
    name = _name(name)
    with writing(project, caller) as change:
        record = existing(change, Theme(name=name))
        tagged = [node for node in change.project.own(change.snapshot.nodes()) if _without(node, [name]) != node.themes]
        if record:
            change.delete(record)
        elif not tagged:
            raise NotFoundError(f"There is no theme {name!r}. `decide themes` lists them.")
        for node in tagged:
            change.update(replace(node, themes=_without(node, [name])))
    return Deleted(name, len(tagged))


def tag(project: Project, caller: Caller, reference: str, names: Sequence[str], *, remove: bool = False) -> Node:
    from sidecar.service import decisions  # it loads pydantic, which listing themes doesn't need

    wanted = list(map(_name, names))

    def edit(node: Node) -> Node:
        if remove:
            return replace(node, themes=_without(node, wanted))
        themes: dict[str, str] = {}
        for name in (*node.themes, *wanted):
            themes.setdefault(name.casefold(), name)
        return replace(node, themes=tuple(themes.values()))

    return decisions.revise(project, caller, reference, edit)


def _without(node: Node, names: Sequence[str]) -> tuple[str, ...]:
    unwanted = {name.casefold() for name in names}
    return tuple(theme for theme in node.themes if theme.casefold() not in unwanted)
