"""Names by which a code host knows a finding again in the next run."""

from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256

from sidecar.model.results import Finding


def fingerprints(findings: Iterable[Finding]) -> Iterator[str]:
    """Each differs from the rest, and stays the same when lines move or a decision is reworded."""
    seen: Counter[str] = Counter()
    for one in findings:
        what = ascii((one.id, one.path, one.kind, one.what))
        seen[what] += 1
        yield f"{sha256(what.encode()).hexdigest()[:32]}:{seen[what]}"
