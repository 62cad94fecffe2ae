"""Where git has moved the files that a glob was written for. Git is asked only about a path that is gone."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from sidecar.checks import globs
from sidecar.relevance import commit_history
from sidecar.relevance.git_cache import State
from sidecar.repo import folders
from sidecar.repo.checkout import Checkout
from sidecar.workspace.project import Project

_FIXED_PART = re.compile(r"(!?)/?((?:(?:(?!\$[$A-Z])[^*?{/])+(?:/|$))*)")


def follow(project: Project, patterns: tuple[str, ...]) -> tuple[str, ...]:
    """The patterns, each followed by its new spellings if its file or folder has been renamed."""
    followed = tuple(spelling for pattern in patterns for spelling in (pattern, *moved(project, pattern)))
    return patterns if len(followed) == len(patterns) else followed


def moved(project: Project, pattern: str) -> tuple[str, ...]:
    """A pattern's new spellings, if it has any."""
    if not project.checkout or not (
        _starts_nowhere(project.checkout.root, pattern) or _is_husk(project.checkout, pattern)
    ):
        return ()
    return once_moved(project, pattern)


def once_moved(project: Project, pattern: str) -> tuple[str, ...]:
    """The spellings that a pattern would have, if nothing were left where it starts."""
    checkout = project.checkout
    return _respelled(project, checkout.root, commit_history.of(project).state(), pattern) if checkout else ()


def start_of(pattern: str) -> str:
    """The file or folder that a pattern starts with, if any."""
    return _split(pattern)[1]


def names_matched(project: Project, pattern: str) -> set[str]:
    """Each name that a file has had since the pattern matched it."""
    names = set()
    for old, new in _moves(project, commit_history.of(project).state()).renames:
        if old and (old in names or globs.matches((pattern,), old)):
            names |= {old, new}
    return names


def former_names(project: Project, pattern: str) -> set[str]:
    """Each name that a file had before the pattern came to match it."""
    names = set()
    for old, new in reversed(_moves(project, commit_history.of(project).state()).renames):
        if old and (new in names or globs.matches((pattern,), new)):
            names.add(old)
    return names


def is_gone(project: Project, pattern: str) -> bool:
    """Whether a pattern certainly matches nothing. It lists no files, so False proves nothing."""
    from_root = "/" in pattern.partition("::")[0].rstrip("/") and "[" not in pattern
    return bool(project.root and from_root and _starts_nowhere(project.root, pattern) and not moved(project, pattern))


def _starts_nowhere(root: Path, pattern: str) -> bool:
    base = _split(pattern)[1]
    return bool(base) and not os.path.lexists(os.path.join(root, base))


def _is_husk(checkout: Checkout, pattern: str) -> bool:
    """Whether a pattern starts with a folder that holds only ignored files, as git leaves one after a rename."""
    base = _split(pattern)[1]
    return bool(base) and os.path.isdir(os.path.join(checkout.root, base)) and not folders.has_files(checkout, base)


def _split(pattern: str) -> tuple[str, str, str]:
    """A pattern's `!`, the file or folder that it starts with, and the rest."""
    found = _FIXED_PART.match(pattern.partition("::")[0])
    assert found
    base = found[2].rstrip("/")
    return found[1], base, pattern[found.start(2) + len(base) :]


@lru_cache(maxsize=8)
def _moves(project: Project, _state: State) -> commit_history.Moves:
    return commit_history.of(project).read().moves


@lru_cache(maxsize=4096)
def _respelled(project: Project, root: Path, state: State, pattern: str) -> tuple[str, ...]:
    sign, base, rest = _split(pattern)
    moves = _moves(project, state)
    origins, newer = _origins(moves.renames, base, pattern.removeprefix("!"))
    origins = {new: old for new, old in origins.items() if os.path.lexists(root / new)}
    _, separator, symbol = pattern.partition("::")
    files = list(origins)
    if folder := _new_folder(root, base, origins, newer):
        whole = rooted(folder) + rest
        strays = (rooted(new) + separator + symbol for new in files if not globs.matches((whole,), new))
        return tuple(sign + glob for glob in (whole, *strays))
    if symbol and (parts := _split_into(moves, base)):
        files = _defining(project, symbol, [*files, *parts]) or files
    return tuple(sign + rooted(new) + separator + symbol for new in files)


def _split_into(moves: commit_history.Moves, path: str) -> list[str]:
    """The files that were added when a path went, by the names that they have now."""
    parts = {part for gone, added in moves.splits if path in gone for part in added}
    for old, new in moves.renames:
        if old in parts:
            parts.add(new)
    return sorted(parts)


def _defining(project: Project, symbol: str, paths: list[str]) -> list[str]:
    """The one of some files that defines a symbol. If several do, none can be told to be its home."""
    from sidecar.relevance.symbol_places import defining

    found = defining(project, symbol, paths)
    return found if len(found) == 1 else []


def _origins(renames: Iterable[tuple[str, str]], base: str, pattern: str) -> tuple[dict[str, str], set[str]]:
    """For each file that left as the pattern was emptied: its name now, and its name then. Also all names given since.

    Each file that the pattern gains starts a new period. Those that left in an earlier one were no part of its end,
    unless they outnumber those of the last.
    """
    left: dict[str, tuple[str, int]] = {}
    arrivals: dict[str, int] = {}
    period = last = 0
    for old, new in renames:
        was_inside, is_inside = (base in path and globs.matches((pattern,), path) for path in (old, new))
        if old in left:
            left[new] = left.pop(old)
        elif was_inside and not is_inside:
            left[new], last = (old, period), period
        elif is_inside and not was_inside:
            period += 1
        if left:
            arrivals[new] = period
    sizes = Counter(when for _, when in left.values())
    periods = {last} | {when for when, size in sizes.items() if size > sizes[last]}
    first = min(periods)
    newer = {name for name, when in arrivals.items() if when >= first}
    return {new: old for new, (old, when) in left.items() if when in periods}, newer


def _new_folder(root: Path, base: str, origins: dict[str, str], newer: set[str]) -> str:
    """The folder's new name, if most of its files went there. To join a folder mostly made of others is no rename."""
    tails = {new: old.removeprefix(base) for new, old in origins.items() if old.startswith(base + "/")}
    votes = Counter(new.removesuffix(tail) for new, tail in tails.items() if new.endswith(tail))
    for folder, _ in votes.most_common(1):
        inside = [new.removeprefix(folder) for new in origins if new.startswith(folder + "/")]
        arrived = {tail.split("/")[1] for tail in inside}
        others = (f"{folder}/{name}" for name in os.listdir(root / folder) if name not in arrived)
        if 2 * len(inside) > len(origins) and len(arrived) >= sum(_holds_older(root, one, newer) for one in others):
            return folder
    return ""


def _holds_older(root: Path, path: str, newer: set[str]) -> bool:
    """Whether a file, or any in a folder, is not among the newer ones."""
    if os.path.islink(root / path) or not os.path.isdir(root / path):
        return path not in newer
    files = (Path(folder, name) for folder, _, names in os.walk(root / path) for name in names)
    return any(file.relative_to(root).as_posix() not in newer for file in files)


def rooted(path: str) -> str:
    """Without a slash, a pattern would match in every folder."""
    return path if "/" in path else "/" + path
