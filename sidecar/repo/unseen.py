"""What a checkout holds that `git diff` and `git status` don't show as a changed file."""

import os
import re
from collections.abc import Collection

from msgspec.structs import replace

from sidecar.disk.files import signature
from sidecar.model.records import Value
from sidecar.repo.changes import blobs
from sidecar.repo.checkout import Checkout

_LINK_OR_SUBMODULE = rb"(?:^|\0)1[26]0000 [^\t]*\t([^\0]*)"


class Unseen(Value, frozen=True):
    links: Collection[str] = ()
    submodules: Collection[str] = ()
    new: Collection[str] = ()
    """Those of both that a change adds, and the links that it points elsewhere."""
    untracked: Collection[str] = ()
    """New files and folders that git passes over, for a reason that no commit will show. A folder ends in a slash."""


def since(checkout: Checkout, commit: str, touched: Collection[str], time_ns: int = 0) -> Unseen:
    """`touched` holds what git lists as changed. With no `time_ns`, only what is staged counts."""
    root, listed = checkout.root, re.findall(_LINK_OR_SUBMODULE, checkout.run("ls-files", "-z", "--stage"))
    staged = {*map(os.fsdecode, listed)}
    links = {path for path in (*staged, *(touched if time_ns else ())) if os.path.islink(root / path)}
    submodules = {path for path in staged - links if os.path.isdir(root / path)}
    found = Unseen(links, submodules, lacking(checkout, commit, links | submodules))
    if not time_ns:
        return found
    # git lists a repository as one entry
    nested = [path for path in touched if path.endswith("/") and root / path not in checkout.worktrees()]
    return replace(found, untracked=[*nested, *_ignored_since(checkout, time_ns)])


def lacking(checkout: Checkout, commit: str, paths: Collection[str]) -> list[str]:
    """The links and submodules that a commit lacks. A submodule that is only at another commit is the same one."""
    if not paths:
        return []
    listed = checkout.run("ls-tree", "-z", "-r", commit, ok=(0, 128))
    earlier = {*map(os.fsdecode, re.findall(_LINK_OR_SUBMODULE, listed))}
    links = [path for path in paths if path in earlier and os.path.islink(checkout.root / path)]
    targets = zip(links, blobs(checkout, (f"{commit}:{path}" for path in links)), strict=True)
    earlier -= {path for path, target in targets if target != os.fsencode(os.readlink(checkout.root / path))}
    return [path for path in paths if path not in earlier]


def _ignored_since(checkout: Checkout, time_ns: int) -> list[str]:
    """What is hidden by a list that only this clone has, such as `info/exclude` or a `.gitignore` that hides itself.

    Such a list has no earlier version to compare with, so times tell: both it and what it hides must be new.
    """

    def is_new(path: str) -> bool:
        found = signature(checkout.root / path)
        return bool(found and max(found[:2]) > time_ns)

    options = ("-z", "--porcelain", "--no-renames", "--ignored=matching", "--untracked-files=normal")
    entries = [one[3:] for one in checkout.paths("status", *options, "--ignore-submodules") if one.startswith("!!")]
    sources = checkout.ignored(filter(is_new, entries))
    own = {one for one in {*sources.values()} if one in entries or os.path.isabs(one) or not one.endswith(".gitignore")}
    return [path for path, source in sources.items() if source in own and is_new(source)]
