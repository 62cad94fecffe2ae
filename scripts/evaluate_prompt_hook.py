"""Measure what the prompt hook volunteers.

    python scripts/evaluate_prompt_hook.py DATA [--show]

DATA holds adr/OWNER+NAME/ folders and queries.jsonl, with lines of {"repo", "query", "relevant", "also_ok"}.
Each repository is also given the everyday prompts in scripts/data, on which the hook should say nothing.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from sidecar.disk.home import Home
from sidecar.service import Sidecar
from sidecar.service.agents.context import worth_volunteering


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--show", action="store_true", help="print each wrong answer")
    arguments = parser.parse_args()
    queries = [json.loads(line) for line in (arguments.data / "queries.jsonl").read_text("utf-8").splitlines()]
    everyday = (Path(__file__).parent / "data/everyday_prompts.txt").read_text("utf-8").splitlines()
    outcomes: dict[str, Counter[str]] = {"answerable": Counter(), "unanswerable": Counter(), "everyday": Counter()}
    with tempfile.TemporaryDirectory() as scratch:
        for repo in sorted({query["repo"] for query in queries}):
            name = repo.replace("/", "+")
            root = shutil.copytree(arguments.data / "adr" / name, Path(scratch, name))
            subprocess.run(["git", "init", "-q"], cwd=root, check=True)
            project = Sidecar(Home(Path(scratch, "home")), root).project()
            cases = [("everyday", prompt, []) for prompt in everyday] + [
                ("answerable" if one["relevant"] else "unanswerable", one["query"], one["relevant"] + one["also_ok"])
                for one in queries
                if one["repo"] == repo
            ]
            for kind, prompt, right in cases:
                found = worth_volunteering(project.snapshot(), prompt)
                outcome = "silent" if not found else "right" if any(m.node.path in right for m in found) else "wrong"
                outcomes[kind][outcome] += 1
                if arguments.show and outcome == "wrong":
                    print(f"{kind}: {prompt} -> {found[0].node.title} {found[0].reason[:80]}")
    for kind, counts in outcomes.items():
        print(f"{kind}: {counts.total()} prompts, " + ", ".join(f"{n} {name}" for name, n in sorted(counts.items())))


if __name__ == "__main__":
    main()
