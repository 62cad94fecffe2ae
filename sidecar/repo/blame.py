"""Who last committed some lines of a file."""

import re
from collections.abc import Collection
from datetime import UTC, datetime

from sidecar.model import clock
from sidecar.repo.checkout import Checkout

_MOST_RANGES = 500


def of_lines(checkout: Checkout, path: str, lines: Collection[int]) -> dict[int, tuple[str, str]]:
    """By line, the author and the timestamp. Lines that aren't committed are left out."""
    ranges = [f"-L{line},{line}" for line in lines] if len(lines) <= _MOST_RANGES else []
    output = checkout.text("blame", "--line-porcelain", "--no-textconv", *ranges, "--", path, ok=(0, 128))
    entries = re.findall(r"(?m)^([0-9a-f]{40,}) \d+ (\d+).*\nauthor (.*)\n.*\nauthor-time (\d{1,11})$", output)
    return {
        int(line): (author, clock.stamp(datetime.fromtimestamp(int(seconds), UTC)))
        for commit, line, author, seconds in entries
        if commit.strip("0")
    }
