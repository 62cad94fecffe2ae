"""Which files have been committed under a folder, and what they held."""

import os
import posixpath
import re
from collections.abc import Mapping, Sequence

from sidecar.repo import changes
from sidecar.repo.checkout import OFFLINE, Checkout

INDEX = ":"
"""Stands for what is staged, where a commit is asked for."""
_MOST_COMMITS = 10_000
_MOST_STEPS = 200
_LOG = (*OFFLINE, "log", "--ignore-missing", "--full-history", "--no-renames", "--no-show-signature")
_PATCH = ("--patch", "--no-color", "--no-textconv", "--no-ext-diff", "--format=")
_VALUE = r""" *['"]?([^\s'"]+)"""


def span(commit: str, after: str = "") -> list[str]:
    """The newest commits up to one, and after another if that is given."""
    return [commit, f"^{commit}~{_MOST_COMMITS}", *([f"^{after}"] if after else [])]


def touched(checkout: Checkout, commits: Sequence[str], folder: str) -> set[str]:
    """The files that some commits added, changed or removed."""
    options = ("--root", "-c", "-z", "--name-only", "--format=")
    return {path.strip("\n") for path in checkout.paths(*_LOG, *options, *commits, "--", folder)} - {""}


def lines(checkout: Checkout, commits: Sequence[str], path: str, only: str = "") -> str:
    """The lines that some commits added or took out. `only` is a filter, such as D for deleted files."""
    options = ("--root", "-U0", f"--diff-filter={only}" if only else "-c")
    # A partial clone fails, but gives what it has.
    patch = checkout.text(*_LOG, *_PATCH, *options, *commits, "--", path, ok=(0, 128))
    return re.sub(r"(?m)^[-+]+", "", patch)


def changed_values(checkout: Checkout, commits: Sequence[str], folder: str, field: str) -> set[str]:
    """What the `field: value` lines say that some commits added or took out."""
    patch = checkout.text(*_LOG, *_PATCH, "--root", "-U0", f"-G^{field}:", *commits, "--", folder, ok=(0, 128))
    return set(re.findall(rf"(?m)^[-+]{field}:{_VALUE}", patch))


def values_at(checkout: Checkout, commit: str, folder: str, field: str) -> set[str]:
    """What the `field: value` lines of a commit's files say."""
    search = ("grep", "-h", "--no-color", "--no-line-number", "--no-column", "-e", f"^{field}:", commit, "--", folder)
    found = checkout.text(*OFFLINE, *search, ok=(0, 1, 128))
    return set(re.findall(rf"(?m)^{field}:{_VALUE}", found))


def blobs_at(checkout: Checkout, commit: str, *under: str, followed: tuple[str, ...] = ()) -> dict[str, str]:
    """The id of each plain file's content in a commit, by path.

    Links at or in the `followed` paths stand for what they lead to in that commit, as they do on the disk.
    """
    listing = ("ls-files", "-z", "--stage") if commit == INDEX else ("ls-tree", "-r", "-z", commit)
    blobs, links = dict[str, str](), dict[str, str]()
    for about, path in (entry.split("\t", 1) for entry in checkout.paths(*listing, "--", *under)):
        if about.startswith(("100", "120")):
            (blobs if about.startswith("100") else links)[path] = about.split()[1 if commit == INDEX else 2]
    waiting = [path for path in links if path.partition("/")[0] in followed]
    targets = dict(zip(links, changes.blobs(checkout, links.values()), strict=True)) if waiting else {}
    for name in waiting:
        real = _real_path(name, targets)
        if real in blobs:
            blobs[name] = blobs[real]
        elif name in followed:  # no other link to a folder is followed
            blobs |= {name + path.removeprefix(real): blobs[path] for path in blobs if path.startswith(f"{real}/")}
            waiting += [name + path.removeprefix(real) for path in links if path.startswith(f"{real}/")]
    return blobs


def _real_path(path: str, targets: Mapping[str, bytes | None]) -> str:
    """Empty for a loop."""
    done, parts = "", path.split("/")
    for _ in range(_MOST_STEPS):
        if not parts:
            return done
        if target := targets.get(step := posixpath.normpath(posixpath.join(done, parts.pop(0) or "."))):
            parts[:0] = os.fsdecode(target).split("/")
        else:
            done = step
    return ""


def left_out(checkout: Checkout) -> dict[str, str]:
    """The id of the content of each file that a sparse checkout keeps off the disk, by path."""
    if not (checkout.git_dir / "info" / "sparse-checkout").exists():
        return {}
    entries = (entry.split("\t", 1) for entry in checkout.paths("ls-files", "-z", "-t", "--stage"))
    blobs = {path: about.split()[2] for about, path in entries if about.startswith("S 100")}
    return {path: blob for path, blob in blobs.items() if not os.path.lexists(checkout.root / path)}


def versions(checkout: Checkout, commit: str, path: str, since: str = "") -> list[str]:
    """Names for a file's newest versions, or those since a time, as `COMMIT:path`. It may be missing from some."""
    commits = checkout.text(
        *_LOG, "--max-count=50", "--format=%H", *([f"--since={since[:19]}Z"] if since else []), commit, "--", path
    ).split()
    return [f"{one}:{path}" for one in commits]
