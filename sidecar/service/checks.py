"""Reading checks as they are typed, and confirming and dropping derived ones."""

import json
import textwrap
from collections.abc import Collection
from typing import Any

from msgspec.structs import replace

from sidecar.model.errors import RefusedError
from sidecar.model.records import Caller, Node
from sidecar.relevance.rules import Rules
from sidecar.service.decisions import confirmed, revise
from sidecar.workspace.project import Project


def checks_in(text: str) -> list[Any]:
    """One check or a list of them, in JSON or YAML. They are yet to be validated."""
    from sidecar.formats import front_matter

    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        data = front_matter.load("checks:\n" + textwrap.indent(text, "  "))["checks"]
    return data if isinstance(data, list) else [] if data is None else [data]


def unconfirmed(project: Project) -> list[Node]:
    """The project's own decisions in force that have derived checks."""
    own = (node for node in Rules(project.snapshot()).nodes if project.owner_of(node) is project)
    return [node for node in own if any(check.derived for check in node.checks)]


def confirm(project: Project, caller: Caller, reference: str, matches: Collection[str] = ()) -> Node:
    """Make a decision's derived checks block: all, or those with these matches."""
    return revise(project, caller, reference, lambda node: confirmed(node, _chosen(node, matches)))


def drop(project: Project, caller: Caller, reference: str, matches: Collection[str] = ()) -> Node:
    """Remove a decision's derived checks, for good: all, or those with these matches."""

    def edit(node: Node) -> Node:
        chosen = _chosen(node, matches)
        kept = tuple(check for check in node.checks if not (check.derived and check.match in chosen))
        return replace(node, checks=kept, muted=(*node.muted, *chosen))

    return revise(project, caller, reference, edit)


def _chosen(node: Node, matches: Collection[str]) -> list[str]:
    derived = [check.match for check in node.checks if check.derived]
    if not derived:
        raise RefusedError(f"{node.id} has no derived checks. `decide edit` changes written ones.")
    if unknown := [match for match in matches if match not in derived]:
        raise RefusedError(f"{node.id} has no derived check {unknown[0]!r}. It has: {', '.join(derived)}.")
    return [match for match in derived if not matches or match in matches]
