"""Files that two people edited at once: git's merge driver, and repairing the markers left without it."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from sidecar.disk.files import load_cached, read_text, save_cached, write_atomic
from sidecar.disk.repo_text import text_at
from sidecar.formats import conflicts, graph_file
from sidecar.formats.assembly import OVERLAYS
from sidecar.formats.config import FOLDER, GRAPH
from sidecar.model.edits import differences
from sidecar.model.errors import DecideError
from sidecar.model.limits import IMPORT_BYTES
from sidecar.model.records import Entity, Node
from sidecar.model.results import Problem
from sidecar.repo import authorship
from sidecar.repo.checkout import Checkout
from sidecar.sharing import merge
from sidecar.sharing.merge import Contest
from sidecar.store.stored import Stored


def merge_graphs(base: Path, ours: Path, theirs: Path) -> None:
    """The result replaces `ours`. It has no trace of an edit that lost, so that is kept for the next sync to report."""
    records, contests = merge.three_way(*(_by_key(read_text(file, IMPORT_BYTES)) for file in (base, ours, theirs)))
    write_atomic(ours, graph_file.write(records).encode())
    if contests and (checkout := Checkout.containing(ours.resolve())):
        save_cached(_unreported(checkout), unreported(checkout) + contests)


def unreported(checkout: Checkout) -> list[Contest]:
    return load_cached(_unreported(checkout), list[Contest]) or []


def forget(checkout: Checkout) -> None:
    """Format 1 also kept a copy of the graph here."""
    for file in (_unreported(checkout), checkout.git_dir / "decide-synced-graph"):
        file.unlink(missing_ok=True)


def _unreported(checkout: Checkout) -> Path:
    return checkout.git_dir / "decide-contests"


def half_deleted(checkout: Checkout) -> list[Problem]:
    """The files that one side of a merge deleted and the other changed. Git leaves no markers in them."""
    stages = defaultdict(set)
    for line in checkout.paths("ls-files", "-z", "--unmerged", "--", FOLDER):
        about, _, path = line.partition("\t")
        stages[path].add(about[-1])
    message = "One side deleted this file and the other changed it. Keep it with `git add`, or drop it with `git rm`."
    return [Problem(path, message) for path, found in stages.items() if found in ({"1", "2"}, {"1", "3"})]


def repaired(checkout: Checkout, stored: Stored, path: str) -> tuple[str, list[Contest]] | None:
    """A file's text with its conflicting edits combined. None if it has none, or if a person must settle them."""
    with suppress(DecideError, OSError):
        if path.startswith(f"{FOLDER}/") and conflicts.first_line(text := text_at(checkout.root, path, IMPORT_BYTES)):
            base, ours, theirs = authorship.before_merge(checkout, path)
            ours, theirs = conflicts.edits(text, base, ours, theirs)
            if path.startswith(f"{OVERLAYS}/"):
                from sidecar.formats import overlay

                return overlay.merged(base, ours, theirs), []
            if path != GRAPH:
                return _repaired_decision(stored, path, base, ours, theirs)
            records, contests = merge.three_way(_by_key(base), _by_key(ours), _by_key(theirs))
            return graph_file.write(records), contests
    return None


def _repaired_decision(
    stored: Stored, path: str, base: str, ours: str, theirs: str
) -> tuple[str, list[Contest]] | None:
    from sidecar.formats import decision_file

    one, other = decision_file.read(path, ours), decision_file.read(path, theirs)
    if one.updated_at == other.updated_at and differences(one, other):  # by hand, so times can't tell which is later
        return None
    start = decision_file.read(path, base) if base else _as_first_written(stored, path, one.key)
    both, contest = merge.combine(start, one, other)
    later = theirs if contest.earlier is one else ours
    return later if both in (one, other) else decision_file.write(both, later), [contest]


def _as_first_written(stored: Stored, path: str, key: str) -> Node | None:
    """Git has no base where two people each gave a file to one decision from the server. Both began with this."""
    from sidecar.formats import decision_file

    past = (revision.record for revision in stored.history(key=key))
    first = next((one for one in past if isinstance(one, Node) and one.updated_at == one.created_at), None)
    return decision_file.read(path, decision_file.write(first, "")) if first else None


def _by_key(text: str) -> dict[str, Entity]:
    return merge.newest(graph_file.read(text))
