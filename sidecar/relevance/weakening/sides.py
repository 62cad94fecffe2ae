"""What is enforced on each side of a change."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from sidecar.checks import globs
from sidecar.checks.baseline import Baseline
from sidecar.checks.boundaries import part_of
from sidecar.checks.reading import Tree
from sidecar.checks.rule import ACROSS_FILES, BOUNDARY_KINDS, Rule, Violation, is_in
from sidecar.checks.rulebook import Rulebook
from sidecar.checks.source import Source, source_of
from sidecar.model.query import Query
from sidecar.model.records import PULLED, READ_FROM_FILE, Check, Node, Revision, Value
from sidecar.model.weakening import How, Weakening
from sidecar.model.wording import storable
from sidecar.relevance import renames, sources, surfaces
from sidecar.relevance.findings import findings
from sidecar.relevance.rules import Rules
from sidecar.repo.branches import USUAL_DEFAULTS
from sidecar.repo.unseen import Unseen
from sidecar.store.stored import Stored
from sidecar.workspace.files.file_records import FileRecords
from sidecar.workspace.lineage import Lineage
from sidecar.workspace.snapshot import Snapshot

_PAGE = 200


class Side:
    """Decisions, by change_id and with the statuses that count, and the files that they judge."""

    def __init__(self, snapshot: Snapshot, nodes: Mapping[str, Node], tree: Tree) -> None:
        self.snapshot, self.nodes, self.tree = snapshot, nodes, tree
        self.binding = [
            replace(node, checks=tuple(check for check in node.checks if check.severity != "info"))
            for node in nodes.values()
            if node.is_decision and node.in_force and surfaces.enforced(node)
        ]
        """With only the checks that can fail."""

    @cached_property
    def baseline(self) -> Baseline:
        return Baseline.of(self.tree)

    @cached_property
    def book(self) -> Rulebook:
        book = Rules(self.snapshot, self.binding, self.baseline).book()
        rules = [self._as_it_stood(self._with_former_files(rule)) for rule in book.rules]
        return book if rules == book.rules else Rulebook(rules, book.decision_files, book.root, book.baseline)

    def lacks(self, glob: str) -> bool:
        """Whether there is nothing where a glob starts."""
        start = renames.start_of(glob)
        return not (glob.startswith("!") or self.tree.is_folder(start) or self.tree.is_file(start))

    def _with_former_files(self, rule: Rule) -> Rule:
        """`files` follows a folder to today's name. On this side, it may have had one from along the way."""
        project, former = self.snapshot.project, []
        for glob in filter(self.lacks, rule.check.files or rule.node.files):
            for today in renames.once_moved(project, glob):
                names = (
                    sorted(filter(self.tree.is_file, renames.former_names(project, today))) if self.lacks(today) else ()
                )
                symbol = "".join(today.partition("::")[1:])
                former += [renames.rooted(one) + symbol for one in names if not sources.exists(project, one)]
        return replace(rule, files=(*former, *rule.files)) if former else rule

    def _as_it_stood(self, rule: Rule) -> Rule:
        """An `except` follows a file to today's name. On this side, the file may have one from along the way."""
        if rule.exclude == rule.check.exclude:
            return rule
        project = self.snapshot.project
        followed = (glob for glob in rule.check.exclude if renames.moved(project, glob))
        names = sorted(name for glob in followed for name in renames.names_matched(project, glob))
        earlier = (name for name in names if self.tree.is_file(name) and not sources.exists(project, name))
        return replace(rule, exclude=(*rule.exclude, *map(renames.rooted, filter(rule.covers, earlier))))

    def source(self, path: str) -> Source | None:
        text = self.tree.text(path) if path else None
        return None if text is None else source_of(path, text)


class Change(Value, frozen=True):
    before: Side
    after: Side
    paths: Sequence[tuple[str, str]]
    """Each file's old and new path."""
    deadline: float = 0
    """Past it, the search for what now passes stops."""
    unseen: Unseen = Unseen()
    denied: Mapping[str, str] = {}
    """By path, the texts that an agent was refused on its way to this change."""
    respelt: Mapping[Check, Check] = {}
    """The old checks whose own globs followed a rename, each with its new spelling."""

    def has_left(self, rule: Rule, source: Source) -> bool:
        """Whether a file is outside the reach of one of the old rules: as it is now, or if it is gone, as it was."""
        check = self.respelt.get(rule.check, rule.check)

        def is_tighter(one: Rule) -> bool:
            from sidecar.checks.strictness import looser_fields

            return not looser_fields(check, one.check)

        def is_alike(one: Rule) -> bool:
            return one.check.kind == rule.check.kind and (
                one.check.summary == rule.check.summary
                or (one.node.key == rule.node.key and one.check not in rule.node.checks and is_tighter(one))
            )

        side = self.after if any(map(is_alike, self.after.book.rules)) else self.before
        if rule.check.kind == "independent" and not part_of(check.match, source.path):
            return True
        return not any(map(is_alike, side.book.covering(source.path, source=source)))

    def still_pass(self, violations: Iterable[Violation]) -> list[Violation]:
        """Those of some violations, by the old rules, on whose lines nothing fails now."""
        failing: dict[str, set[int]] = {}
        found = [one for one in violations if not one.excuse]
        for path in {one.path for one in found}:
            source = self.after.source(path)
            failing[path] = (
                {one.start[0] for one in self.after.book.violations(source, self.after.tree)} if source else set()
            )
        return [one for one in found if one.start[0] not in failing[one.path]]


def targets(check: Check) -> tuple[str, ...]:
    """The globs of the files that a check says may not be imported, or must go with others."""
    if check.kind in ACROSS_FILES:
        return globs.without_captures((check.match,))
    return (check.layers or (check.match,)) if check.kind in BOUNDARY_KINDS else ()


def guards(rule: Rule, path: str) -> bool:
    """Whether a rule says who may import a file."""
    return rule.check.kind in BOUNDARY_KINDS and is_in(targets(rule.check), path)


def weakening(
    node: Node, how: How, path: str, message: str, passing: Iterable[Violation] = (), line: int = 1
) -> Weakening:
    passes = tuple(findings(replace(one, excuse="") for one in passing))
    shown = storable(path)
    return Weakening(
        node.id, how, shown, message, line, node.title, node.rationale or node.description, lets_pass=passes
    )


def for_each_decision(passing: Iterable[Violation], how: How, path: str, message: str) -> Iterator[Weakening]:
    """The last `{}` of the message is for a decision's id."""
    by_decision = defaultdict(list)
    for one in passing:
        by_decision[one.rule.node.key].append(one)
    for some in by_decision.values():
        node, line = some[0].rule.node, some[0].start[0] if some[0].path == path else 1
        yield weakening(node, how, path, node.id.join(message.rsplit("{}", 1)), some, line)


def counted(files: FileRecords, others: Iterable[Node]) -> dict[str, Node]:
    """The decisions of some files and those that have none, with supersession worked out among them."""
    return with_lineage({node.key: replace(node, path="") for node in others} | files.nodes)


def with_lineage(nodes: Mapping[str, Node]) -> dict[str, Node]:
    claims = ((key, old, node.status) for key, node in nodes.items() for old in node.supersedes)
    superseded = Lineage(claims, ()).superseded
    return {key: replace(node, status="superseded") if key in superseded else node for key, node in nodes.items()}


def _tables(snapshot: Snapshot) -> list[Stored]:
    return [table for table in (snapshot.stored, snapshot.global_store) if table]


def unfiled(snapshot: Snapshot) -> list[Node]:
    """The decisions with no file that count here and that have a check or replace another, as they were written."""
    checked = (node.key for node in snapshot.nodes(Query("decision", having="checks")) if surfaces.enforced(node))
    successors = (claim[0] for table in _tables(snapshot) for claim in table.claims())
    shown = snapshot.by_keys({*checked, *successors} - snapshot.filed.keys())
    keys = [key for key, node in shown.items() if not node.elsewhere]
    return [one for table in _tables(snapshot) for one in table.records(keys) if isinstance(one, Node)]


def unfiled_at(snapshot: Snapshot, moment: str) -> list[Node]:
    """No commit holds a decision that has no file, so its history says how it stood. Teammates' edits are left in."""
    checkout = snapshot.project.checkout
    here = ("", checkout.branch() if checkout else "", *USUAL_DEFAULTS)
    now = {node.key: node for node in unfiled(snapshot)}
    for table in _tables(snapshot):
        edits = (one for one in _revisions_after(table, moment) if one.action not in (PULLED, READ_FROM_FILE))
        for key in {one.record.key for one in edits if isinstance(one.record, Node) and one.record.is_decision}:
            then = next((one.record for one in table.history(key=key) if one.at <= moment and not one.lost), None)
            counts = now.pop(key, None)
            if isinstance(then, Node) and (counts or (not then.path and (then.is_global or then.branch in here))):
                now[key] = then
    return [node for node in now.values() if not node.deleted_at]


def _revisions_after(table: Stored, moment: str) -> Iterator[Revision]:
    before = 0
    while page := [one for one in table.history(before=before, limit=_PAGE) if one.at > moment]:
        yield from page
        before = page[-1].seq
