"""Who last committed some lines of a file."""

import re
from collections.abc import Collection

from sidecar.model import clock
from sidecar.repo.checkout import Checkout

_MOST_RANGES = 500


def of_lines(checkout: Checkout, path: str, lines: Collection[int] = (), *options: str) -> dict[int, tuple[str, str]]:
    """By line, the author and the timestamp: of some lines, or of all. Lines that aren't committed are left out."""
    ranges = [f"-L{line},{line}" for line in lines] if len(lines) <= _MOST_RANGES else []

    def blamed(*more: str) -> str:
        return checkout.text("blame", "--line-porcelain", "--no-textconv", *more, *ranges, "--", path, ok=(0, 128))

    # git fails where blame.ignoreRevsFile names a file that this repository lacks.
    output = blamed(*options) or blamed(*options, "--no-ignore-revs-file")
    entries = re.findall(r"(?m)^([0-9a-f]{40,}) \d+ (\d+).*\nauthor (.*)\n.*\nauthor-time (\d{1,11})$", output)
    return {
        int(line): (author, clock.from_epoch(int(seconds)))
        for commit, line, author, seconds in entries
        if commit.strip("0")
    }
