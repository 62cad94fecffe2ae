"""Which decisions govern each folder of a repository."""

from collections import Counter, defaultdict

from sidecar.checks import coverage, globs
from sidecar.checks.rule import OWN_FOLDER
from sidecar.checks.rulebook import Rulebook
from sidecar.model.query import BINDING
from sidecar.model.records import Value
from sidecar.model.wording import storable
from sidecar.relevance import anchors, citations
from sidecar.relevance.rules import Rules
from sidecar.workspace.snapshot import Snapshot


class Folder(Value, frozen=True):
    """The counts are of its own files, without those of the folders in it."""

    path: str
    files: int
    governed: int
    decisions: dict[str, int]
    """By change_id, how many of the files each governs."""


class Folders(Value, frozen=True):
    folders: list[Folder]
    everywhere: list[str]
    """The decisions with a check that names no files. They would otherwise fill the map."""


def of(snapshot: Snapshot) -> Folders:
    """A decision in force governs the files that it is anchored to, that its checks name, or whose comments cite it.

    What is only inferred doesn't count, and files that hold decisions are left out.
    """
    rules = Rules(snapshot)
    tree, book = rules.tree(), rules.book()
    paths = [path for path in tree.paths() if not (path in book.decision_files or path.startswith(OWN_FOLDER))]
    paths = list(filter(tree.is_file, paths))
    binding = {node.change_id: node for node in snapshot.each(BINDING) if not node.elsewhere}
    governing = {path: {node.change_id for node in anchors.anchored(snapshot, path)} for path in paths}

    written = [rule for rule in book.rules if not rule.check.derived and rule.node.change_id in binding]
    scoped = Rulebook([rule for rule in written if rule.files or rule.parts], book.decision_files)
    for rule, covered in zip(scoped.rules, coverage.covered(scoped, tree, paths), strict=True):
        for path in covered:
            if not rule.parts or globs.matches(rule.parts, path):
                governing[path].add(rule.node.change_id)
    for path, cited in citations.in_code(snapshot, binding.values()).items():
        current = (new for one in cited if one.node for new in snapshot.in_place_of(one.node))
        governing.get(path, set()).update(node.change_id for node in current)

    by_folder = defaultdict(list)
    for path, keys in governing.items():
        by_folder[storable(path.rpartition("/")[0])].append(binding.keys() & keys)
    folders = [
        Folder(path, len(files), sum(map(bool, files)), Counter(key for keys in files for key in keys))
        for path, files in by_folder.items()
    ]
    everywhere = (rule.node.change_id for rule in written if not (rule.files or rule.parts))
    return Folders(folders, list(dict.fromkeys(everywhere)))
