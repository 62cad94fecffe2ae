"""Decisions as text."""

from collections.abc import Iterable, Iterator
from functools import partial

import click

from sidecar.cli import findings
from sidecar.cli.output import emit, faint, handle, label, one_line, wrapped
from sidecar.model.records import Alternative, Check, Node
from sidecar.model.results import Match
from sidecar.model.wording import shorten
from sidecar.present import decision_json
from sidecar.service.reading import Whole
from sidecar.service.receipts import Addition, Deleted, Written

_CONSTRAINTS_ON_A_CARD = 3


def heading(node: Node, title: str = "") -> str:
    return f"{handle(node.id)}  {click.style(one_line(title or shorten(node.title)), bold=True)}{label(node.caveat)}"


def card(match: Match, *, every_constraint: bool = False) -> Iterator[str]:
    """A ranked result. An ADR may have dozens of constraints, which would push the best result off the screen."""
    node = match.node
    about = [match.workspace, match.reason or (f"{match.score:.0%}" if match.score else ""), node.place]
    about += [f"replaces {old.id}" for old in match.replaces]
    about += [f"partly replaced by {new}" for new in node.partly_superseded_by]
    yield heading(node)
    if any(about):
        yield "  " + faint(one_line(" · ".join(filter(None, about))))
    if text := match.passage or node.rationale or node.description:
        yield wrapped(one_line(shorten(text)), 2)
    yield from _constraints(node, every=every_constraint)


def _constraints(node: Node, *, every: bool = False) -> Iterator[str]:
    constraints = node.constraints
    cut = not every and len(constraints) > _CONSTRAINTS_ON_A_CARD + 1
    for constraint in constraints[:_CONSTRAINTS_ON_A_CARD] if cut else constraints:
        yield wrapped(constraint, 4, "  - ")
    if cut:
        yield "  " + faint(one_line(f"and {len(constraints) - _CONSTRAINTS_ON_A_CARD} more: decide get {node.id}"))


def cards(matches: Iterable[Match], *, every_constraint: bool = False) -> Iterator[str]:
    for n, match in enumerate(matches):
        yield from [""] if n else []
        yield from card(match, every_constraint=every_constraint)


def page(whole: Whole) -> Iterator[str]:
    node = whole.node
    yield heading(node, node.title)
    about = [
        node.scope,
        node.kind,
        node.status,
        "private" * node.private,
        node.author,
        node.branch,
        node.created_at[:10],
    ]
    yield faint(one_line(" · ".join(filter(None, about))))
    yield ""
    fields = {
        "Why": node.rationale,
        "Constraints": node.constraints,
        "Applies when": node.applies_when,
        "Symptom": node.symptom,
        "Context": node.context,
        "Rejected": node.alternatives,
        "Ruled out": node.constraint_violations,
        "Checked": node.constraints_checked,
        "Consequences": node.consequences,
        "Files": node.files,
        "Pinned to": node.pinned,
        "Hidden on": node.dismissed,
        "Checks": node.checks,
        "Guidance": node.guidance,
        "When": node.when,
        "Surface": node.surface,
        "Supersedes": whole.supersedes,
        "Amends": whole.partly_supersedes,
        "Amended by": node.partly_superseded_by,
        "Replaced by": whole.superseded_by,
        "Collision": node.resolved_collision or None,
        "Themes": node.themes,
        "Confidence": node.confidence,
        "File": node.place,
    }
    for title, field in fields.items():
        for n, item in enumerate(_items(field)):
            yield wrapped(item, 14, faint(f"{'' if n else title:14}"))
    if node.body:
        yield from ("", wrapped(node.body))


def value(field: object) -> str:
    """A field's value on one line."""
    return one_line("; ".join(_items(field)))


def _items(field: object) -> list[str]:
    match field:
        case list() | tuple():
            return [text for item in field for text in _items(item)]
        case bool():
            return ["yes" if field else "no"]
        case Check():
            return [f"{field.kind} {field.summary} ({'derived' if field.derived else field.severity})"]
        case Alternative():
            return [": ".join(filter(None, [field.option, field.constraint, field.reason]))]
    return [] if field in (None, "") else [str(field)]


def written(verb: str, receipt: Written) -> Iterator[str]:
    """The confirmation of a write, with what its checks find today."""
    node = receipt.decision.node
    yield f"{verb} {heading(node, node.title)}"
    yield from _constraints(node)
    for one in receipt.checks:
        yield faint(one_line(findings.tally(one)))
        yield from (faint("  " + one_line(place)) for place in one.places)
    if any(one.fires and one.check.severity != "info" for one in receipt.checks):
        yield faint(
            f"`decide lint` lists the violations. Fix them, or set them aside with `decide baseline {node.id}`."
        )
    yield from (faint(one_line(notice)) for notice in receipt.notices)


def confirm_write(verb: str, receipt: Written, as_json: bool) -> None:
    emit(receipt, as_json, partial(written, verb), decision_json.written)


def added(receipt: Addition) -> Iterator[str]:
    if not receipt.written:
        return
    yield from written("Already added" if receipt.retry else "Added", receipt.written)
    if near := [*(match.node for match in receipt.neighbours.similar), *receipt.neighbours.related]:
        yield from (f"{faint('Related:')} {handle(node.id)}  {one_line(shorten(node.title))}" for node in near)
        yield faint(one_line(f"If it replaces one: decide edit {receipt.written.decision.node.id} --supersedes ID"))


def deleted(receipt: Deleted) -> Iterator[str]:
    yield f"Deleted {', '.join(map(handle, receipt.deleted))}. {faint(receipt.notice)}"
