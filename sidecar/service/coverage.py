"""Which decisions are enforced, and trying checks before they are saved."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest

from msgspec.structs import replace

from sidecar.checks.coverage import folders
from sidecar.checks.reading import Tree
from sidecar.checks.rule import WHOLE_FILE
from sidecar.model.errors import InvalidError, RefusedError
from sidecar.model.query import BINDING
from sidecar.model.records import Check, Node, Value
from sidecar.model.results import Finding
from sidecar.relevance.rules import Rules
from sidecar.relevance.tallies import Tally, tally
from sidecar.service.rule_files import RuleFile, accounted_for
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

SAMPLES = 8
_MOST_FINDINGS = 5_000
"""Samples are drawn from this many."""


class Coverage(Value, frozen=True):
    decisions: list[Node]
    """All that bind here."""
    checked: int
    guidance: int
    open: int
    rule_files: list[RuleFile]

    @property
    def outdated(self) -> list[Node]:
        return [node for node in self.decisions if node.outdated]

    @property
    def unread(self) -> list[RuleFile]:
        return [file for file in self.rule_files if not file.is_done]

    @property
    def to_do(self) -> list[Node]:
        """The project's own decisions that are open or outdated."""
        return [node for node in self.decisions if (node.enforcement == "open" or node.outdated) and not node.is_global]


class Sample(Value, frozen=True):
    finding: Finding
    text: str
    """Its lines as one or, where the fault is the whole file's, what is wrong."""


class Trial(Value, frozen=True):
    tally: Tally
    samples: list[Sample]
    """From as many folders and files as there is room for."""
    fires_in: dict[str, int]
    """Numbers of findings, by folder."""
    in_files: int


class Refusal(Value, frozen=True):
    check: Check
    reason: str


def coverage(project: Project) -> Coverage:
    return of_snapshot(project.snapshot())


def of_snapshot(snapshot: Snapshot) -> Coverage:
    nodes = [node for node in snapshot.each(BINDING) if not node.elsewhere]
    counts = Counter(node.enforcement for node in nodes)
    return Coverage(nodes, counts["checked"], counts["guidance"], counts["open"], accounted_for(snapshot, nodes))


def try_checks(
    project: Project,
    checks: Sequence[Check],
    reference: str = "",
    samples: int = SAMPLES,
    unsaved: Mapping[str, str] | None = None,
) -> list[Trial | Refusal]:
    """What each check would find today, as a check of some decision or of none. Nothing is written.

    With no checks, those of the decision are tried. One that is wrong spoils no other, but it is an error if all are.
    `unsaved` holds an editor's texts, by path, to be read in place of the files.
    """
    if not project.root:
        raise RefusedError("Checks are tried on a project's files, and this workspace has none here.")
    snapshot = project.snapshot()
    node = snapshot.get(reference) if reference else Node(change_id="trial", id="trial", title="A trial")
    if not (given := [_vetted(project, check, node) for check in checks or node.checks]):
        raise InvalidError("Give the checks to try, or the id of a decision that has some.")
    if not (sound := tuple(dict.fromkeys(one for one in given if isinstance(one, Check)))):
        raise InvalidError(" ".join(one.reason for one in given[:10] if isinstance(one, Refusal)))
    tree = Rules(snapshot, []).tree_with(unsaved) if unsaved else Rules(snapshot, []).tree()
    tallies = tally(snapshot, [replace(node, checks=sound, status="active")], samples=_MOST_FINDINGS, tree=tree)
    trials = {one.check: _trial(one, tree, samples) for one in tallies}
    return [trials[one] if isinstance(one, Check) else one for one in given]


def _vetted(project: Project, check: Check, node: Node) -> Check | Refusal:
    from sidecar.service.drafts import vetted

    try:
        return vetted(project, [check], node.files)[0]
    except InvalidError as error:
        return Refusal(check, str(error))


def _trial(one: Tally, tree: Tree, samples: int) -> Trial:
    shown = sorted(_spread(one.findings)[:samples], key=lambda found: (found.path, found.line))
    paths = [found.path for found in one.findings]
    taken = [Sample(found, _text(found, tree)) for found in shown]
    return Trial(replace(one, findings=tuple(shown)), taken, folders(paths), len(set(paths)))


def _text(found: Finding, tree: Tree) -> str:
    if found.kind in WHOLE_FILE:
        return found.what
    lines = (tree.text(found.path) or "").split("\n", found.end_line)[found.line - 1 : found.end_line]
    return " ".join(line.strip() for line in lines).strip()


def _spread(findings: Sequence[Finding], depth: int = 0) -> list[Finding]:
    """Findings taken from each folder and file in turn. A false one tends to be unlike the first few."""
    groups = defaultdict(list)
    for found in findings:
        groups["".join(found.path.split("/")[depth : depth + 1])].append(found)
    turns = [_spread(group, depth + 1) if name else group for name, group in groups.items()]
    return [found for found in chain.from_iterable(zip_longest(*turns)) if found]
