"""What git remembers of a checkout: commits, the files that they touched, and renames."""

import os
from collections.abc import Iterator
from contextlib import suppress

from sidecar.disk.files import Signature, signature
from sidecar.model.errors import InvalidError
from sidecar.model.limits import CHECKED_FILE_BYTES
from sidecar.model.records import Value
from sidecar.repo.checkout import OFFLINE, Checkout

_SIMILAR, _IDENTICAL = "-M", "-M100%"
"""Which files git takes for renamed. Only the first needs their old contents, which a partial clone may lack."""
_MOST_PATHSPECS = 200 if os.name == "nt" else 1000


class Commit(Value, frozen=True):
    id: str
    message: str
    paths: tuple[str, ...]
    """Added, changed or renamed to."""
    renames: tuple[tuple[str, str], ...]
    added: tuple[str, ...]
    deleted: tuple[str, ...]


def state(checkout: Checkout) -> tuple[Signature, ...]:
    """Changes whenever HEAD or the index does. It starts no process."""
    return *head_state(checkout), signature(f"{checkout.git_dir}/index")


def head_state(checkout: Checkout) -> tuple[Signature, ...]:
    own, common = f"{checkout.git_dir}/", f"{checkout.common_dir}/"  # joining paths would take longer than the stats
    with open(own + "HEAD", "rb") as file:
        branch = common + os.fsdecode(file.read()).strip().removeprefix("ref: ")
    reference = signature(branch) or signature(common + "packed-refs")
    return reference, *map(signature, (own + "HEAD", own + "reftable", common + "reftable", common + "shallow"))


def head(checkout: Checkout) -> str:
    """Empty before the first commit."""
    return checkout.text("rev-parse", "--quiet", "--verify", "HEAD", ok=(0, 1))


def descends(checkout: Checkout, commit: str, ancestor: str) -> bool:
    """Whether a commit is, or follows from, the one with a full hash. False if git knows only one of them."""
    return checkout.text("merge-base", "--end-of-options", commit, ancestor, ok=(0, 1, 128)) == ancestor


def log(checkout: Checkout, commit: str, after: str, limit: int) -> list[Commit]:
    """The newest commits up to one, oldest first. Merges are left out."""
    options = ("--no-merges", "--no-show-signature", "--topo-order", f"--max-count={limit}", "--format=%x00%H %B")
    command = ("log", *options, f"{after}..{commit}" if after else commit)
    try:
        return _commits(_listing(checkout, command, _SIMILAR))
    except InvalidError:  # git stops at the first commit whose old contents it lacks. Newer ones were read in full.
        newer = {one.id: one for one in _commits(_listing(checkout, command, _SIMILAR, ok=(0, 128)))}
        return [newer.get(one.id, one) for one in _commits(_listing(checkout, command, _IDENTICAL, ok=(0, 128)))]


def staged(checkout: Checkout) -> Commit:
    """The files that the next commit would add, delete and rename."""
    command = ("diff", "--cached", "--diff-filter=ADR")
    with suppress(InvalidError):
        return _commit("", "", _listing(checkout, command, _SIMILAR))
    return _commit("", "", _listing(checkout, command, _IDENTICAL))


def files_matching(checkout: Checkout, expression: str) -> list[str]:
    """The text files of the working tree, ignored ones apart, in which an expression matches in any case.

    Write it so that it means the same as a POSIX extended expression and as a Perl one.
    """

    def listed(dialect: str) -> list[str]:
        return grep(checkout, "-z", "-l", "-i", dialect, "--untracked", "-e", expression).split("\0")[:-1]

    with suppress(InvalidError):  # PCRE is several times quicker, but git may be built without it
        return listed("-P")
    return listed("-E")


def grep(checkout: Checkout, *options: str) -> str:
    """What `git grep` prints. Files that are too large for checks are left out, since git would load each whole."""
    command = ("--no-literal-pathspecs", "grep", "-I", "--no-recurse-submodules", "--no-color", *options, "--")
    return "".join(os.fsdecode(checkout.run(*command, *some, ok=(0, 1))) for some in _without_large_files(checkout))


def _without_large_files(checkout: Checkout) -> list[list[str]]:
    """Lists of pathspecs that name the other files between them. Each fits on a command line."""
    small: list[str] = []
    large: list[str] = []
    for path in checkout.files():
        with suppress(OSError):
            (large if os.lstat(f"{checkout.root}/{path}").st_size > CHECKED_FILE_BYTES else small).append(path)
    if len(large) <= _MOST_PATHSPECS:
        return [[f":(exclude,literal){path}" for path in large]]
    named = [f":(literal){path}" for path in small]
    return [named[at : at + _MOST_PATHSPECS] for at in range(0, len(named), _MOST_PATHSPECS)]


def _listing(checkout: Checkout, command: tuple[str, ...], renames: str, ok: tuple[int, ...] = (0,)) -> Iterator[str]:
    """The fields that a command prints of changed files. A partial clone downloads nothing for it."""
    output = checkout.run(*OFFLINE, *command, "-z", "--name-status", "--no-color", renames, "--", ok=ok)
    return iter(output.decode(errors="replace").split("\0"))


def _commits(fields: Iterator[str]) -> list[Commit]:
    next(fields, "")
    commits = []
    for header in fields:
        name, _, message = header.partition(" ")
        commits.append(_commit(name, message, fields))
    return commits[::-1]


def _commit(name: str, message: str, fields: Iterator[str]) -> Commit:
    """Read a `--name-status -z` listing, up to the empty field that ends it."""
    paths, renames, added, deleted = [], [], [], []
    while status := next(fields, "").strip():
        path = next(fields)
        if status[0] == "R":
            old, path = path, next(fields)
            renames.append((old, path))
        if status[0] == "D":
            deleted.append(path)
        else:
            paths.append(path)
        if status[0] == "A":
            added.append(path)
    return Commit(name, message, tuple(paths), tuple(renames), tuple(added), tuple(deleted))
