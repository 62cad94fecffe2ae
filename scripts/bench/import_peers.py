"""Compare `decide lint` with import-linter, tach or dependency-cruiser on one rule: the files flagged, and the time.

    import_peers.py LINT_IMPORTS SITE --package django --source django/core django/utils --forbid django/db
    import_peers.py TACH SITE --package django --source django/core django/utils --forbid django/db
    import_peers.py DEPCRUISE REPOSITORY --cruise apps/web/src --tsconfig apps/web/tsconfig.app.json \\
        --source apps/web/src/features --forbid apps/web/src/app

Install the peers outside this project; dependency-cruiser needs `typescript` beside it. Folders are given from the top
of the code, which is copied and left as it is. Times are medians of whole processes, and no peer uses a cache.
It exits with 1 if the files differ.
"""

import argparse
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness import medians, run
from peers import variables

Flagged = Callable[[], set[str]]


def ours(root: Path, options: argparse.Namespace, environment: dict[str, str]) -> Flagged:
    check = {
        "kind": "depends",
        "files": [f"/{folder}/" for folder in options.source],
        "match": f"/{options.forbid}/",
        "ignore_types": options.ignore_types,
    }
    shutil.rmtree(root / ".decisions", ignore_errors=True)
    (root / ".decisions").mkdir()
    (root / ".decisions/rule.md").write_text(f"---\nid: rule-001\nchecks: [{json.dumps(check)}]\n---\n# Keep apart\n")
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"]
    for command in (["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "Start"]):
        run("git", *command, cwd=root, variables=environment, ok=(0,))

    def flagged() -> set[str]:
        findings = json.loads(run("decide", "lint", "--json", cwd=root, variables=environment))["findings"]
        return {one["path"] for one in findings if one["id"] == "rule-001"}

    return flagged


def import_linter(root: Path, options: argparse.Namespace, environment: dict[str, str]) -> Flagged:
    top = (root / options.package).parent

    def module(folder: str) -> str:
        return ".".join((root / folder).relative_to(top).parts)

    def file(name: str) -> str:
        stem = top.joinpath(*name.split("."))
        return (stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")).relative_to(root).as_posix()

    config = root.parent / "importlinter.ini"
    config.write_text(
        f"[importlinter]\nroot_package = {module(options.package)}\n"
        f"exclude_type_checking_imports = {options.ignore_types}\n"
        "[importlinter:contract:rule]\nname = rule\ntype = forbidden\nallow_indirect_imports = True\n"
        f"forbidden_modules = {module(options.forbid)}\nsource_modules =\n"
        + "".join(f"    {module(folder)}\n" for folder in options.source)
    )
    environment = {**environment, "PYTHONPATH": str(top), "COLUMNS": "1000"}

    def flagged() -> set[str]:
        report = run(options.peer, "--no-cache", "--config", config, cwd=root.parent, variables=environment)
        if "Contracts:" not in report:
            raise RuntimeError(report)
        return set(map(file, re.findall(r"([\w.]+) ->", report)))

    return flagged


def tach(root: Path, options: argparse.Namespace, environment: dict[str, str]) -> Flagged:
    top = (root / options.package).parent

    def module(folder: str) -> str:
        return json.dumps(".".join((root / folder).relative_to(top).parts))

    (root / "tach.toml").write_text(
        f"source_roots = [{json.dumps(os.path.relpath(top, root))}]\nexclude = []\n"
        f"ignore_type_checking_imports = {json.dumps(options.ignore_types)}\n"
        f"[[modules]]\npath = {module(options.forbid)}\n"
        + "".join(
            f"[[modules]]\npath = {module(folder)}\ncannot_depend_on = [{module(options.forbid)}]\n"
            for folder in options.source
        )
    )

    def flagged() -> set[str]:
        report = json.loads(run(options.peer, "check", "--output", "json", cwd=root, variables=environment))
        errors = (one["Located"] for one in report if "Located" in one and one["Located"]["severity"] == "Error")
        return {os.path.relpath(root / one["file_path"], root) for one in errors}

    return flagged


def dependency_cruiser(root: Path, options: argparse.Namespace, environment: dict[str, str]) -> Flagged:
    project = (root / options.tsconfig).parent  # it reads a tsconfig's paths from where it is run

    def within(*folders: str) -> str:
        return "^({})/".format("|".join(re.escape(os.path.relpath(root / one, project)) for one in folders))

    rule = {"name": "rule", "from": {"path": within(*options.source)}, "to": {"path": within(options.forbid)}}
    if options.ignore_types:
        rule["to"]["dependencyTypesNot"] = ["type-only", "type-import"]
    settings = {"tsPreCompilationDeps": True, "tsConfig": {"fileName": str(root / options.tsconfig)}}
    config = root.parent / "cruiser.json"
    config.write_text(json.dumps({"forbidden": [rule], "options": settings}))
    command = [
        options.peer,
        "--config",
        config,
        "--output-type",
        "err",
        os.path.relpath(root / options.cruise, project),
    ]

    def flagged() -> set[str]:
        report = run(*command, cwd=project, variables={**environment, "NO_COLOR": "1"}, ok=(0,))
        return {os.path.relpath(project / path, root) for path in re.findall(r"warn rule: (.+?) →", report)}

    return flagged


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peer", type=os.path.abspath, help="the program lint-imports, tach or depcruise")
    parser.add_argument("code", type=Path, help="a repository, or an unpacked wheel")
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("--package", help="for import-linter and tach: the root package's folder")
    which.add_argument("--cruise", help="for dependency-cruiser: the folder that it reads")
    parser.add_argument("--tsconfig", default="tsconfig.json")
    parser.add_argument("--source", nargs="+", required=True, help="the folders that may not import")
    parser.add_argument("--forbid", required=True, help="the folder that they may not import")
    parser.add_argument("--ignore-types", action="store_true")
    parser.add_argument("--rounds", type=int, default=9, help="0 compares the files only")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as work:
        root = Path(work).resolve() / "code"
        shutil.copytree(options.code, root, symlinks=True, ignore=shutil.ignore_patterns(".git", "node_modules"))
        environment = variables(root.parent / "home", DECIDE_HOME=str(root.parent / "decide"))
        name, peer = ("import-linter", import_linter) if options.package else ("dependency-cruiser", dependency_cruiser)
        if Path(options.peer).stem == "tach":
            name, peer = "tach", tach
        contenders = {"decide": ours(root, options, environment), name: peer(root, options, environment)}
        mine, theirs = (flagged() for flagged in contenders.values())
        print(f"Files flagged: decide {len(mine)}, {name} {len(theirs)}, both {len(mine & theirs)}")
        for path in sorted(mine ^ theirs):
            print(f"  only {'decide' if path in mine else name}: {path}")
        if options.rounds:
            times = medians(contenders, options.rounds)
            print(f"decide {times['decide']:.0f} ms, {name} {times[name]:.0f} ms: {times['decide'] / times[name]:.2f}x")
    return int(mine != theirs)


if __name__ == "__main__":
    sys.exit(main())
