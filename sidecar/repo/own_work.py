"""Telling what was done in this checkout from what a pull, a merge or a switch of branch brought into it."""

import os
import re
from collections.abc import Collection
from itertools import takewhile
from pathlib import Path

from sidecar.disk.files import atomic_file, signature
from sidecar.repo import changes, history, reflog
from sidecar.repo.checkout import Checkout

NO_COMMIT = "0" * 40
"""Git finds no file in it."""
_MOST_MOVES = 500
# How the reflog words a commit that was written here, and one that was copied here once its conflicts were resolved.
_WRITTEN = re.compile(r"commit( \((initial|amend|merge)\))?:")
_RESOLVED = re.compile(r"commit \(cherry-pick\):|(rebase|pull)[^:]*\(continue\):")


def _moves(checkout: Checkout, limit: int) -> list[str]:
    """HEAD's reflog, newest first. Before the first commit there is none."""
    options = (f"--max-count={limit}", "--no-show-signature", "--date=unix", "--format=%H %gd %gs")
    return checkout.text("log", "--walk-reflogs", *options, "HEAD", "--", ok=(0, 128)).split("\n")


def mark(checkout: Checkout) -> str:
    """Stands for this moment in the history of HEAD."""
    return _moves(checkout, 1)[0]


def position_at(checkout: Checkout, time_ns: int) -> tuple[str, str]:
    """HEAD's commit at an earlier time, and the `mark` of then. In a checkout made since, those that it began with."""
    moves = _moves(checkout, _MOST_MOVES)
    log = signature(checkout.git_dir / "logs/HEAD")
    has_moved = not log or log[0] > time_ns  # the log itself counts only whole seconds
    since = time_ns // 10**9 + (not has_moved)
    earlier = (move for move in moves if (when := re.search(r"@\{(\d+)", move)) and int(when[1]) < since)
    move = next(earlier, moves[-1])
    if move.partition("} ")[2].startswith("commit (initial):") and int(re.findall(r"@\{(\d+)", move)[0]) >= since:
        return NO_COMMIT, ""
    return move.partition(" ")[0], move


def visited(checkout: Checkout, moment: str) -> list[tuple[str, str]]:
    """The commits that HEAD has been at since a `mark`, each with how it came there."""
    moves = (move.split(" ", 2) for move in takewhile(moment.__ne__, _moves(checkout, _MOST_MOVES)))
    return [(move[0], move[-1]) for move in moves if move[0]]


def branches_left(checkout: Checkout, moment: str) -> dict[str, str]:
    """The branches that HEAD has been at the tip of since a `mark`, and doesn't contain. Each has its tip."""
    been = dict(visited(checkout, moment))
    options = ("--no-merged=HEAD", "--format=%(refname:short) %(objectname)")
    listed = checkout.text("for-each-ref", *options, "refs/heads", ok=(0, 128, 129))
    return {name: tip for name, _, tip in (line.partition(" ") for line in listed.split("\n")) if tip in been}


def commits_since(checkout: Checkout, moment: str) -> tuple[list[str], list[str]]:
    """The commits that were written here since a `mark`, and those whose conflicts were resolved here."""
    moves = visited(checkout, moment)
    written, resolved = ([commit for commit, how in moves if kind.match(how)] for kind in (_WRITTEN, _RESOLVED))
    return written, resolved


def authored_since(checkout: Checkout, tip: str, time_ns: int, known: Collection[str]) -> list[str]:
    """The commits up to `tip` that were written after a time, and weren't fetched or among some `known` history.

    They needn't be in HEAD's reflog: they may come from a worktree that has since been removed.
    """

    def commits(tips: Collection[str], others: Collection[str], *options: str) -> list[str]:
        asked = "\n".join([*tips, *(f"^{commit}" for commit in (*known, *others)), ""]).encode()
        options = ("--ignore-missing", "--no-show-signature", "--format=%H %at %P", "--stdin", *options)
        listed = checkout.run("log", f"--max-count={_MOST_MOVES}", *options, stdin=asked, ok=(0, 128))
        rows = (line.split() for line in listed.decode().splitlines())
        return [row[0] for row in rows if row[1:] and int(row[1]) >= time_ns // 10**9 and len(row) < 4]

    if not (recent := commits([tip], ())):
        return []
    own = {*commits([tip], ["FETCH_HEAD"], "--not", "--remotes")}
    # A remote's branch also holds what was pushed from here. That was fetched only if it came before the push.
    moves = [move for move in reflog.moves(checkout, "--remotes") if move.seconds >= time_ns // 10**9]
    fetched = {"FETCH_HEAD", *(move.commit for move in moves if not move.is_push)}
    for pushed in {move.commit for move in moves if move.is_push}:
        own.update(commits([pushed], [one for one in fetched if not history.descends(checkout, one, pushed)]))
    return [commit for commit in recent if commit in own]


def rewound_to(checkout: Checkout, branch: str, commit: str) -> str:
    """If neither HEAD nor its branch holds a commit any more, the last of that commit's history which HEAD has."""
    if commit == NO_COMMIT or any(history.descends(checkout, tip, commit) for tip in ("HEAD", f"refs/heads/{branch}")):
        return ""
    if not branch and checkout.text("for-each-ref", "--count=1", f"--contains={commit}", ok=(0, 128, 129)):
        return ""
    return checkout.text("merge-base", "HEAD", commit, ok=(0, 1, 128)) or NO_COMMIT


def paths_of(checkout: Checkout, commit: str) -> list[str]:
    """For a merge, the files that differ from every parent's."""
    return checkout.paths("diff-tree", "-z", "-r", "-c", "--root", "--no-commit-id", "--name-only", commit, "--")


def parents_of(checkout: Checkout, commit: str) -> list[str]:
    return checkout.text("rev-parse", f"{commit}^@").split() or [NO_COMMIT]


def uncommitted(checkout: Checkout, cache: Path | None = None) -> list[str]:
    """Files that differ from HEAD or are untracked. Give a `cache` folder if this is asked again and again."""
    index = cache and _index_copy(checkout, cache)
    options = ("-z", "--porcelain", "--no-renames", "--untracked-files=all", "--ignore-submodules")
    listed = (entry[3:] for entry in checkout.paths("status", *options, index=index))
    return list(dict.fromkeys([*listed, *(one.old for one in changes.overlooked(checkout))]))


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


def branch_tips(checkout: Checkout) -> list[str]:
    return sorted(set(checkout.text("for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes").split()))


def stashes(checkout: Checkout) -> list[str]:
    return checkout.text("rev-list", "--walk-reflogs", "refs/stash", "--", ok=(0, 128)).split()


def being_squashed(checkout: Checkout) -> str:
    """The tip of the branch that `git merge --squash` has brought in, until that is committed."""
    message = checkout.git_dir / "SQUASH_MSG"
    found = re.search(rb"(?m)^commit ([0-9a-f]+)$", message.read_bytes()) if message.is_file() else None
    return found[1].decode() if found else ""


def unmerged_touching(checkout: Checkout, tips: Collection[str], paths: Collection[str]) -> dict[str, str]:
    """The commits that HEAD lacks and that change some files, each with the tip that leads to it. The latest first."""
    if not tips:
        return {}
    asked = os.fsencode("\n".join([*tips, "^HEAD", "--", *(path for path in paths if "\n" not in path), ""]))
    options = ("--ignore-missing", "--no-show-signature", "--source", "--format=%H %S", "--stdin")
    listed = checkout.run("log", *options, stdin=asked).decode().split()
    return dict(zip(listed[::2], listed[1::2], strict=True))


def branched(checkout: Checkout, tip: str) -> tuple[str, list[str]]:
    """Where a branch left HEAD's history, and its commits since."""
    base = checkout.text("merge-base", tip, "HEAD", ok=(0, 1, 128))
    return base, checkout.text("rev-list", tip, f"^{base}", "--").split() if base else []


def paths_between(checkout: Checkout, base: str, tip: str, *, only_removed: bool = False) -> list[str]:
    """The files in which two commits differ. There are none if `tip` doesn't exist."""
    options = ("-z", "-r", "--name-only", *(["--diff-filter=D"] if only_removed else []))
    ends = ("--root", "--no-commit-id", tip) if base == NO_COMMIT else (base, tip)
    return os.fsdecode(checkout.run("diff-tree", *options, *ends, "--", ok=(0, 128))).split("\0")[:-1]
