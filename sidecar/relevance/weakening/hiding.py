"""Code that stays among a check's files, but in a form that the check doesn't read."""

import os
import posixpath
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from sidecar.checks import globs, reading
from sidecar.checks.languages import is_code
from sidecar.checks.manifests import manifest_of
from sidecar.checks.rule import OWN_FOLDER, Rule, Violation
from sidecar.checks.source import Source
from sidecar.disk.files import inside
from sidecar.model.errors import RefusedError
from sidecar.model.limits import CHECKED_FILE_BYTES, MB
from sidecar.model.weakening import Weakening
from sidecar.relevance.weakening.edits import Edits, lines_of
from sidecar.relevance.weakening.escapes import had_it_stayed
from sidecar.relevance.weakening.sides import Change, for_each_decision, guards, weakening
from sidecar.repo.checkout import Checkout

_MOST_FILES = 2000
_TOOLS = ("{.?*,node_modules,*venv,__pycache__}/",)


def found(change: Change, edits: Edits) -> Iterator[Weakening]:
    book, tree = change.before.book, change.after.tree
    for old, new in change.paths:
        if new and book.covers(new):
            yield from _unreadable(change, new)
        elif not new and tree.is_file(old):
            yield from _passed_over(change, old, [old])
    if checkout := change.after.snapshot.project.checkout:
        for entry, paths in _newly_ignored(change, edits, checkout):
            yield from _passed_over(change, entry, paths)
        for entry in change.unseen.untracked:
            if not tree.is_folder(entry + OWN_FOLDER.rstrip("/")):  # a project of its own
                yield from _passed_over(change, entry, _written_by_hand(change, edits, checkout.root, entry))
        for path in sorted({*change.unseen.links, *change.unseen.new}):
            yield from _linked(change, edits, checkout.root, path)


def _unreadable(change: Change, path: str) -> Iterator[Weakening]:
    """Checks skip a file that is too large, or that has a NUL near its start."""
    book, tree = change.before.book, change.after.tree
    text = tree.text(path) if is_code(path) else ""
    if text and reading.is_binary(text):
        passing = book.violations(Source(path, reading.text_without_nuls(tree.read(path) or b"")), tree)
        message = f"{path} is not UTF-8 text, so {{}} no longer checks it."
        yield from for_each_decision(change.still_pass(passing), "hidden", path, message)
    elif (
        text is None and tree.is_file(path) and (change.before.tree.text(path) or not change.before.tree.is_file(path))
    ):
        yield from _beyond(book.covering(path), path, f"is over {CHECKED_FILE_BYTES // MB} MB")


def _beyond(rules: Iterator[Rule], path: str, why: str) -> Iterator[Weakening]:
    """Where there is no telling whether anything breaks the rules."""
    for node in {rule.node.key: rule.node for rule in rules if rule.check.kind != "path"}.values():
        yield weakening(node, "hidden", path, f"{path} {why}, so {node.id} can't check it.")


def _passed_over(change: Change, entry: str, paths: list[str]) -> Iterator[Weakening]:
    """Only source code counts. To keep a `.env` or a log out of git is the right thing to do."""
    book, after = change.before.book, change.after
    sources = filter(None, map(after.source, filter(book.covers, filter(is_code, paths))))
    passing = [
        one for source in sources for one in book.violations(source, after.tree) if one.rule.check.kind != "path"
    ]
    is_repository = os.path.lexists(f"{after.tree.root}/{entry}/.git")
    shown = paths[0] if len(paths) == 1 and not is_repository else entry.rstrip("/")
    why = f"{shown} is a repository of its own" if is_repository else f"git now ignores {shown}"
    yield from for_each_decision(passing, "hidden", shown, f"{why}, so {{}} no longer checks it.")


def _newly_ignored(change: Change, edits: Edits, checkout: Checkout) -> Iterator[tuple[str, list[str]]]:
    """Files that git never had, and that a new line of a `.gitignore` hides. That need not be saved yet."""
    for edit in (one for one in edits.all if posixpath.basename(one.new) == ".gitignore"):
        top = edit.new.removesuffix(".gitignore")
        added = (line for line in edit.gained if not line.startswith(("#", "!")))
        if not (patterns := (*added, *(line[1:] for line in edit.lost if line.startswith("!")))):
            continue
        listing = ("ls-files", "-z", "--others", "--exclude-standard", "--directory", "--", top or ".")
        for entry in sorted({*checkout.paths(*listing), *checkout.paths(listing[0], "--ignored", *listing[1:])}):
            paths = _written_by_hand(change, edits, checkout.root, entry)
            yield entry, [path for path in paths if globs.matches(patterns, path.removeprefix(top))]


def _written_by_hand(change: Change, edits: Edits, root: Path, entry: str) -> list[str]:
    """An entry's files, less what tools seem to have put there. Those that the change starts to import always count."""

    def is_top(folder: str) -> bool:
        return not folder or any(map(manifest_of, change.after.tree.entries(folder)))

    def is_output(path: str) -> bool:
        """Tools make their folders beside a project's manifest, not among its sources."""
        made = (path[: slash.start()] for slash in re.finditer("/", path) if slash.end() >= len(entry))
        return globs.matches(_TOOLS, path) or any(is_top(posixpath.dirname(folder)) for folder in made)

    if not entry.endswith("/"):
        return [entry] if not is_output(entry) or edits.importers(entry) else []
    paths = () if is_output(entry + "_") else islice(reading.walk(root, entry), _MOST_FILES)
    return sorted({*(path for path in paths if not is_output(path)), *edits.newly_imported(entry)})


def _linked(change: Change, edits: Edits, root: Path, path: str) -> Iterator[Weakening]:
    """A link brings a file among a check's files under another name. An old link counts once that file changes."""
    is_link, is_new = path in change.unseen.links, path in change.unseen.new
    if not is_link or _target(root, path) is None:
        why = "is a link that leaves the repository" if is_link else "is a submodule"
        yield from _beyond(_aimed_at(change, path), path, why) if is_new else ()
        yield from _passed_over(change, path, edits.newly_imported(path + "/")) if is_new else ()
        return
    passing: list[Violation] = []
    written = {one.new: one for one in edits.all if one.new}
    behind = list(_behind(change, root, path, path, None if is_new else list(written), set()))
    code = [(seen, real) for seen, real in behind if is_new and is_code(seen) and change.after.tree.is_file(real)]
    rules = change.before.book.rules
    guarding = (rule for rule in rules if any(guards(rule, real) and not guards(rule, seen) for seen, real in code))
    yield from _beyond(guarding, path, "is a link, through which imports aren't followed")
    for seen, real in behind:
        if change.before.book.covers(seen):
            passing += had_it_stayed(change, seen, real, () if is_new else lines_of(written[real].was.text))
    yield from for_each_decision(passing, "hidden", path, f"{path} is a link to code that {{}} doesn't cover.")


def _target(root: Path, link: str) -> str | None:
    try:
        return inside(root, link).relative_to(root).as_posix()
    except RefusedError:
        return None


def _behind(
    change: Change, root: Path, name: str, link: str, among: list[str] | None, followed: set[str]
) -> Iterator[tuple[str, str]]:
    """The files that a link leads to, or those `among` some, each by its name through the link and by its own."""
    followed.add(link)
    if (target := _target(root, link)) is None:
        return
    folder = "" if target == "." else f"{target}/"
    if among is None or target in among:
        yield name, target
    paths = islice(reading.walk(root, target), _MOST_FILES) if among is None else among
    yield from ((f"{name}/{path.removeprefix(folder)}", path) for path in paths if path.startswith(folder))
    for inner in change.unseen.links:
        if inner.startswith(folder) and inner not in followed:
            yield from _behind(change, root, f"{name}/{inner.removeprefix(folder)}", inner, among, followed)


def _aimed_at(change: Change, path: str) -> Iterator[Rule]:
    """The rules that lose files to a place, or that name the folder it is in. One for all files expects none there."""
    book = change.before.book
    for old, new in change.paths:
        if not new and f"{old}/".startswith(f"{path}/"):
            yield from book.covering(old)
    if is_code(path):
        yield from book.covering(path)
    for ending in {posixpath.splitext(one)[1] for one in change.after.tree.paths() if is_code(one)}:
        yield from (rule for rule in book.covering(f"{path}/_{ending}") if not rule.covers(f"_/_{ending}"))
