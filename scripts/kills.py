"""Kill writers at random during writes, compaction, import and sync, and check that nothing acknowledged is lost.

python scripts/kills.py [KILLS]
"""

import itertools
import json
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from sidecar.disk.home import Home
from sidecar.model.query import DECISIONS
from sidecar.model.records import Caller
from sidecar.service import Sidecar, decisions, sync
from sidecar.service.arguments import DecisionFields
from sidecar.service.transfer import importing
from sidecar.store import location

PHASES = ("write", "compaction", "import", "sync")
BATCH = 20
CALLER = Caller("cli")


def work(phase: str, name: str, home: Path, root: Path, parent: Connection) -> None:
    """Write until killed. A title is sent to the parent only after the call that wrote it has returned."""
    project = Sidecar(Home(home), root).project()
    if phase == "compaction":
        location.COMMITS_PER_COMPACTION = 2  # so that most of the time is spent compacting
    for number in itertools.count():
        scope = f"{name}x{number}"
        titles = [f"{scope} {n}" for n in range(BATCH if phase == "import" else 1)]
        if phase == "import":
            file = home / f"{name}.json"
            file.write_text(json.dumps([{"decision": title, "scope": "Imported"} for title in titles]))
            importing.import_path(project, CALLER, file, overwrite=False, globally=False, dry_run=False)
        else:
            fields = {"decision": titles[0], "kind": "fork", "context": scope, "alternatives": ["Another way"]}
            decisions.add(project, CALLER, DecisionFields.parse(fields), force=True)
        parent.send(titles)
        if phase == "sync":
            sync.sync(project, CALLER)


def verify(home: Path, root: Path, acknowledged: set[str]) -> None:
    from sidecar.store import repair

    project = Sidecar(Home(home), root).project()
    view = project.snapshot()
    nodes = view.nodes(DECISIONS)
    titles = Counter(node.title for node in nodes)
    assert not view.problems, view.problems
    assert not acknowledged - titles.keys(), f"lost: {acknowledged - titles.keys()}"
    assert len(titles) == len({node.id for node in nodes}) == len(nodes), "a record or an id is repeated"
    batches = Counter(node.title.split()[0] for node in nodes if node.scope == "Imported")
    assert set(batches.values()) <= {BATCH}, "part of an import was kept"
    with project.log.lock():
        rows = repair.scan(project.log.location)
        assert [row.seq for row in rows] == list(range(1, len(rows) + 1)), "the log has a gap or a repeat"
        assert repair.cache_agrees(Home(home).workspace_cache(project.name), project.log.location, rows)


def run(kills: int, folder: Path, seed: int = 1) -> Counter[str]:
    """Two writers at a time share a workspace, which is replaced every 20 kills to keep the checks quick."""
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["__main__", "pyarrow", "lance_namespace"])  # LanceDB itself must not be forked
    chance, totals = random.Random(seed), Counter()
    for number in range(0, kills, 2):
        if number % 20 == 0:
            home, root, acknowledged = folder / f"home{number}", folder / f"repo{number}", set()
            subprocess.run(["git", "init", "-q", root], check=True)
            home.mkdir()
            (home / "config.json").write_text('{"embedder": "none"}')
        writers = []
        for n in (number, number + 1):
            ours, theirs = processes.Pipe(duplex=False)
            writers.append((processes.Process(target=work, args=(PHASES[n % 4], f"w{n}", home, root, theirs)), ours))
            writers[-1][0].start()
            theirs.close()
            totals[f"kills during {PHASES[n % 4]}"] += 1
        before = len(acknowledged)
        for _, pipe in writers:
            acknowledged.update(pipe.recv())
        for writer, _ in chance.sample(writers, 2):
            time.sleep(chance.random() / 5)
            writer.kill()
            writer.join()
            assert writer.exitcode < 0, "a writer failed by itself"
        for _, pipe in writers:
            with pipe, suppress(EOFError):
                while True:
                    acknowledged.update(pipe.recv())
        verify(home, root, acknowledged)
        totals["acknowledged decisions, none lost"] += len(acknowledged) - before
    return totals


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for what, count in run(int(sys.argv[1]) if sys.argv[1:] else 500, Path(os.path.realpath(temporary))).items():
            print(f"{count:6} {what}")
