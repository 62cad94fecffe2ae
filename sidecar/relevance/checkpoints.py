"""How a checkout stood when an agent began, so that its work can be told from what was there."""

import os
import time
from pathlib import Path

from msgspec.structs import replace

from sidecar.checks import reading
from sidecar.disk.files import Signature, load_cached, save_cached, signature
from sidecar.model.limits import CHECKED_FILE_BYTES, MB
from sidecar.model.records import Node, Value
from sidecar.relevance import surfaces
from sidecar.repo import history, own_work
from sidecar.workspace.snapshot import Snapshot

KEPT_BYTES = 20 * MB


class Checkpoint(Value, frozen=True):
    """A commit and the files that differed from it. Paths are bytes, since they need not be text."""

    root: bytes
    time_ns: int
    head: str
    mark: str
    kept: dict[bytes, bytes | None]
    too_large: dict[bytes, Signature]
    """Files that there was no room for."""
    branches: list[str]
    stashes: list[str]
    """The commits of other work that the agent might bring in."""
    enforced: dict[str, Node]
    """The decisions that denied edits, by change_id, without their long texts."""
    branch: str = ""

    @property
    def folder(self) -> Path:
        return Path(os.fsdecode(self.root))

    def save(self, file: Path) -> None:
        save_cached(file, self)


def load(file: Path) -> Checkpoint | None:
    return load_cached(file, Checkpoint)


def take(snapshot: Snapshot, as_of_ns: int | None = None) -> Checkpoint | None:
    """None outside git.

    `as_of_ns` is for a checkout that the agent has entered since it began. Git and the files' times say how it stood.
    """
    if not (checkout := snapshot.project.checkout):
        return None
    now = time.time_ns()
    paths = own_work.uncommitted(checkout, snapshot.project.cache)
    if as_of_ns:
        paths = [path for path in paths if _changed_ns(checkout.root / path) <= as_of_ns]
        head, mark = own_work.position_at(checkout, as_of_ns)
    else:
        head, mark = history.head(checkout), own_work.mark(checkout)
    signatures = {path: signature(checkout.root / path) for path in paths}
    sizes = {path: found[2] if found else 0 for path, found in signatures.items()}
    tree, room = reading.Tree(checkout.root), KEPT_BYTES
    kept, too_large = {}, {}
    for path in sorted(paths, key=sizes.__getitem__):  # source files are small, so images don't crowd them out
        if sizes[path] <= min(room, CHECKED_FILE_BYTES):
            kept[os.fsencode(path)] = read(tree, path)
            room -= sizes[path]
        else:
            too_large[os.fsencode(path)] = signatures[path]
    return Checkpoint(
        os.fsencode(checkout.root),
        as_of_ns or now,
        head or own_work.NO_COMMIT,
        mark,
        kept,
        too_large,
        own_work.branch_tips(checkout),
        own_work.stashes(checkout),
        _enforced(snapshot),
        checkout.branch(),
    )


def _changed_ns(path: Path) -> int:
    """When a file last changed. For a deleted one, its folder tells."""
    found = next(filter(None, map(signature, (path, *path.parents))))
    return max(found[:2])


def read(tree: reading.Tree, path: str) -> bytes | None:
    try:
        return tree.read(path)
    except OSError:
        return None


def _enforced(snapshot: Snapshot) -> dict[str, Node]:
    return {node.change_id: replace(node, sections=()) for node in surfaces.denying(snapshot)}
