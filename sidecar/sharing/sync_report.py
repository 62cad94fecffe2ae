"""What a sync did, or would do."""

from dataclasses import dataclass, field

from sidecar.model.records import Node
from sidecar.model.results import Problem
from sidecar.model.wording import shorten
from sidecar.present import decision_json, shapes

_MOST_NAMED = 5


@dataclass
class Report:
    is_preview: bool = False
    shared: list[Node] = field(default_factory=list)
    received: int = 0
    """Records that the table took from the files."""
    elsewhere: int = 0
    """Records left unshared because they were made on another branch."""
    written: list[str] = field(default_factory=list)
    repaired: list[str] = field(default_factory=list)
    overruled: dict[str, list[str]] = field(default_factory=dict)
    """By id, the fields in which an edit lost to a later one that was made without seeing it."""
    renumbered: list[tuple[str, Node]] = field(default_factory=list)
    references: dict[str, list[str]] = field(default_factory=dict)
    """Waivers and citations as `path:line`, and the new handles that they were given."""
    unclear: list[str] = field(default_factory=list)
    """Those that history can't assign to either decision."""
    problems: list[Problem] = field(default_factory=list)
    notice: str = ""

    @property
    def changes_files(self) -> bool:
        return bool(self.written or self.repaired or self.references)

    @property
    def summary(self) -> str:
        moves = _some(
            [f'{old} to {new.id} ("{shorten(new.title, 60)}")' for old, new in self.renumbered if not new.helper]
        )
        if self.is_preview:
            done = [
                f"{len(self.shared):,} not shared." if self.shared else "",
                f"Conflict markers in {_some(self.repaired)}." if self.repaired else "",
                moves and f"To renumber: {moves}.",
            ]
            advice = "Run `decide sync`, then commit .decisions/."
        else:
            done = [
                f"Shared {len(self.shared):,}." if self.shared else "",
                f"Took in {self.received:,} from .decisions/." if self.received else "",
                f"Repaired the conflict in {_some(self.repaired)}." if self.repaired else "",
                moves and f"Renumbered {moves}.",
                f"Check which decision is meant at {_some(self.unclear)}." if self.unclear else "",
            ]
            advice = "Commit the changes."
        waiting = self.received if self.is_preview else 0
        sentences = [
            *done,
            f"Correct {_some([problem.path for problem in self.problems])}." if self.problems else "",
            advice if self.changes_files else "" if self.problems else "In sync.",
            f"`decide sync` would take in {waiting:,} from .decisions/." if waiting else "",
            f"{self.elsewhere:,} from other branches stay here; --all shares them." if self.elsewhere else "",
            self.notice,
        ]
        return " ".join(filter(None, sentences))

    def reply(self) -> shapes.Json:
        return {
            "summary": self.summary,
            "shared": [
                {**decision_json.pointer(node), "title": shorten(node.title), "status": node.status}
                for node in self.shared
            ],
            "received": self.received,
            "onOtherBranches": self.elsewhere,
            "written": self.written,
            "repaired": self.repaired,
            "overruled": self.overruled,
            "renumbered": [{"from": old, "to": new.id, "title": shorten(new.title)} for old, new in self.renumbered],
            "references": list(self.references),
            "nowCites": self.references,
            "unclear": self.unclear,
            "problems": [{"path": one.path, "line": one.line, "message": one.message} for one in self.problems],
        }


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
