"""Where a branch stands among the others."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from sidecar.disk.files import Signature, signature
from sidecar.model import clock
from sidecar.model.errors import InvalidError
from sidecar.repo import history
from sidecar.repo.checkout import Checkout

USUAL_DEFAULTS = ("main", "master")
ALWAYS = "9"
"""Later than any timestamp."""
_PLACES = ("refs/remotes/origin/", "refs/heads/")
_TRUNKS = [
    place + name for names in (("HEAD", *USUAL_DEFAULTS), ("trunk", "develop")) for place in _PLACES for name in names
]
_OWN_WORK = ("commit:", "commit (amend):", "commit (initial):", "cherry-pick:", "revert:", "am:")
_PATCH = ("--patch", "-U0", "--no-color", "--no-renames", "--no-textconv", "--no-ext-diff", "--full-index")
_MOST_COMMITS = 500
_MOST_PATHS = 20


def state(checkout: Checkout) -> tuple[Signature, ...]:
    """Changes whenever HEAD or any branch moves, since git then replaces a file. It starts no process."""
    common = checkout.common_dir
    folders = (folder for kind in ("heads", "remotes") for folder, _, _ in os.walk(common / "refs" / kind))
    return *history.head_state(checkout), signature(common / "packed-refs"), *map(signature, folders)


def trunk(checkout: Checkout) -> str:
    """The branch that others are merged into. Empty if there is none."""
    listed = checkout.text("for-each-ref", "--format=%(refname) %(symref)", *_TRUNKS).splitlines()
    targets = {names[0]: names[-1] for names in map(str.split, listed)}
    return next((targets[name] for name in _TRUNKS if name in targets), "")


def default_name(checkout: Checkout) -> str:
    return re.sub(f"^({'|'.join(_PLACES)})", "", trunk(checkout))


def default_commits(checkout: Checkout, name: str) -> tuple[str, str]:
    """Where the default branch stands, and where it is published. This clone's own counts if it is only ahead."""
    published, own = (_commit(checkout, place + name) if name else "" for place in _PLACES)
    return own if own and (not published or history.descends(checkout, own, published)) else published, published


def _commit(checkout: Checkout, reference: str) -> str:
    return checkout.text("rev-parse", "--quiet", "--verify", f"{reference}^{{commit}}", ok=(0, 1, 128))


def references(checkout: Checkout) -> list[str]:
    """The full names of local and remote branches."""
    return checkout.text("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").split()


def merged_until(checkout: Checkout, reference: str, into: str) -> str:
    """The time up to which the work done on a branch has reached a commit: ALWAYS, a timestamp, or "" for none.

    A branch on which nothing has been committed has no work to merge, though git calls it merged.
    """
    with suppress(InvalidError):  # no commit yet, no history in common, or a partial clone that is offline
        fork, moves = checkout.text("merge-base", reference, into), dict(_own_commits(checkout, reference))
        if fork == _commit(checkout, reference):
            return ALWAYS if moves or not reference.startswith("refs/heads/") else ""
        return ALWAYS if _was_copied(checkout, reference, into, fork) else moves.get(fork, "")
    return ""


def _own_commits(checkout: Checkout, reference: str) -> Iterator[tuple[str, str]]:
    """The commits that were made on a branch in this clone, each with the time by which it had been."""
    options = ("--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs")
    for move in checkout.text("log", *options, reference, "--").splitlines():
        commit, when, what = (*move.split(" ", 2), "")[:3]
        if what.startswith(_OWN_WORK):
            yield commit, _after(int(when.rpartition("{")[2].rstrip("}")))


def _was_copied(checkout: Checkout, reference: str, into: str, fork: str) -> bool:
    """Whether a branch's changes arrived in other commits, by a rebase or a squash."""
    offline = ("-c", "protocol.allow=never")
    if not checkout.text(
        *offline, "rev-list", "-1", "--cherry-pick", "--left-only", "--no-merges", f"{reference}...{into}"
    ):
        return True
    paths = checkout.paths("diff-tree", "-z", "-r", "--name-only", fork, reference)[:_MOST_PATHS]
    later = ("log", "--reverse", "--no-merges", "--no-show-signature", "--format=%H", f"{fork}..{into}", "--", *paths)
    commits = checkout.text(*later).split()[:_MOST_COMMITS] if paths else []
    asked = "\n".join([f"{_commit(checkout, reference)} {fork}", *commits, ""]).encode()
    patches = checkout.run(*offline, "diff-tree", "-r", *_PATCH, "--stdin", stdin=asked)
    whole, *others = [line.split()[0] for line in checkout.run("patch-id", "--stable", stdin=patches).splitlines()] or [
        b""
    ]
    return whole in others


def named_in_merges(checkout: Checkout, name: str, into: str) -> bool:
    """Whether a merge commit says that it brought a branch, as git's, GitHub's and GitLab's do."""
    subjects = checkout.text("log", "--merges", "-F", f"--grep={name}", "--format=%s", into, "--", ok=(0, 128))
    spelt = re.escape(name)
    return bool(
        re.search(rf"(?m)^Merge (.*branch '(origin/)?{spelt}'|pull request \S+ from [^/ ]+/{spelt}$)", subjects)
    )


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
    return clock.stamp(datetime.fromtimestamp(seconds + 1, UTC))


def is_abandoned(checkout: Checkout, commit: str) -> bool:
    """Whether this clone has a commit that is on none of its branches, as after a rebase or a reset."""
    holders = ("for-each-ref", "--count=1", f"--contains={commit}", "refs/heads", "refs/remotes")
    return bool(_commit(checkout, commit)) and not checkout.text(*holders)
