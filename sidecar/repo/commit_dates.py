"""When a file or a line was committed."""

import os
from datetime import datetime
from posixpath import dirname

from sidecar.model import clock
from sidecar.repo import blame
from sidecar.repo.checkout import Checkout

_MOST_PATHS = 100


def of_files(checkout: Checkout, paths: set[str]) -> dict[str, str]:
    """When each was first added under its present name. Those that are not committed are left out."""
    if not paths:
        return {}
    places = paths if len(paths) <= _MOST_PATHS else {dirname(path) or "." for path in paths}
    options = ("--no-renames", "--no-show-signature", "--diff-filter=A", "-z", "--name-only", "--format=%x01%at")
    found: dict[str, str] = {}
    for commit in os.fsdecode(checkout.run("log", *options, "--", *sorted(places))).split("\x01")[1:]:
        seconds, *added = commit.split("\0")
        found |= {path.lstrip("\n"): _stamp(seconds) for path in added}
    return found


def of_lines(checkout: Checkout, path: str) -> dict[int, str]:
    """When each line was last changed, by its number. Empty in a partial clone, where git would fetch old versions."""
    if any((checkout.common_dir / "objects" / "pack").glob("*.promisor")):
        return {}
    blamed = blame.of_lines(checkout, path, (), "--no-ignore-revs-file", "-w")
    return {line: date for line, (_, date) in blamed.items()}


def after(checkout: Checkout, moment: datetime, paths: list[str], limit: int) -> list[str]:
    """The latest commits of this branch's own line that changed some paths, newest first."""
    places = paths if len(paths) <= _MOST_PATHS else sorted({dirname(path) or "." for path in paths})
    return _own_line(checkout, f"--since={moment.isoformat()}", f"--max-count={limit}", "HEAD", "--", *places)


def last_before(checkout: Checkout, moment: datetime) -> list[str]:
    """The commit that the branch stood at then, if it had any."""
    return _own_line(checkout, f"--until={moment.isoformat()}", "--max-count=1", "HEAD", "--")


def _own_line(checkout: Checkout, *arguments: str) -> list[str]:
    return checkout.text("rev-list", "--first-parent", "--ignore-missing", *arguments).split()


def _stamp(seconds: str) -> str:
    is_a_time = seconds.isdecimal() and len(seconds) < 12
    return clock.from_epoch(int(seconds)) if is_a_time else ""
