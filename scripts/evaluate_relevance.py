"""Measure `decide why` against the ADRs that authors cite in their own source comments.

    python scripts/evaluate_relevance.py DATA CHECKOUTS [--also NAME=ADR_FOLDER]...

DATA holds file_links.jsonl, with lines of {"repo": "owner/name", "path": ..., "adrs": [...]}. CHECKOUTS holds a
checkout for each name. `--also` adds another checkout there, whose links are extracted from its comments.
Checkouts are only read: each condition runs in a copy, with a DECIDE_HOME of its own.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean

from sidecar.disk.home import Home
from sidecar.model.results import Match
from sidecar.relevance import on_file
from sidecar.service import Sidecar
from sidecar.workspace.project import Project

CITING = re.compile(r"(?i)\badrs?\b|adr[-_ ]?\d|\b(ARCH|GEN|CI|LEGAL)-\d")
SOURCE = re.compile(r"\.(py|rs|go|java|kt|rb|ex|cs|[cm]?[jt]sx?)$")
COMMENT = re.compile(r'^\s*(?:\*|""")|//|/\*|#\s')
CONDITIONS = {
    "one": "only the file asked about loses its citations",
    "all": "every labelled file loses them",
    "bare": "every labelled file loses them, and the history is one commit",
}

Links = dict[str, list[str]]


def git(root: Path, *arguments: str) -> str:
    identity = ("-c", "user.name=evaluation", "-c", "user.email=evaluation@example.invalid")
    return subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True, text=True).stdout


def given_links(data: Path) -> dict[str, Links]:
    links: dict[str, Links] = defaultdict(dict)
    for line in (data / "file_links.jsonl").read_text(encoding="utf-8").splitlines():
        link = json.loads(line)
        links[link["repo"].partition("/")[2]][link["path"]] = link["adrs"]
    return links


def extracted_links(root: Path, folder: str) -> Links:
    """This shares no code with the product, so that a fault in reading citations can't choose the labels."""
    paths = git(root, "ls-files", "-z").split("\0")
    by_number = defaultdict(list)
    for path in paths:
        if numbered := re.fullmatch(rf"(?i){re.escape(folder)}/(?:adr-)?(\d+)-[^/]*\.md", path):
            by_number[int(numbered[1])].append(path)
    links = {}
    for path in filter(SOURCE.search, paths):
        comments = "\n".join(filter(COMMENT.search, (root / path).read_text(errors="replace").split("\n")))
        numbers = {int(number) for number in re.findall(r"\bADR[- ]?(\d+)", comments)}
        if adrs := sorted(adr for number in numbers for adr in by_number[number]):
            links[path] = adrs
    return links


def strip(file: Path) -> bytes:
    """Delete the lines that cite an ADR, and return what the file held."""
    before = file.read_bytes()
    lines = before.decode(errors="replace").split("\n")
    file.write_bytes("\n".join(line for line in lines if not CITING.search(line)).encode())
    return before


@contextmanager
def copy_of(source: Path, links: Links, condition: str) -> Iterator[tuple[Path, Path]]:
    """A checkout in a condition, and an empty DECIDE_HOME."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        root = folder / source.name
        git(folder, "clone", "--quiet", "--shared", "--no-checkout", str(source.resolve()), str(root))
        shutil.copytree(source, root, symlinks=True, ignore=shutil.ignore_patterns(".git"), dirs_exist_ok=True)
        git(root, "read-tree", "HEAD")
        for path in links if condition != "one" else ():
            strip(root / path)
        if condition == "bare":
            shutil.rmtree(root / ".git")
            for arguments in (("init", "--quiet"), ("add", "--all"), ("commit", "--quiet", "--message", "Start")):
                git(root, *arguments)
        yield root, folder / "decide-home"


def without_citations(project: Project, root: Path, path: str) -> list[Match]:
    before = strip(root / path)
    found = on_file.for_file(project.snapshot(), path)
    (root / path).write_bytes(before)
    return found


def is_hint(match: Match) -> bool:
    return not match.weak and match.signal in on_file.INFERRED


def measure(root: Path, home: Path, links: Links, size: int) -> Counter[str]:
    project = Sidecar(Home(home), root).project()
    counts: Counter[str] = Counter()
    for path in random.Random(0).sample(sorted(links), min(size, len(links))):
        found = without_citations(project, root, path)
        assert all(match.signal != "citation" for match in found), f"a citation is left in {path}"
        right = [any(node.path in links[path] for node in (match.node, *match.replaces)) for match in found]
        hints = [ok for ok, match in zip(right, found, strict=True) if is_hint(match)]
        counts.update(files=1, top1=any(right[:1]), top3=any(right[:3]))
        counts.update(hinted=bool(hints), hints=len(hints), cited=sum(hints))
    return counts


def print_hints(root: Path, home: Path, size: int) -> None:
    """For judging precision: authors cite only some of what applies, and only in some files."""
    project = Sidecar(Home(home), root).project()
    paths = [path for path in sorted(git(root, "ls-files", "-z").split("\0")) if SOURCE.search(path)]
    for path in random.Random(11).sample(paths, min(size, len(paths))):
        print(f"{root.name}/{path}")
        for match in without_citations(project, root, path):
            if is_hint(match):
                print(f"    line {match.line}: {match.node.id} {match.node.title} ({match.reason})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--also", action="append", default=[], metavar="NAME=ADR_FOLDER")
    parser.add_argument("--condition", action="append", choices=CONDITIONS, help="default: each")
    parser.add_argument("--files", type=int, default=100, help="the most files to ask about in a repository")
    parser.add_argument("--hints", action="store_true", help="instead, print the hints on random source files")
    options = parser.parse_args()
    groups = {"given": given_links(options.data), "extracted": {}}
    for name, _, folder in (also.partition("=") for also in options.also):
        groups["extracted"][name] = extracted_links(options.checkouts / name, folder)

    if options.hints:
        for name in (name for repositories in groups.values() for name in repositories):
            with copy_of(options.checkouts / name, {}, "one") as (root, home):
                print_hints(root, home, options.files)
        return
    for condition in options.condition or CONDITIONS:
        print(f"\n{condition}: {CONDITIONS[condition]}")
        print(f"{'':20} files  top 1  top 3  hinted  hints that the authors cite")
        for group, repositories in groups.items():
            shares = []
            for name, links in repositories.items():
                with copy_of(options.checkouts / name, links, condition) as (root, home):
                    counts = measure(root, home, links, options.files)
                shares.append([counts[key] / counts["files"] for key in ("top1", "top3", "hinted")])
                row = "".join(f"{share:7.0%}" for share in shares[-1])
                print(f"{name:20} {counts['files']:5}{row}   {counts['cited']} of {counts['hints']}", flush=True)
            if shares:
                print(
                    f"{'mean, ' + group:26}" + "".join(f"{mean(column):7.0%}" for column in zip(*shares, strict=True))
                )


if __name__ == "__main__":
    main()
