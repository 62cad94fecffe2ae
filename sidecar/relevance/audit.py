"""What an agent has broken since a checkpoint, by whatever means. Nothing is written to the repository."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from sidecar.checks import reading
from sidecar.checks.source import source_of
from sidecar.disk.files import load_cached, save_cached
from sidecar.model.limits import CHECKED_FILE_BYTES, MB
from sidecar.model.records import Node, Value
from sidecar.model.results import Finding
from sidecar.relevance import anchors, lint, surfaces
from sidecar.relevance.rules import Rules
from sidecar.repo import changes, history, own_work
from sidecar.repo.checkout import Checkout
from sidecar.workspace.snapshot import Snapshot

CHECKPOINT_BYTES = 20 * MB
_NO_COMMIT = "0" * 40
"""Git finds no file in it."""

Texts = dict[str, str | None]
"""By path. None where there is no file."""


class Checkpoint(Value, frozen=True):
    """A commit and the files that differed from it. Paths are bytes, since they need not be text."""

    head: str
    mark: str
    kept: dict[bytes, bytes | None]
    too_large: list[bytes]
    """Nobody is blamed for what is in these."""
    enforced: dict[str, Node]
    """The decisions that denied edits, by change_id, with only their handles, files and checks."""


class Audit(Value, frozen=True):
    paths: tuple[str, ...]
    findings: tuple[Finding, ...]

    @property
    def blocking(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.blocks]


def take_checkpoint(snapshot: Snapshot, file: Path) -> None:
    if not (checkout := snapshot.project.checkout):
        return
    tree, room = reading.Tree(checkout.root), CHECKPOINT_BYTES
    kept, too_large = {}, []
    for path in own_work.uncommitted(checkout, snapshot.project.cache):
        data = _read(tree, path) if room > 0 else None
        if room > 0 and len(data or b"") <= CHECKED_FILE_BYTES:
            kept[os.fsencode(path)] = data
            room -= len(data or b"")
        else:
            too_large.append(os.fsencode(path))
    head = history.head(checkout) or _NO_COMMIT
    save_cached(file, Checkpoint(head, own_work.mark(checkout), kept, too_large, _enforced(snapshot)))


def loosened(snapshot: Snapshot, file: Path) -> list[str]:
    """The decisions that may deny less than at a checkpoint. An agent may retire or narrow one to get past it."""
    checkpoint, now = load_cached(file, Checkpoint), _enforced(snapshot)
    return [
        old.id
        for key, old in (checkpoint.enforced.items() if checkpoint else ())
        if key not in now or now[key].files != old.files or not set(old.checks) <= set(now[key].checks)
    ]


def _enforced(snapshot: Snapshot) -> dict[str, Node]:
    return {
        node.change_id: Node(change_id="", title="", id=node.id, files=node.files, checks=node.checks)
        for node in surfaces.denying(snapshot)
    }


def since(snapshot: Snapshot, file: Path) -> Audit | None:
    """None where there is no checkpoint to compare with."""
    checkout, checkpoint = snapshot.project.checkout, load_cached(file, Checkpoint)
    if not checkout or not checkpoint:
        return None
    commits = {
        commit: own_work.paths_of(checkout, commit) for commit in own_work.commits_since(checkout, checkpoint.mark)
    }
    touched = set(own_work.uncommitted(checkout, snapshot.project.cache)).union(*commits.values())
    touched -= set(map(os.fsdecode, checkpoint.too_large))
    kept = {os.fsdecode(path): _text(data) for path, data in checkpoint.kept.items()}
    book, tree = Rules(snapshot).book(), reading.Tree(checkout.root)
    now = {path: _text(_read(tree, path)) for path in {*filter(book.covers, touched), *kept}}
    then = _committed(checkout, checkpoint.head, now.keys() - kept.keys()) | kept

    # A violation must be new since the checkpoint, and also written here: a pull brings new ones too.
    new = _brought_in(snapshot, then, now)
    own = _written_here(snapshot, checkout, commits, now) if new else set()
    paths = sorted(path for path in touched if path not in now or now[path] != then[path])
    return Audit(tuple(paths), tuple(finding for finding in new if _identity(finding, now) in own))


def against(snapshot: Snapshot, revision: str, *, staged: bool = False) -> Audit:
    """All that differs from a commit, by default HEAD, whoever wrote it."""
    findings = lint.lint(snapshot, diff=revision or ("" if staged else "HEAD"), staged=staged).findings
    assert snapshot.project.checkout
    base = changes.fork_point(snapshot.project.checkout, revision or "HEAD")[0]
    return Audit(tuple(own_work.changed_since(snapshot.project.checkout, base, staged=staged)), findings)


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


def _written_here(snapshot: Snapshot, checkout: Checkout, commits: dict[str, list[str]], now: Texts) -> set[object]:
    def step(parent: str, after: Texts) -> set[object]:
        return {_identity(one, after) for one in _brought_in(snapshot, _committed(checkout, parent, after), after)}

    own = set.intersection(*(step(parent, now) for parent in own_work.parents(checkout)))
    for commit, paths in commits.items():
        own |= step(f"{commit}^", _committed(checkout, commit, now.keys() & paths))
    return own


def _brought_in(snapshot: Snapshot, before: Texts, after: Texts) -> list[Finding]:
    edits = ((path, before[path], path, text) for path, text in sorted(after.items()) if text != before[path])
    return lint.introduced_across(snapshot, edits)


def _identity(finding: Finding, texts: Texts) -> object:
    """The same for a violation wherever later edits move its line."""
    if finding.kind in ("require", "frozen"):
        return finding.id, finding.path, finding.kind
    lines = source_of(finding.path, texts.get(finding.path) or "").lines
    return finding.id, finding.kind, "".join(lines[finding.line - 1 : finding.line]).strip()


def _committed(checkout: Checkout, revision: str, paths: Collection[str]) -> Texts:
    contents = changes.blobs(checkout, (f"{revision}:{path}" for path in paths))
    return dict(zip(paths, map(_text, contents), strict=True))


def _read(tree: reading.Tree, path: str) -> bytes | None:
    with suppress(OSError):
        return tree.read(path)
    return None


def _text(data: bytes | None) -> str | None:
    return None if data is None else reading.text_of(data)
