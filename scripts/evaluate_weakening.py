"""What `decide lint --diff` reports as weakened in a repository's last commits, once checks are added to each.

The checks never change, so each report is of code that was moved or hidden, or else is false.

python scripts/evaluate_weakening.py REPOSITORY [--commits N] [--until REV] [--files GLOB...]

The repository is not changed. If it has ADRs, the oldest one carries the checks. `--files` limits the pattern and
import checks to a part of the sources, so that ordinary refactoring crosses their edge.
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

SOURCES = ["src/**", "httpx/**", "scripts/**"]
CHECKS = [
    {"kind": "pattern", "match": "print($$$)", "language": "python", "files": SOURCES},
    {"kind": "pattern", "match": "console.log($$$)", "language": "typescript", "files": SOURCES},
    {"kind": "import", "match": "typing", "except": ["tests/"]},
    {"kind": "import", "match": "fs", "except": ["tests/"]},
    {"kind": "regex", "match": "http://|TODO", "files": ["*.md", "*.py", "*.ts"]},
    {"kind": "require", "match": "^(import|from) ", "files": ["*.py", "*.ts"]},
    {"kind": "frozen", "files": ["/LICENSE*"]},
]


def run(root: Path, *command: str, ok: tuple[int, ...] = (0,)) -> str:
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    if done.returncode not in ok:
        raise SystemExit(done.stderr)
    return done.stdout


def add_checks(root: Path, files: list[str]) -> None:
    decisions = json.loads(run(root, "decide", "list", "--json", "--status", "active"))["results"]
    limited = [one | {"files": files} if files and one["kind"] in ("pattern", "import") else one for one in CHECKS]
    checks = ("--checks", json.dumps(limited))
    if decisions:
        run(root, "decide", "edit", min(one["id"] for one in decisions), *checks)
    else:
        run(root, "decide", "add", "-d", "Keep to the house rules", *checks)
        run(root, "decide", "sync")
    run(root, "decide", "baseline")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--commits", type=int, default=50)
    parser.add_argument("--until", default="HEAD")
    parser.add_argument("--files", nargs="+", default=[])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "clone")
        os.environ |= {"DECIDE_HOME": f"{folder}/home", "HF_HUB_OFFLINE": "1"}
        run(Path(folder), "git", "clone", "--quiet", "--shared", str(given.repository.resolve()), str(root))
        first, *commits = run(
            root, "git", "rev-list", "--first-parent", "--reverse", f"-{given.commits + 1}", given.until
        ).split()
        git = ("git", "-c", "user.name=evaluation", "-c", "user.email=evaluation@example.com")
        run(root, *git, "checkout", "--quiet", "-B", "replay", first)
        add_checks(root, given.files)
        run(root, *git, "add", "--force", ".decisions")
        run(root, *git, "commit", "--quiet", "-m", "Add checks")
        weakened, moves, kinds = 0, 0, Counter[str]()
        for commit in commits:
            run(root, *git, "restore", "--staged", "--worktree", f"--source={commit}", "--", ".", ":!.decisions")
            run(root, *git, "commit", "--quiet", "--allow-empty", "-m", commit)
            report = json.loads(run(root, "decide", "lint", "--diff", "HEAD~", "--json", ok=(0, 1)))
            moves += len(run(root, *git, "diff", "--name-only", "--diff-filter=RD", "HEAD~").splitlines())
            weakened += len(report["weakened"])
            kinds.update(one["kind"] for one in report["findings"])
            for one in report["weakened"]:
                print(commit[:8], one["how"], one["message"], flush=True)
        print(f"{len(commits)} commits, {moves} files moved or deleted, {weakened} weakened")
        print("Findings:", dict(kinds))


if __name__ == "__main__":
    main()
