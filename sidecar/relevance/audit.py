"""What an agent has broken since a checkpoint, by whatever means. Nothing is written to the repository."""

import os
from collections.abc import Collection, Hashable, Mapping
from pathlib import Path

from msgspec import field
from msgspec.structs import replace

from sidecar.checks import reading
from sidecar.checks.manifests import manifest_of
from sidecar.checks.rule import WHOLE_FILE
from sidecar.checks.source import source_of
from sidecar.disk.files import signature
from sidecar.model.records import Value
from sidecar.model.results import Finding
from sidecar.model.weakening import Weakening
from sidecar.relevance import anchors, checkpoints, lint, weakening
from sidecar.relevance.checkpoints import Checkpoint
from sidecar.relevance.diff import Diff
from sidecar.relevance.provenance import Provenance, Texts, Things, committed, text_of
from sidecar.relevance.rules import Rules
from sidecar.relevance.weakening import turns
from sidecar.repo import neighbours, own_work
from sidecar.repo.checkout import Checkout
from sidecar.workspace.snapshot import Snapshot

_INSTALLED = frozenset(("node_modules", "site-packages", "vendor"))


class Audit(Value, frozen=True):
    paths: tuple[str, ...]
    findings: tuple[Finding, ...]
    on_branches: dict[str, tuple[Finding, ...]] = field(default_factory=dict)
    """Findings in what was committed on branches that are no longer checked out."""
    dependencies: tuple[str, ...] = ()
    """Packages that were added to a manifest."""
    unchecked: tuple[str, ...] = ()
    """Changed files that checks cover, but that were too large to keep or to read."""
    nearby: tuple[Path, ...] = ()
    """Other checkouts that the same work may have reached."""
    weakened: tuple[Weakening, ...] = ()

    @property
    def blocking(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.blocks]


def since(snapshot: Snapshot, checkpoint: Checkpoint, denied: Mapping[str, str] = {}) -> Audit:
    """`denied` holds, by path, the texts that the agent has been refused since."""
    checkout = snapshot.project.checkout
    assert checkout
    provenance, book, tree = Provenance(checkout, checkpoint), Rules(snapshot).book(), reading.Tree(checkout.root)
    uncommitted = own_work.uncommitted(checkout, snapshot.project.cache)
    in_commits = {path for paths in provenance.commits.values() for path in paths}
    too_large = {os.fsdecode(path): found for path, found in checkpoint.too_large.items()}
    as_they_were = {path for path, found in too_large.items() if signature(checkout.root / path) == found}
    touched = {*uncommitted, *in_commits} - as_they_were

    needs_all = lint.judges_whole_changes(snapshot)
    watched = {path for path in touched if needs_all or book.covers(path) or manifest_of(path)} - too_large.keys()
    now = {path: text_of(checkpoints.read(tree, path)) for path in {*watched, *map(os.fsdecode, checkpoint.kept)}}
    then = texts_at(checkout, checkpoint, now)
    paths = sorted(path for path in touched if path not in now or now[path] != then[path])

    on_branches = {}
    for branch, tip in own_work.branches_left(checkout, checkpoint.mark).items() if in_commits else ():
        there = committed(checkout, tip, watched & in_commits)
        on_branches[branch] = _own_violations(snapshot, provenance, then, there, in_working_tree=False)
    manifests = {path: text for path, text in now.items() if manifest_of(path) and _is_chosen(path, text)}
    added = _new_dependencies({path: then[path] for path in manifests}, manifests)
    unread = (path for path in paths if path in too_large or reading.is_too_large(now.get(path) or ""))
    # A file that was dirty and is now clean, or ignored, is in no list of git's.
    compared = {*paths, *(path for path in now if now[path] != then[path])}
    # One that `git rm --cached` has taken out of git is as it was on the disk.
    compared = (compared | touched - {*map(os.fsdecode, checkpoint.kept)}) - too_large.keys()
    earlier = texts_at(checkout, checkpoint, compared) if checkpoint.enforced else None
    return Audit(
        tuple(paths),
        _own_violations(snapshot, provenance, then, now),
        on_branches,
        tuple(sorted({str(name) for _, name in provenance.own(_new_dependencies, added, manifests)})),
        tuple(filter(book.covers, unread)),
        tuple(neighbours.near(checkout, checkpoint.time_ns, uncommitted)),
        () if earlier is None else tuple(turns.since(snapshot, checkpoint, provenance, earlier, touched, denied)),
    )


def against(snapshot: Snapshot, revision: str, *, staged: bool = False) -> Audit:
    """All that differs from a commit, by default HEAD, whoever wrote it."""
    rules, diff = Rules(snapshot), Diff(snapshot.project, revision, staged=staged)
    findings = lint.report(rules, rules.tree(), diff=diff).findings
    return Audit(tuple(diff.paths), findings, weakened=tuple(weakening.in_diff(snapshot, diff)))


def orphaned(snapshot: Snapshot, paths: Collection[str]) -> list[str]:
    """A sentence for each anchor to these changed files that no longer finds its code, as after a refactoring."""
    at_risk: dict[str, set[str]] = {}
    for path in paths:
        for hit in anchors.hits(snapshot, path):
            patterns = at_risk.setdefault(hit.node.change_id, set())
            patterns.update(anchor.pattern for anchor in hit.anchors if anchor.origin != "graph")
    return [
        sentence
        for key, node in snapshot.by_keys(at_risk).items()
        if node.in_force
        for sentence in anchors.unmatched(snapshot.project, replace(node, files=tuple(sorted(at_risk[key]))))
    ]


def texts_at(checkout: Checkout, checkpoint: Checkpoint, paths: Collection[str]) -> Texts:
    kept = {path: text_of(checkpoint.kept[name]) for path in paths if (name := os.fsencode(path)) in checkpoint.kept}
    return committed(checkout, checkpoint.head, set(paths) - kept.keys()) | kept


def _own_violations(
    snapshot: Snapshot, provenance: Provenance, then: Texts, now: Texts, *, in_working_tree: bool = True
) -> tuple[Finding, ...]:
    """A violation must be new since the checkpoint, and also written here."""
    judges_whole = in_working_tree and lint.judges_whole_changes(snapshot)  # those checks read the disk too

    def brought_in(before: Texts, after: Texts) -> list[Finding]:
        edits = ((path, before[path], path, text) for path, text in sorted(after.items()) if text != before[path])
        found = lint.introduced_across(snapshot, edits)
        return found + (lint.across_files(snapshot, before, after) if judges_whole else [])

    def measure(before: Texts, after: Texts) -> Things:
        return {_identity(finding, after) for finding in brought_in(before, after)}

    new = {finding: _identity(finding, now) for finding in brought_in(then, now)}
    own = provenance.own(measure, set(new.values()), now, in_working_tree=in_working_tree)
    return tuple(finding for finding, identity in new.items() if identity in own)


def _identity(finding: Finding, texts: Texts) -> tuple[str, Hashable]:
    """The same for a violation wherever later edits move its line."""
    if finding.kind in WHOLE_FILE:
        return finding.path, (finding.id, finding.path, finding.kind)
    lines = source_of(finding.path, texts.get(finding.path) or "").lines
    return finding.path, (finding.id, finding.kind, "".join(lines[finding.line - 1 : finding.line]).strip())


def _is_chosen(path: str, text: str | None) -> bool:
    """An installed package's manifest, or a list that pip-compile has resolved, holds nobody's choice here."""
    return _INSTALLED.isdisjoint(path.split("/")) and not (path.endswith(".txt") and "  # via" in (text or ""))


def _new_dependencies(before: Texts, after: Texts) -> Things:
    """One that only moved from one manifest to another is not new."""

    def listed(texts: Texts) -> Things:
        readers = ((path, text, manifest_of(path)) for path, text in texts.items())
        return {(path, name) for path, text, reader in readers if reader and text for name, _, _ in reader[1](text)}

    def folded(name: Hashable) -> str:
        return str(name).lower().replace("_", "-")

    known = {folded(name) for _, name in listed(before)}
    return {(path, name) for path, name in listed(after) if folded(name) not in known}
