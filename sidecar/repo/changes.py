"""How the working tree or the index differs from a commit."""

import os
import re
from collections.abc import Iterable, Iterator

from sidecar.model.errors import InvalidError
from sidecar.model.limits import CHECKED_FILE_BYTES, MB
from sidecar.model.records import Value
from sidecar.repo.checkout import Checkout

_BATCH_BYTES = 32 * MB


class FileChange(Value, frozen=True):
    old: str
    new: str
    """Paths. One is empty where the file was added or deleted."""
    old_blob: str = ""
    new_blob: str = ""
    """Empty where the content is the working tree's."""


def fork_point(checkout: Checkout, revision: str) -> tuple[str, bool]:
    """The commit where HEAD left a revision, and True; or, if git can't tell, the revision's own commit and False."""
    name = re.sub(r"\.\.\.?(?:HEAD)?$", "", revision)
    commit = checkout.commit_named(name)
    if not commit:
        checkout.run("rev-parse", "--git-dir")  # if git refuses the whole checkout, its own words say why
    if not commit and name == "HEAD":  # no commit yet
        return checkout.text("hash-object", "-t", "tree", "--stdin"), True
    if not re.fullmatch("[0-9a-f]+", commit):
        raise InvalidError(f"git knows no commit named {revision!r}. In CI, fetch it first (fetch-depth: 0).")
    merging = ["MERGE_HEAD"] if is_merging(checkout) else []  # the working tree already holds that side's work
    base = checkout.text("merge-base", commit, "HEAD", *merging, ok=(0, 1, 128))
    return base or commit, bool(base)


def changed(checkout: Checkout, base: str, *under: str, staged: bool = False) -> list[FileChange]:
    """The plain files that differ from a commit. Those of the working tree include untracked ones.

    A file that was only touched may be listed: to tell, `git diff` would write to the index.
    """
    options = ("-z", "--raw", "--no-abbrev", "-M", "--ignore-submodules")
    fields = iter(checkout.paths("diff-index", *options, *(["--cached"] if staged else []), base, "--", *under))
    found = []
    for header in fields:
        old_mode, new_mode, old_blob, new_blob, status = header.lstrip(":").split()
        old = next(fields)
        new = next(fields) if status[0] == "R" else old
        was, remains = old_mode.startswith("100"), new_mode.startswith("100")
        if (was or remains) and status != "U":
            before = (old, old_blob) if was else ("", "")
            after = (new, new_blob if staged else "") if remains else ("", "")
            found.append(FileChange(before[0], after[0], before[1], after[1]))
    if not staged:
        dropped = {change.old: change for change in found if not change.new}
        for path in checkout.untracked(*under):
            earlier = dropped.get(path)  # after `git rm --cached`, the file is still there
            found.append(FileChange(path, path, earlier.old_blob) if earlier else FileChange("", path))
        kept = {change.new for change in found}
        listed = kept | dropped.keys()
        found += [change for change in overlooked(checkout, *under) if change.old not in listed]
        found = [change for change in found if change.new or change.old not in kept]
    return found


def overlooked(checkout: Checkout, *under: str) -> list[FileChange]:
    """The files that differ from the index, though `--assume-unchanged` or `--skip-worktree` keeps git from looking."""
    listed = checkout.run("ls-files", "-z", "-v", "--stage", "--", *under)
    entries = re.findall(rb"\0([Sa-z]) 100\d+ (\w+) 0\t([^\0]*)", b"\0" + listed)
    is_sparse = bool(entries) and checkout.is_sparse()
    found = []
    for flag, blob, name in entries:
        file = f"{checkout.root}/{(path := os.fsdecode(name))}"
        if (remains := os.path.isfile(file) and not os.path.islink(file)) or not (is_sparse and flag in b"Ss"):
            found.append(FileChange(path, path * remains, blob.decode()))
    return really_changed(checkout, found)


def really_changed(checkout: Checkout, listed: list[FileChange]) -> list[FileChange]:
    """Less the files that git would commit as they were, once its filters and line ends are applied."""
    doubtful = [
        one
        for one in listed
        if one.old == one.new and not one.new_blob and not re.search(r'^"|[\r\n]', one.new)
        if os.path.isfile(checkout.root / one.new)
    ]
    names = b"".join(os.fsencode(one.new) + b"\n" for one in doubtful)
    ids = checkout.run("hash-object", "--stdin-paths", stdin=names, ok=(0, 128)).decode().split() if doubtful else []
    same = {one for one, blob in zip(doubtful, ids, strict=False) if blob == one.old_blob}
    return [one for one in listed if one not in same]


def is_merging(checkout: Checkout) -> bool:
    return (checkout.git_dir / "MERGE_HEAD").exists()


def blobs(checkout: Checkout, names: Iterable[str], limit: int = CHECKED_FILE_BYTES) -> Iterator[bytes | None]:
    """The content of each blob, named by its id or as `REV:path`. None for one that is missing or over the limit."""
    asked = [b"" if "\n" in name else os.fsencode(name) for name in names]
    if not asked:
        return
    listing = checkout.run("cat-file", "--batch-check", stdin=b"\n".join(asked) + b"\n")
    batch: list[tuple[bytes, int] | None] = []
    size = 0
    for number, line in enumerate(listing.split(b"\n")[:-1], 1):
        blob = re.fullmatch(rb"([0-9a-f]+) blob (\d+)", line)
        batch.append((blob[1], int(blob[2])) if blob and int(blob[2]) <= limit else None)
        size += batch[-1][1] if batch[-1] else 0
        if size > _BATCH_BYTES or number == len(asked):
            yield from _contents(checkout, batch)
            batch, size = [], 0


def _contents(checkout: Checkout, batch: list[tuple[bytes, int] | None]) -> Iterator[bytes | None]:
    wanted = b"".join(blob[0] + b"\n" for blob in batch if blob)
    output, at = checkout.run("cat-file", "--batch", stdin=wanted) if wanted else b"", 0
    for blob in batch:
        if blob:
            start = output.index(b"\n", at) + 1
            at = start + blob[1] + 1
        yield output[start : at - 1] if blob else None
