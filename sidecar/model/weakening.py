"""A way in which a change leaves less enforced, and what is done about an agent's."""

from typing import Literal, TypeAlias

from sidecar.model.records import Value
from sidecar.model.results import Finding

How: TypeAlias = Literal["waived", "baselined", "removed", "retired", "demoted", "narrowed", "moved", "hidden"]


class Weakening(Value, frozen=True):
    id: str
    how: How
    path: str
    """The file that does it. Empty for a decision that has none."""
    message: str
    line: int = 1
    title: str = ""
    rationale: str = ""
    before: str = ""
    after: str = ""
    """What was enforced and what is now, where a check or a status has changed."""
    lets_pass: tuple[Finding, ...] = ()
    """The violations that pass only because of it."""
