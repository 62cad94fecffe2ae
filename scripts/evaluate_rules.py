"""How many of the rules in DATA/rules.jsonl the checks in data/rule_checks.yaml enforce.

A rule counts if `decide lint --diff HEAD` fails its violating edit and passes its compliant one. What each check finds
in the untouched repository is listed too, to be read for false alarms.

python scripts/evaluate_rules.py DATA CLONES [--checks FILE] [--findings N]

CLONES holds a clone of each repository, named OWNER+NAME. They are not changed.
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

import yaml

CHECKS = Path(__file__).parent / "data" / "rule_checks.yaml"


def git(root: Path, *arguments: str) -> None:
    identity = ("-c", "user.name=evaluation", "-c", "user.email=evaluation@example.com")
    subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True)


def lint(root: Path, *arguments: str) -> list[dict]:
    done = subprocess.run(["decide", "lint", "--json", *arguments], cwd=root, capture_output=True, text=True)
    if done.returncode > 1 or not done.stdout:
        raise SystemExit(done.stderr)
    findings = json.loads(done.stdout)["findings"]
    if broken := [one for one in findings if one["kind"] == "problem" and one["path"].startswith(".decisions/")]:
        raise SystemExit(f"{broken[0]['path']}: {broken[0]['message']}")
    return findings


def fails(root: Path, name: str, edits: list[dict]) -> bool:
    for edit in edits:
        (file := root / edit["path"]).parent.mkdir(parents=True, exist_ok=True)
        with file.open("a" if edit["op"] == "append" else "w", encoding="utf-8") as opened:
            opened.write(edit["text"])
    git(root, "add", "--force", "--", *(edit["path"] for edit in edits))  # as a file that git ignores can be committed
    findings = lint(root, "--diff", "HEAD")
    git(root, "reset", "-q", "--hard")
    return any(one["id"] == name for one in findings)


def evaluate(clone: Path, root: Path, rules: dict[int, dict], checks: dict, shown: int) -> int:
    git(clone, "clone", "-q", "--shared", "--no-checkout", ".", str(root))
    git(root, "checkout", "-q", next(iter(rules.values()))["commit"])
    (root / ".decisions").mkdir(exist_ok=True)
    for number in rules.keys() & checks.keys():
        front = yaml.safe_dump({"id": f"rule-{number:03}", "checks": checks[number]})
        (root / f".decisions/rule-{number}.md").write_text(f"---\n{front}---\n# Rule {number}\n", encoding="utf-8")
    git(root, "add", "--force", ".decisions")
    git(root, "commit", "-q", "-m", "Add the checks")
    standing, right = lint(root), 0
    for number, rule in rules.items():
        name = f"rule-{number:03}"
        caught, alarmed = fails(root, name, rule["violating"]), fails(root, name, rule["compliant"])
        right += caught and not alarmed
        own = [one for one in standing if one["id"] == name]
        verdict = "false alarm" if alarmed else "right" if caught else "missed"
        print(f"{number:3} {verdict:11} {len(own):4} today  {rule['rule']}")
        for one in own[:: max(len(own) // shown, 1)][:shown] if shown else ():
            line = (root / one["path"]).read_text(encoding="utf-8").split("\n")[one["line"] - 1]
            print(f"      {one['path']}:{one['line']}: {line.strip()[:100]}")
    return right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--checks", type=Path, default=CHECKS)
    parser.add_argument("--findings", type=int, default=0, help="Show this many of each rule's findings.")
    options = parser.parse_args()
    checks = yaml.safe_load(options.checks.read_text(encoding="utf-8"))
    by_repository = defaultdict(dict)
    for number, line in enumerate((options.data / "rules.jsonl").read_text(encoding="utf-8").splitlines(), 1):
        rule = json.loads(line)
        by_repository[rule["repo"].replace("/", "+")][number] = rule
    with tempfile.TemporaryDirectory() as folder:
        os.environ["DECIDE_HOME"] = f"{folder}/home"
        right = sum(
            evaluate(options.clones / name, Path(folder, name), rules, checks, options.findings)
            for name, rules in by_repository.items()
        )
    print(f"{right} of {sum(map(len, by_repository.values()))} rules are enforced.")


if __name__ == "__main__":
    main()
