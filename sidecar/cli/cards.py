"""Decisions as text, from their JSON shapes."""

from collections.abc import Iterator, Sequence

import click

from sidecar.cli.output import faint, handle, label, one_line, wrapped
from sidecar.model.wording import counted
from sidecar.present.shapes import Json

_CONSTRAINTS_ON_A_CARD = 3
_FIELDS = {
    "rationale": "Why",
    "constraints": "Constraints",
    "appliesWhen": "Applies when",
    "symptom": "Symptom",
    "context": "Context",
    "alternatives": "Rejected",
    "constraintViolations": "Ruled out",
    "constraintsChecked": "Checked",
    "consequences": "Consequences",
    "files": "Files",
    "pinned": "Pinned to",
    "dismissed": "Hidden on",
    "checks": "Checks",
    "surface": "Surface",
    "supersedes": "Supersedes",
    "partlySupersedes": "Amends",
    "supersededBy": "Replaced by",
    "resolvedCollision": "Collision",
    "themes": "Themes",
    "confidence": "Confidence",
    "path": "File",
}


def heading(decision: Json) -> str:
    return (
        f"{handle(decision['id'])}  {click.style(one_line(decision['decision']), bold=True)}{label(decision['status'])}"
    )


def card(decision: Json, *, every_constraint: bool = False) -> Iterator[str]:
    """A ranked result. An ADR may have dozens of constraints, which would push the best result off the screen."""
    weight = f"{decision['score']:.0%}" if "score" in decision else ""
    about = [decision.get("workspace"), decision.get("reason") or weight, decision.get("path")]
    about += [f"replaces {old['id']}" for old in decision.get("replaces", ())]
    yield heading(decision)
    if any(about):
        yield "  " + faint(one_line(" · ".join(filter(None, about))))
    if text := decision.get("passage") or decision["rationale"]:
        yield wrapped(one_line(text), 2)
    yield from _constraints(decision, every=every_constraint)


def _constraints(decision: Json, *, every: bool = False) -> Iterator[str]:
    constraints = decision["constraints"]
    cut = not every and len(constraints) > _CONSTRAINTS_ON_A_CARD + 1
    for constraint in constraints[:_CONSTRAINTS_ON_A_CARD] if cut else constraints:
        yield wrapped(constraint, 4, "  - ")
    if cut:
        yield "  " + faint(
            one_line(f"and {len(constraints) - _CONSTRAINTS_ON_A_CARD} more: decide get {decision['id']}")
        )


def cards(decisions: list[Json], *, every_constraint: bool = False) -> Iterator[str]:
    for n, decision in enumerate(decisions):
        yield from [""] if n else []
        yield from card(decision, every_constraint=every_constraint)


def page(decision: Json) -> Iterator[str]:
    """A whole decision."""
    yield heading(decision)
    about = [decision.get(name, "") for name in ("scope", "kind", "status", "author", "branch")]
    yield faint(one_line(" · ".join(filter(None, [*about, decision.get("createdAt", "")[:10]]))))
    yield ""
    for name, title in _FIELDS.items():
        for n, item in enumerate(_items(decision.get(name))):
            yield wrapped(_item(item), 14, faint(f"{'' if n else title:14}"))
    if "description" in decision:
        yield ""
        yield wrapped(decision["description"])


def value(found: object) -> str:
    """A field's value on one line."""
    return one_line("; ".join(map(_item, _items(found))))


def _items(found: object) -> Sequence[object]:
    return found if isinstance(found, list | tuple) else [] if found in (None, "") else [found]


def _item(item: object) -> str:
    if isinstance(item, bool):
        return "yes" if item else "no"
    if isinstance(item, dict) and "kind" in item:
        strength = "derived" if item.get("derived") else item.get("severity", "warning")
        return f"{item['kind']} {item.get('match', '')} ({strength})"
    if isinstance(item, dict) and item.keys() & {"alternative", "option"}:
        return ": ".join(map(str, item.values()))
    return str(item)


def written(verb: str, reply: Json) -> Iterator[str]:
    """The confirmation of a write, with what its checks find today."""
    yield f"{verb} {heading(reply['decision'])}"
    yield from _constraints(reply["decision"])
    for check in reply.get("checks", ()):
        places = counted(check["fires"], "place")
        places = f"in at least {places}" if check.get("partial") else f"in {places}" if check["fires"] else "nowhere"
        source = "derived " if check.get("derived") else ""
        scope = f" It covers only {', '.join(check['files'])}." if "files" in check else ""
        yield faint(one_line(f"The {source}{check['kind']} check {check['match']} fires {places} today.{scope}"))
    yield from (faint(one_line(notice)) for notice in reply.get("notices", ()))
    if near := [*reply.get("similar", ()), *reply.get("related", ())]:
        yield from (f"{faint('Related:')} {handle(one['id'])}  {one_line(one['decision'])}" for one in near)
        yield faint(one_line(f"If it replaces one: decide edit {reply['decision']['id']} --supersedes ID"))


def deleted(reply: Json) -> Iterator[str]:
    yield f"Deleted {', '.join(map(handle, reply['deleted']))}. {faint(reply['notice'])}"
