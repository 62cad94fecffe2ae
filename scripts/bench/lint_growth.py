"""How the time of `decide lint` grows with files and with checks, and how it compares with the ast-grep CLI.

    lint_growth.py [--files 5000] [--checks 200] [--ast-grep PROGRAM]

Each module has a check of its own, of each kind in turn, under a glob that starts with `**`. Growth is the CPU time
beyond start-up, as a multiple of that at a quarter of the size: 4 is linear, and 16 is files times checks.
It exits with 1 if any growth is over 6, or if the findings aren't those that were planted.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

BODY = "".join(
    f"def step_{n}(order, tax=None):\n    return total(order.lines, {n}) + rate('a', tax)\n\n\n" for n in range(25)
)
PLANTED_EVERY = 50
MOST_GROWTH = 6


def mixed(n: int) -> dict:
    files = f"**/part{n}/**/*.py"
    return [
        {"kind": "pattern", "match": f"old{n}.load(..., unsafe=True)", "files": files},
        {"kind": "import", "match": f"old{n}", "files": files},
        {"kind": "regex", "match": rf"old{n}\.load", "files": files},
        {"kind": "require", "match": "^def step_", "files": files},
        {"kind": "path", "match": r"/f\d+\.py$", "files": files},
        {
            "kind": "companion",
            "match": f"src/part{n}/m/$NAME.py",
            "contains": "step",
            "files": f"**/part{n}/m/$NAME.py",
        },
    ][n % 6]


def pattern(n: int) -> dict:
    return {"kind": "pattern", "match": f"old{n}.load($$$)", "language": "python"}


def build(root: Path, files: int, checks: int, check: Callable[[int], dict]) -> int:
    """Returns the number of violations planted."""
    (root / ".decisions").mkdir(parents=True)
    for n in range(checks):
        front = f"id: rule-{n + 1:03}\nchecks: [{json.dumps(check(n))}]"
        (root / f".decisions/rule-{n}.md").write_text(f"---\n{front}\n---\n# Rule {n}\n")
    planted = 0
    for n in range(files):
        part = n % checks
        breaks = n % PLANTED_EVERY == 1 and check(part)["kind"] in ("pattern", "import", "regex")
        (folder := root / f"src/part{part}/m").mkdir(parents=True, exist_ok=True)
        (folder / f"f{n}.py").write_text(BODY + f"import old{part}\nold{part}.load(a, unsafe=True)\n" * breaks)
        planted += breaks
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"]
    for command in (["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "Start"]):
        subprocess.run(["git", *command], cwd=root, check=True)
    return planted


def timed(root: Path, *command: str) -> tuple[float, float, str]:
    """The median CPU and wall seconds of three runs, after one that warms the caches, and the output."""
    runs = []
    for _ in range(4):
        before, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
        output = subprocess.run(command, cwd=root, capture_output=True, text=True).stdout
        runs.append((sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, time.perf_counter() - start))
    cpu, wall = map(statistics.median, zip(*runs[1:], strict=True))
    return cpu, wall, output


def lint(root: Path, files: int, checks: int, check: Callable[[int], dict]) -> tuple[float, float]:
    planted = build(root, files, checks, check)
    cpu, wall, output = timed(root, "decide", "lint", "--json")
    if (found := len(json.loads(output)["findings"])) != planted:
        raise SystemExit(f"{found} findings, where {planted} were planted.")
    print(f"{files:6} files {checks:5} checks  {cpu:6.2f} s CPU  {wall:6.2f} s wall")
    return cpu, wall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--files", type=int, default=5000)
    parser.add_argument("--checks", type=int, default=200)
    parser.add_argument("--ast-grep", help="The ast-grep program, to time with the same patterns.")
    options = parser.parse_args()
    files, checks = options.files, options.checks
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["DECIDE_HOME"] = str(folder / "home")
        sizes = [(6, 6), (files // 4, checks // 4), (files, checks // 4), (files // 4, checks), (files, checks)]
        start_up, small, *larger = (lint(folder / str(n), *size, mixed)[0] for n, size in enumerate(sizes))
        growths = [(cpu - start_up) / (small - start_up) for cpu in larger]
        for what, growth in zip(("files", "checks", "files and checks"), growths, strict=True):
            print(f"4 times the {what}: {growth:.1f} times the work")
        if options.ast_grep:
            ours = lint(folder / "patterns", files, checks, pattern)[1]
            rules = (
                {"id": f"r{n}", "language": "python", "rule": {"pattern": pattern(n)["match"]}} for n in range(checks)
            )
            (folder / "rules.yml").write_text("\n---\n".join(map(json.dumps, rules)))
            _, theirs, output = timed(folder / "patterns", options.ast_grep, "scan", "--json", "-r", "../rules.yml")
            found = len(json.loads(output))
            print(f"ast-grep: {theirs:.2f} s wall, {found} findings. Ours takes {ours / theirs:.2f} times that.")
    raise SystemExit(max(growths) > MOST_GROWTH)


if __name__ == "__main__":
    main()
