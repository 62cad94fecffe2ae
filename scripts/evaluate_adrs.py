"""Compare the ADRs that we read with labelled data.

    python scripts/evaluate_adrs.py DATA

DATA holds adr/OWNER+NAME/ (each repository's files), adr_sources.tsv (repo, count), adr_not_records.tsv (repo, path)
and adr_expected.jsonl (repo, path, title, status, date, supersedes, superseded_by, partly_superseded_by).
"""

import csv
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from sidecar.model.records import Node
from sidecar.workspace.files.repo_files import RepoFiles
from sidecar.workspace.lineage import Lineage


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def as_shown(nodes: list[Node]) -> dict[str, Node]:
    """By path, with the status that their successors give them."""
    lineage = Lineage(((node.key, old, node.status) for node in nodes for old in node.supersedes), ())
    return {one.path: replace(one, status="superseded") if one.key in lineage.superseded else one for one in nodes}


def facts(expected: dict, node: Node, nodes: dict[str, Node]) -> dict[str, tuple[object, object]]:
    """Each fact as labelled and as read. A label gives the status's first words, and no title if the file has none."""
    status = (expected["status"] or "").lower()
    replaced = {other.path for other in nodes.values() if other.change_id in node.supersedes}
    claimants = {other.path for other in nodes.values() if node.change_id in other.supersedes}
    successors = claimants if node.status == "superseded" else set()
    amenders = {other.path for other in nodes.values() if node.change_id in other.partly_supersedes}
    # A label lists only what its own file says, while we also follow what the other record says.
    replaced -= {path for path in replaced if not expected["supersedes"] and nodes[path].status == "superseded"}
    return {
        "title": (expected["title"] or node.title, node.title),
        "status": (status, node.status_text.lower()[: len(status) or None]),
        "date": (expected["date"] or "", node.created_at[:10]),
        "supersedes": (set(expected["supersedes"]), replaced),
        "superseded by": (set(expected["superseded_by"]), successors),
        "partly superseded by": (set(expected["partly_superseded_by"]), amenders),
        "retired": (bool(expected["superseded_by"]), node.status == "superseded"),
    }


def main(data: Path) -> int:
    right: Counter[str] = Counter()
    total: Counter[str] = Counter()

    def score(fact: str, where: str, wanted: object, found: object) -> None:
        total[fact] += 1
        right[fact] += wanted == found
        if wanted != found:
            print(f"{where}: {fact} is {found!r}, not {wanted!r}")

    read = {}
    for source in rows(data / "adr_sources.tsv"):
        with tempfile.TemporaryDirectory() as cache:
            shelf = RepoFiles(data / "adr" / source["repo"].replace("/", "+"), None, Path(cache)).refresh()
        nodes = read[source["repo"]] = as_shown(list(shelf.nodes.values()))
        score("count", source["repo"], int(source["count"]), len({node.id for node in nodes.values()}))
        score("no problems", source["repo"], (), shelf.problems)
    for row in rows(data / "adr_not_records.tsv"):
        score("left out", row["path"], True, row["path"] not in read[row["repo"]])
    for line in (data / "adr_expected.jsonl").read_text(encoding="utf-8").splitlines():
        expected = json.loads(line)
        nodes = read[expected["repo"]]
        for fact, (wanted, found) in facts(expected, nodes[expected["path"]], nodes).items():
            score(fact, expected["path"], wanted, found)
    for fact in total:
        print(f"{fact:22}{right[fact]:3} of {total[fact]}")
    return right != total


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()) if len(sys.argv) == 2 else __doc__)
