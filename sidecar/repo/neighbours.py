"""The other checkouts that work in one checkout may reach."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from sidecar.repo.checkout import Checkout

_PLAIN_SETTING = (
    r"core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf)"
    r"|remote\..*\.(url|fetch)|(branch|user|pull|push)\..*"
)


def near(checkout: Checkout, since_ns: int, uncommitted_paths: Collection[str]) -> list[Path]:
    """Where work can go on unseen by this checkout: worktrees made since a time, and the repositories inside it."""
    worktrees = {
        (file.parent / os.fsdecode(file.read_bytes()).strip()).resolve().parent: file.stat().st_mtime_ns
        for file in checkout.common_dir.glob("worktrees/*/gitdir")
    }
    # git lists a repository as one entry
    nested = {checkout.root / path for path in uncommitted_paths if path.endswith("/")} - worktrees.keys()
    found = [folder for folder, made in worktrees.items() if made > since_ns]
    found += [one.root for one in map(Checkout.containing, sorted(nested)) if one and has_plain_settings(one)]
    if (checkout.root / ".gitmodules").exists():
        changed = checkout.paths("status", "-z", "--porcelain", "--no-renames", "--ignore-submodules=none")
        found += [checkout.root / entry[3:] for entry in changed if not entry.startswith("??")]
    return [folder for folder in found if os.path.exists(folder / ".git")]


def has_plain_settings(checkout: Checkout) -> bool:
    """A repository may have come out of a stranger's archive, and its settings can make git run a program."""
    file = checkout.common_dir / "config"
    if not file.is_file() or (checkout.root / ".gitmodules").exists():  # a submodule has settings of its own
        return False
    names = checkout.text("config", "--file", str(file), "--name-only", "--list", ok=(0, 128)).split("\n")
    return all(re.fullmatch(_PLAIN_SETTING, name) for name in names)
