"""What the editor tells its user of a write, and of a decision's history."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from sidecar.model.records import Check
from sidecar.model.wording import counted, line
from sidecar.service import Project

if TYPE_CHECKING:  # the server starts without these
    from sidecar.service.history import Entry
    from sidecar.service.lint import Tally
    from sidecar.service.receipts import Written

_MOST_CHECKS = 3
_QUIET_FIELDS = ("checked_against", "reviewed")


def name_of(project: Project) -> str:
    """As the user knows it. Outside git, every folder has the same workspace."""
    return project.name if project.checkout or not project.root else f"the folder {project.root.name}"


def written(verb: str, project: Project, receipt: "Written") -> str:
    node, tallies = receipt.decision.node, receipt.checks
    more = [f"Its page has {counted(len(tallies) - _MOST_CHECKS, 'more check')}."] * (len(tallies) > _MOST_CHECKS)
    where = "for every project" if node.is_global else f"in {name_of(project)}"
    return " ".join([f"{verb} {node.id} {where}.", *map(_tally, tallies[:_MOST_CHECKS]), *more, *receipt.notices])


def _tally(tally: "Tally") -> str:
    places = ("at least " * tally.partial) + counted(tally.fires, "place")
    if tally.check.derived:
        return f"Its words suggest the {_named(tally.check)}, which flags {places} but only advises until confirmed."
    if tally.is_idle:
        return f"The {_named(tally.check)} covers no file."
    return f"The {_named(tally.check)} fires in {places} today."


def _named(check: Check) -> str:
    return f"{check.kind} check {line(check.summary, 60)}".strip()


def changes(entry: "Entry") -> str:
    """Checks come first, as an editor shows only the start."""
    return "; ".join(
        phrase
        for name, (old, new) in sorted(entry.changes.items(), key=lambda change: change[0] != "checks")
        if name not in _QUIET_FIELDS
        for phrase in _changed(name.replace("_", " "), old, new)
    )


def _changed(name: str, old: object, new: object) -> Iterator[str]:
    if not (isinstance(old, tuple) and isinstance(new, tuple)):
        yield f"{name}: {_shown(old)} → {_shown(new)}"
    elif name == "checks":
        yield from _changed_checks(old, new)
    elif all(isinstance(item, str) for item in (*old, *new)) and name != "supersedes" and set(old) != set(new):
        yield from (f"added to {name}: {_shown(item)}" for item in new if item not in old)
        yield from (f"removed from {name}: {_shown(item)}" for item in old if item not in new)
    else:
        yield f"changed {name}"


def _changed_checks(old: Sequence[Check], new: Sequence[Check]) -> Iterator[str]:
    gone = [check for check in old if check not in new]
    for check in (check for check in new if check not in old):
        before = next((one for one in gone if _named(one) == _named(check)), None)
        if before is None:
            yield f"{'derived' if check.derived else 'added'} the {_named(check)}"
            continue
        gone.remove(before)
        if before.derived and not check.derived:
            yield f"confirmed the {_named(check)}"
            continue
        names = zip(check.__struct_fields__, check.__struct_encode_fields__, strict=True)
        values = ((label, getattr(before, name), getattr(check, name)) for name, label in names)
        details = (f"{label}: {_shown(was)} → {_shown(now)}" for label, was, now in values if was != now)
        yield f"changed the {_named(check)} ({', '.join(details)})"
    yield from (f"removed the {_named(check)}" for check in gone)


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return line(", ".join(map(str, value)) if isinstance(value, tuple) else str(value or ""), 80) or "none"
