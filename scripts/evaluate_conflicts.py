"""Precision and recall of the conflict check on the model-labelled pairs in data/conflict_pairs.txt.

python scripts/evaluate_conflicts.py [--embedder local|none|OWNER/MODEL] [--misses]
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

from sidecar.disk import settings
from sidecar.disk.home import Home
from sidecar.embed import choice
from sidecar.indexes import vectors
from sidecar.model.records import Caller
from sidecar.service import Sidecar, decisions
from sidecar.service.arguments import DecisionFields

PAIRS = Path(__file__).parent / "data" / "conflict_pairs.txt"
FIELDS = {"why": "rationale", "rejected": "alternatives", "constraint": "constraints"}
CALLER = Caller("cli")


def read_pairs() -> dict[str, list[list[str]]]:
    sets, name = defaultdict(list), ""
    for line in PAIRS.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            name = line.strip("[]")
        elif line and not line.startswith("#"):
            sets[name].append(line.split(" | "))
    return sets


def fields(text: str) -> DecisionFields:
    given = {"decision": text}
    for word, name in reversed(FIELDS.items()):
        given["decision"], _, given[name] = given["decision"].partition(f"; {word}: ")
    return DecisionFields.parse(given)


def verdict(sidecar: Sidecar, workspace: str, old: str, new: str) -> str:
    project = sidecar.project(workspace, create=True)
    decisions.add(project, CALLER, fields(old), force=True)
    added = decisions.add(project, Caller("mcp"), fields(new), force=False)
    found = added.neighbours
    return found.similar[0].signal if found.similar else "related" if found.related else "distinct"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--embedder", default="local")
    parser.add_argument("--misses", action="store_true", help="List the pairs that got the wrong verdict.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sidecar = Sidecar(Home(Path(folder)), None)
        settings.change(sidecar.home, "embedder", choice.setting_for(options.embedder))
        if options.embedder != choice.NO_MODEL:
            vectors.embedder(sidecar, insist=True)
        for name, pairs in read_pairs().items():
            shown = [verdict(sidecar, f"{name}-{n}", old, new) for n, (_, old, new) in enumerate(pairs)]
            listed = sum("distinct" not in (pair[0], said) for pair, said in zip(pairs, shown, strict=True))
            given = ["distinct" if said == "related" else said for said in shown]
            judged = [(pair[0], said) for pair, said in zip(pairs, given, strict=True)]
            caught = [label == said for label, said in judged if "distinct" not in (label, said)]
            flagged = sum(said != "distinct" for said in given)
            conflicts = sum(label != "distinct" for label, _ in judged)
            print(
                f"{name}: {len(pairs)} pairs, {conflicts} conflicts. Precision {len(caught) / flagged:.2f}, "
                f"recall {len(caught) / conflicts:.2f}, kind right {sum(caught) / len(caught):.2f}; "
                f"caught or listed as related {listed / conflicts:.2f}"
            )
            for (label, old, new), said in zip(pairs, given, strict=True):
                if options.misses and said != label:
                    print(f"  {label} called {said}: {old} | {new}")


if __name__ == "__main__":
    main()
