"""Time the commands that handle every decision, here and in a checkout of an earlier commit.

    python scripts/bench/against.py WORK OTHER_CHECKOUT [--size 100000] [--rounds 1]

The other commit fills one workspace, which is kept in WORK. Each side gets a copy of it, and both run in this Python.
"""

import argparse
import os
import shutil
import statistics
import sys
from functools import partial
from pathlib import Path

import harness

# Made-up vectors take the same room as real ones, and far less time to make.
FILL = "import corpus, pathlib; corpus.REALLY_EMBEDDED = 0; corpus.fill(pathlib.Path(), {size}, {checks})"


def python(source: Path, root: Path, home: Path, *arguments: object) -> str:
    paths = os.pathsep.join(map(str, (source, source / "scripts/bench")))
    variables = {**os.environ, "DECIDE_HOME": str(home), "PYTHONPATH": paths}
    return harness.run(sys.executable, *arguments, cwd=root, variables=variables, ok=(0,))


def filled(folder: Path, source: Path, size: int) -> harness.Workspace:
    original = harness.Workspace(folder / "shop", folder / "original")
    if not (folder / "ready").exists():
        shutil.rmtree(folder, ignore_errors=True)
        harness.start_repository(original)
        python(
            source, original.root, original.home, "-c", FILL.format(size=size, checks=min(harness.CHECKS, size // 5))
        )
        shutil.rmtree(original.home / "cache")
        (folder / "ready").touch()
    return original


def seconds(source: Path, original: harness.Workspace) -> dict[str, tuple[float, float]]:
    """For each command, the time that passed and the processor time that it used."""
    home = original.home.with_name("home")
    shutil.rmtree(home, ignore_errors=True)
    shutil.copytree(original.home, home)
    original.run("git", "clean", "-fdq")
    decide = partial(python, source, original.root, home, "-m", "sidecar.cli")
    decide("search", "warm the caches")
    found = {}
    for name, *more in (("doctor",), ("export", "madr", "-o", home / "madr"), ("sync",)):
        os.sync()  # or a command would wait for the disk to take what the last one wrote
        before = os.times()
        decide(name, *more)
        _, _, user, system, passed = (now - then for now, then in zip(os.times(), before, strict=True))
        found[" ".join([name, *more[:1]])] = passed, user + system
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=lambda text: Path(text).resolve())
    parser.add_argument("other", type=lambda text: Path(text).resolve())
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    workspace = filled(options.work / f"against-{options.size}", options.other, options.size)
    rounds = [[seconds(source, workspace) for source in (harness.HERE, options.other)] for _ in range(options.rounds)]
    print("| Command | Here, s | The other commit, s | Ratio | Ratio of processor time |\n|---|---|---|---|---|")
    for command in rounds[0][0]:
        ours, theirs = ([statistics.median(one[side][command][n] for one in rounds) for n in (0, 1)] for side in (0, 1))
        ratios = " | ".join(f"{here / there:.2f}" for here, there in zip(ours, theirs, strict=True))
        print(f"| `decide {command}` | {ours[0]:.1f} | {theirs[0]:.1f} | {ratios} |")
