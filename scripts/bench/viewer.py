"""How soon the viewer can be used in Chromium, and how soon the slower parts follow.

    viewer.py [--decisions 10000] [--files 2000] [--rounds 5] [--adrs]

Each round starts a new `decide ui`, and times run from the browser's navigation. The page counts as usable once the
overview and the list are drawn and a click on a row has brought that decision's detail. The first round warms the
caches on disk and is left out. It exits with 1 if the median is over a second, or if lint's results come first.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import corpus
import served
from harness import CHECKS, Workspace
from playwright.sync_api import Browser, sync_playwright

TARGET_MILLISECONDS = 1000
PLANTED_EVERY = 50
USABLE, LINT = "Usable", "Lint's results"
SIGNS = {
    "Overview and list drawn": "body:has(#lately .line) .result",
    USABLE: "#detail section",
    "Every decision loaded": "#connection.live",
    LINT: "#today .figure[data-state=violation]",
    "The map of folders": ".tile",
}
WATCH = """(signs) => {
  window.seen = {};
  const look = () => {
    for (const [name, sign] of Object.entries(signs))
      if (!(name in seen) && document.querySelector(sign)) {
        seen[name] = performance.now();
        if (Object.keys(seen).length === 1) document.querySelector(".result").click();
      }
    requestAnimationFrame(look);
  };
  look();
}"""


def build(ours: Workspace, decisions: int, files: int, as_adrs: bool) -> None:
    chance = random.Random(1)
    for n in range(files):
        path = ours.root / f"src/{corpus.COMMON[n % 40]}/part{n % 7}/module{n}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("import planted\n" * (n % PLANTED_EVERY == 0) + corpus.source(chance, 100))
    (ours.root / "docs/adr").mkdir(parents=True)
    for n, node in enumerate(corpus.nodes(decisions, 0, 1) if as_adrs else (), 1):
        text = f"# {node.title}\n\nDate: 2025-01-01\n\n## Status\n\nAccepted\n\n## Decision\n\n{node.rationale}\n"
        (ours.root / f"docs/adr/{n:05}-record.md").write_text(text)
    ours.run("git", "init")
    ours.run("git", "add", ".")
    ours.run("git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "commit", "-m", "Start")
    ours.run("decide", "config", "embedder", "none")
    if not as_adrs:
        ours.run(sys.executable, corpus.__file__, ours.root, decisions, min(CHECKS, decisions // 5))
    ours.run("decide", "add", "-d", "Never import planted", "--forbid-import", "planted", "--force")


def one_round(browser: Browser, ours: Workspace) -> dict[str, float]:
    with served.running(ours, "ui", "--json") as process, browser.new_page() as page:
        page.add_init_script(f"({WATCH})({json.dumps(SIGNS)})")
        page.goto(json.loads(process.stdout.readline())["url"])
        page.wait_for_function("count => Object.keys(seen).length === count", arg=len(SIGNS), timeout=300_000)
        return page.evaluate("seen")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--decisions", type=int, default=10_000, choices=range(1, 10_001), metavar="COUNT")
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--adrs", action="store_true", help="Write the decisions as ADR files, not into the table.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        ours = Workspace(Path(os.path.realpath(folder), "shop"), Path(folder, "home"))
        build(ours, given.decisions, given.files, given.adrs)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        rounds = [one_round(browser, ours) for _ in range(given.rounds + 1)][1:]
    medians = {name: statistics.median(one[name] for one in rounds) for name in SIGNS}
    for name, milliseconds in medians.items():
        print(f"{name:<26}{milliseconds:>8,.0f} ms")
    return int(not medians[USABLE] <= min(TARGET_MILLISECONDS, medians[LINT]))


if __name__ == "__main__":
    sys.exit(main())
