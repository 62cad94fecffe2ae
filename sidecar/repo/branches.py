"""Where a branch stands among the others."""

import os
import re
from contextlib import suppress

from sidecar.disk.files import Signature, signature
from sidecar.model import clock
from sidecar.model.errors import InvalidError
from sidecar.repo import history, reflog
from sidecar.repo.checkout import OFFLINE, Checkout

USUAL_DEFAULTS = ("main", "master")
ALWAYS = "9"
"""Later than any timestamp."""
_PLACES = ("refs/remotes/origin/", "refs/heads/")
_TRUNKS = [
    place + name for names in (("HEAD", *USUAL_DEFAULTS), ("trunk", "develop")) for place in _PLACES for name in names
]
_PATCH = ("--patch", "-U0", "--no-color", "--no-renames", "--no-textconv", "--no-ext-diff", "--full-index")
_MOST_COMMITS = 500
_MOST_PATHS = 20


def state(checkout: Checkout) -> tuple[Signature, ...]:
    """Changes whenever HEAD, a branch or the stash moves, since git then replaces a file. It starts no process."""
    common = checkout.common_dir
    folders = (folder for kind in ("heads", "remotes") for folder, _, _ in os.walk(f"{common}/refs/{kind}"))
    files = f"{common}/packed-refs", f"{common}/logs/refs/stash"
    return *history.head_state(checkout), *map(signature, (*files, *folders))


def stashes(checkout: Checkout) -> list[str]:
    return checkout.text("rev-list", "--walk-reflogs", "refs/stash", "--", ok=(0, 128)).split()


def trunk(checkout: Checkout) -> str:
    """The branch that others are merged into. Empty if there is none."""
    listed = checkout.text("for-each-ref", "--format=%(refname) %(symref)", *_TRUNKS).splitlines()
    targets = {names[0]: names[-1] for names in map(str.split, listed)}
    if usual := next((targets[name] for name in _TRUNKS if name in targets), ""):
        return usual
    return f"refs/heads/{first}" if (first := reflog.first_branch(checkout)) else ""


def may_be_on_default(checkout: Checkout) -> bool:
    """Where no default branch is known, whether HEAD can stand for it. A clone of one branch or commit can't."""
    fetched = checkout.text("config", "--get-all", "remote.origin.fetch", ok=(0, 1))
    return bool(checkout.branch()) and not checkout.is_shallow and "*" in (fetched or "*")


def default_name(checkout: Checkout) -> str:
    return re.sub(f"^({'|'.join(_PLACES)})", "", trunk(checkout))


def default_commits(checkout: Checkout, name: str) -> tuple[str, str]:
    """Where the default branch stands, and where it is published. This clone's own counts if it is only ahead."""
    published, own = (checkout.commit_named(place + name) if name else "" for place in _PLACES)
    return own if own and (not published or history.descends(checkout, own, published)) else published, published


def references(checkout: Checkout) -> list[str]:
    """The full names of local and remote branches."""
    return checkout.text("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").split()


def merged_until(checkout: Checkout, reference: str, into: str) -> str:
    """The time up to which the work done on a branch has reached a commit: ALWAYS, a timestamp, or "" for none.

    A branch on which nothing has been committed has no work to merge, though git calls it merged.
    """
    with suppress(InvalidError):  # no commit yet, no history in common, or a partial clone that is offline
        fork = checkout.text("merge-base", reference, into)
        is_local = reference.startswith("refs/heads/")
        moves = list(reflog.moves(checkout, reference)) if is_local else []
        work = [move for move in moves if move.is_own_work]
        if fork == checkout.commit_named(reference):
            return "" if not work and any(move.starts_empty for move in moves) else ALWAYS
        if _was_copied(checkout, reference, into, fork):
            return ALWAYS
        asked = "".join(f"{move.commit}\n" for move in work).encode()
        missing = set(checkout.run("rev-list", "--stdin", f"^{fork}", stdin=asked).decode().split())
        times = [_after(move.seconds) for move in work if move.commit not in missing]
        if is_local and not any(move.is_creation for move in moves):  # what git has forgotten is taken to be merged
            times.append(min([end_of(checkout, fork), *(_after(move.seconds - 1) for move in moves)]))
        return max(times, default="")
    return ""


def _was_copied(checkout: Checkout, reference: str, into: str, fork: str) -> bool:
    """Whether a branch's changes arrived in other commits, by a rebase or a squash."""
    if not checkout.text(
        *OFFLINE, "rev-list", "-1", "--cherry-pick", "--left-only", "--no-merges", f"{reference}...{into}"
    ):
        return True
    paths = checkout.paths("diff-tree", "-z", "-r", "--name-only", fork, reference)[:_MOST_PATHS]
    later = ("log", "--reverse", "--no-merges", "--no-show-signature", "--format=%H", f"{fork}..{into}", "--", *paths)
    commits = checkout.text(*later).split()[:_MOST_COMMITS] if paths else []
    asked = "\n".join([f"{checkout.commit_named(reference)} {fork}", *commits, ""]).encode()
    patches = checkout.run(*OFFLINE, "diff-tree", "-r", *_PATCH, "--stdin", stdin=asked)
    ids = [line.split()[0] for line in checkout.run("patch-id", "--stable", stdin=patches).splitlines()]
    return bool(ids) and ids[0] in ids[1:]  # the first is that of the whole branch


def last_merge(checkout: Checkout, name: str, into: str) -> str:
    """When a merge commit last said that it brought a branch, as git's, GitHub's and GitLab's do. Empty if none did."""
    subjects = checkout.text("log", "--merges", "-F", f"--grep={name}", "--format=%ct %s", into, "--", ok=(0, 128))
    spelt = re.escape(name)
    says_so = rf"(?m)^(\d+) Merge (?:.*branch '(?:origin/)?{spelt}'|pull request \S+ from [^/ ]+/{spelt}$)"
    return max((_after(int(seconds)) for seconds in re.findall(says_so, subjects)), default="")


def unmerged(checkout: Checkout) -> set[str]:
    """The local branches that have commits which HEAD lacks."""
    options = ("--format=%(refname:lstrip=2)", "--no-merged=HEAD")
    return set(checkout.text("for-each-ref", *options, "refs/heads", ok=(0, 128, 129)).split())


def commits_after(checkout: Checkout, commit: str) -> list[str]:
    return checkout.text("rev-list", f"{commit}..HEAD", "--", ok=(0, 128)).split()


def end_of(checkout: Checkout, commit: str) -> str:
    """The timestamp by which a commit had been made."""
    return _after(
        int(checkout.text("log", "-1", "--no-show-signature", "--format=%ct", commit, "--", ok=(0, 128)) or 0)
    )


def _after(seconds: int) -> str:
    """git keeps whole seconds."""
    return clock.from_epoch(seconds + 1)


def is_abandoned(checkout: Checkout, commit: str) -> bool:
    """Whether this clone has a commit that is on none of its branches, as after a rebase or a reset."""
    holders = ("for-each-ref", "--count=1", f"--contains={commit}", "refs/heads", "refs/remotes")
    return bool(checkout.commit_named(commit)) and not checkout.text(*holders)
