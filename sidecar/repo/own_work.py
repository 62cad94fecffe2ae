"""Telling what was done in this checkout from what a pull, a merge or a switch of branch brought into it."""

import os
from itertools import takewhile
from pathlib import Path

from sidecar.disk.files import atomic_file, signature
from sidecar.repo.checkout import Checkout

_MOST_MOVES = 500
_AUTHORING = ("commit:", "commit (initial):", "commit (amend):")


def _moves(checkout: Checkout, limit: int) -> list[str]:
    """HEAD's reflog, newest first. Before the first commit there is none."""
    options = (f"--max-count={limit}", "--no-show-signature", "--date=unix", "--format=%H %gd %gs")
    return checkout.text("log", "--walk-reflogs", *options, "HEAD", "--", ok=(0, 128)).split("\n")


def mark(checkout: Checkout) -> str:
    """Stands for this moment in the history of HEAD."""
    return _moves(checkout, 1)[0]


def commits_since(checkout: Checkout, moment: str) -> list[str]:
    """The commits that were written here since a `mark`."""
    moves = (move.split(" ", 2) for move in takewhile(moment.__ne__, _moves(checkout, _MOST_MOVES)))
    return [move[0] for move in moves if move[-1].startswith(_AUTHORING)]


def paths_of(checkout: Checkout, commit: str) -> list[str]:
    return checkout.paths("diff-tree", "-z", "-r", "--root", "--no-commit-id", "--name-only", commit, "--")


def uncommitted(checkout: Checkout, cache: Path | None = None) -> list[str]:
    """Files that differ from HEAD or are untracked. Give a `cache` folder if this is asked again and again."""
    index = cache and _index_copy(checkout, cache)
    options = ("-z", "--porcelain", "--no-renames", "--untracked-files=all", "--ignore-submodules")
    return list(dict.fromkeys(entry[3:] for entry in checkout.paths("status", *options, index=index)))


def _index_copy(checkout: Checkout, cache: Path) -> Path | None:
    """After a clone or a copy, git reads the files themselves until it may refresh its index. Ours it may."""
    index = checkout.git_dir / "index"
    copy = cache / ("index-" + "-".join(map(str, signature(index) or ())))
    try:
        if not copy.exists():
            for outdated in set(cache.glob("index-*")) - {copy}:
                outdated.unlink()
            written = index.stat().st_mtime_ns
            with atomic_file(copy, mode=0o600, durable=False) as file:
                file.write(index.read_bytes())
                file.flush()
                os.utime(file.name, ns=(written, written))  # by its time, git knows which entries to distrust
    except OSError:
        return None
    return copy


def changed_since(checkout: Checkout, commit: str, *, staged: bool = False) -> set[str]:
    in_index = checkout.paths("diff-index", "-z", "--cached", "--name-only", commit, "--")
    return {*in_index, *(() if staged else uncommitted(checkout))}


def parents(checkout: Checkout) -> list[str]:
    """What the working tree is made from: HEAD, and the other side of a merge or a rebase that isn't finished."""
    others = ("MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD")
    return ["HEAD", *(name for name in others if (checkout.git_dir / name).exists())]
