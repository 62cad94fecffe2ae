"""What a file held before a merge, and the order in which files were added."""

import os
from contextlib import suppress

from sidecar.model.errors import DecideError, InvalidError
from sidecar.repo.checkout import Checkout

_ADDITIONS = ("log", "--topo-order", "--no-renames", "--no-show-signature", "--diff-filter=A")


def text_at(checkout: Checkout, commit: str, path: str) -> str:
    """Empty if the commit has no such file."""
    return checkout.text("cat-file", "blob", f"{commit}:{path}", ok=(0, 128))


def before_merge(checkout: Checkout, path: str) -> tuple[str, str, str]:
    """A conflicted file's base, our text and theirs, even once its markers are committed. Empty if git can't tell."""
    commits = [":1", ":2", ":3"]
    with suppress(InvalidError):  # no commit yet, or a shallow clone
        if not text_at(checkout, ":1", path):
            if (checkout.git_dir / "MERGE_HEAD").exists():
                sides = ["HEAD", "MERGE_HEAD"]
            else:
                sides = checkout.text("log", "-1", "--no-show-signature", "--format=%P", "--", path).split()
            if len(sides) == 2:
                commits = [checkout.text("merge-base", *sides), *sides]
    base, ours, theirs = (text_at(checkout, commit, path) for commit in commits)
    return base, ours, theirs


def in_order_added(checkout: Checkout, paths: list[str]) -> list[str]:
    """Paths, oldest first, with uncommitted ones last. Those that came in one commit keep their order."""
    commits = []
    with suppress(DecideError):  # no commit yet, or no git
        options = ("-z", "--name-only", "--format=%x01")
        commits = os.fsdecode(checkout.run(*_ADDITIONS, *options, "--", *paths)).split("\x01")
    ages = {path.lstrip("\n"): age for age, added in enumerate(commits) for path in added.split("\0")}
    return sorted(paths, key=lambda path: -ages.get(path, 0))
