"""Which commit brought a line or a file, and who made it."""

import os
import re
from contextlib import suppress

from sidecar.model.errors import DecideError, InvalidError
from sidecar.model.records import Value
from sidecar.repo.checkout import Checkout

_MOST_COMMITS = 10_000
_ADDITIONS = ("log", "--topo-order", "--no-renames", "--no-show-signature", "--diff-filter=A")


class Origin(Value, frozen=True):
    commit: str
    author: str


def of_lines(checkout: Checkout, path: str) -> dict[int, Origin]:
    """By line number. Lines that are not committed are left out. During a merge, both parents count."""
    try:
        blame = checkout.text("blame", "--line-porcelain", "--no-textconv", "--ignore-revs-file=", "-w", "--", path)
    except InvalidError:  # git doesn't track the file
        return {}
    found = re.findall(r"^([0-9a-f]{40,64}) \d+ (\d+).*\nauthor (.*)", blame, re.MULTILINE)
    return {int(line): Origin(commit, author) for commit, line, author in found if commit.strip("0")}


def of_file(checkout: Checkout, path: str) -> Origin | None:
    """The commit that first added a file, if one has."""
    tips = ["HEAD", *(["MERGE_HEAD"] if (checkout.git_dir / "MERGE_HEAD").exists() else [])]
    with suppress(InvalidError):  # no commit yet
        log = checkout.text(*_ADDITIONS, "--format=%H %aN", *tips, "--", path)
        commit, _, author = log.rpartition("\n")[2].partition(" ")
        return Origin(commit, author) if commit else None
    return None


def text_at(checkout: Checkout, commit: str, path: str) -> str:
    """Empty if the commit has no such file."""
    return checkout.text("cat-file", "blob", f"{commit}:{path}", ok=(0, 128))


def merge_base_text(checkout: Checkout, path: str) -> str:
    """What both sides of a file's conflict began from, even once its markers are committed. Empty if git can't tell."""
    if unmerged := text_at(checkout, ":1", path):
        return unmerged
    with suppress(InvalidError):  # no commit yet, or a shallow clone
        if (checkout.git_dir / "MERGE_HEAD").exists():
            sides = ["HEAD", "MERGE_HEAD"]
        else:
            sides = checkout.text("log", "-1", "--no-show-signature", "--format=%P", "--", path).split()
        if len(sides) == 2:
            return text_at(checkout, checkout.text("merge-base", *sides), path)
    return ""


def deleted_text(checkout: Checkout, folder: str, commit: str, after: str) -> str:
    """All that was in the files deleted from a folder, in the commits up to one and after another, if that is given."""
    span = (commit, f"^{commit}~{_MOST_COMMITS}", *([f"^{after}"] if after else []))
    options = ("--full-history", "--no-renames", "--no-show-signature", "--diff-filter=D", "--format=")
    patch = ("--patch", "--no-color", "--no-textconv", "--no-ext-diff")
    log = checkout.text("log", "--ignore-missing", *options, *patch, *span, "--", folder)
    return re.sub(r"(?m)^-", "", log)


def is_pushed(checkout: Checkout, commit: str) -> bool:
    return bool(checkout.text("for-each-ref", "--count=1", f"--contains={commit}", "refs/remotes"))


def in_order_added(checkout: Checkout, paths: list[str]) -> list[str]:
    """Paths, oldest first, with uncommitted ones last. Those that came in one commit keep their order."""
    commits = []
    with suppress(DecideError):  # no commit yet, or no git
        options = ("-z", "--name-only", "--format=%x01")
        commits = os.fsdecode(checkout.run(*_ADDITIONS, *options, "--", *paths)).split("\x01")
    ages = {path.lstrip("\n"): age for age, added in enumerate(commits) for path in added.split("\0")}
    return sorted(paths, key=lambda path: -ages.get(path, 0))
