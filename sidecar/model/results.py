"""What reads return. Lines and columns count from 1, and columns count code points."""

from collections.abc import Iterable

from sidecar.model.records import Edge, Node, Severity, Value


class Match(Value, frozen=True):
    """A decision that answers a query, resembles another, or concerns a file."""

    node: Node
    score: float = 0.0
    """From 0 to 1."""
    reason: str = ""
    signal: str = ""
    """The reason in one word, such as anchor, citation, duplicate or contradiction."""
    replaces: tuple[Node, ...] = ()
    passage: str = ""
    line: int = 0
    """The line that it concerns, or 0 for the whole file."""
    weak: bool = False
    workspace: str = ""


class Ranking(Value, frozen=True):
    matches: tuple[Match, ...]
    mode: str = "hybrid"
    """hybrid, or lexical when no model took part."""
    notice: str = ""


class Neighbours(Value, frozen=True):
    """The decisions in force around a new one."""

    similar: tuple[Match, ...] = ()
    """Those that it seems to repeat or contradict."""
    related: tuple[Node, ...] = ()
    """Others on its subject. Whoever records it can tell, better than a small model, whether they agree."""


class Added(Value, frozen=True):
    node: Node | None
    """None when similar decisions held it back."""
    neighbours: Neighbours = Neighbours()
    retry: bool = False


class Finding(Value, frozen=True):
    """A place where code breaks a decision, or where something about a decision is wrong."""

    id: str
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    severity: Severity
    message: str
    rationale: str = ""
    fix: str | None = None
    """Text to put in place of the span."""
    kind: str = ""
    """The kind of check that fired, or of the problem."""
    derived: bool = False
    excuse: str = ""
    """`baselined` or `waived`, for one that fails nothing."""
    reason: str = ""
    """The waiver's."""
    waivable: bool = True
    imported: str = ""
    """For a check of which files may import which, the file that may not be."""

    @property
    def blocks(self) -> bool:
        return self.severity != "info"

    @property
    def what(self) -> str:
        """The start of the message: what is wrong here, without the decision and its reasons."""
        return self.message.partition(f" Decision {self.id}: ")[0]

    @property
    def grounds(self) -> str:
        """The rest of the message: the decision's words and its reasons."""
        return self.message.partition(f" Decision {self.id}: ")[2]


class Problem(Value, frozen=True):
    """A decision file that can't be used as it stands."""

    path: str
    message: str
    line: int = 1


class Lease(Value, frozen=True):
    """A team server's short lock on a branch."""

    branch: str
    holder: str
    seconds_left: int


def distinct(matches: Iterable[Match]) -> list[Match]:
    first: dict[str, Match] = {}
    for match in matches:
        first.setdefault(match.node.change_id, match)
    return list(first.values())


class Arrow(Value, frozen=True):
    """An edge with the nodes at its ends."""

    edge: Edge
    source: Node
    target: Node
    workspace: str = ""
