"""`python -m sidecar.lsp.operations`: the language server's worker. It answers one line of JSON with another."""

import json
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from pydantic import Field

from sidecar.model.errors import DecideError
from sidecar.model.records import Caller
from sidecar.present import (
    coverage_json,
    decision_json,
    history_json,
    import_report,
    lint_json,
    sync_report,
    viewer_json,
    viewer_page,
)
from sidecar.present.shapes import Json
from sidecar.service import (
    Home,
    Project,
    Sidecar,
    configuring,
    coverage,
    decisions,
    history,
    lint,
    pinning,
    receipts,
    search,
    sync,
)
from sidecar.service.arguments import Arguments, DecisionFields, TrialFields
from sidecar.service.graph import feed
from sidecar.service.transfer import importing
from sidecar.service.warm_up import warm_up

CALLER = Caller("editor")
_warm_up_once = cache(warm_up)


class Add(DecisionFields):
    globally: bool = Field(False, alias="global")
    force: bool = False


class Update(DecisionFields):
    id: str


class Judgement(Arguments):
    id: str
    path: str


class Search(Arguments):
    query: str


class About(Arguments):
    id: str = ""


class GraphQuestion(Arguments):
    resource: str
    params: dict[str, str] = Field(default_factory=dict)


class Import(Arguments):
    path: Path
    dry_run: bool = Field(False, alias="dryRun")


class Key(Arguments):
    key: str


def _add(project: Project, arguments: Add) -> Json:
    added = decisions.add(project, CALLER, arguments, force=arguments.force, globally=arguments.globally)
    return decision_json.added(receipts.added(project, added))


def _update(project: Project, arguments: Update) -> Json:
    return decision_json.written(receipts.written(project, decisions.update(project, CALLER, arguments.id, arguments)))


def _pin(project: Project, arguments: Judgement) -> Json:
    return decision_json.written(receipts.plain(project, pinning.pin(project, CALLER, arguments.id, arguments.path)))


def _dismiss(project: Project, arguments: Judgement) -> Json:
    return decision_json.written(
        receipts.plain(project, pinning.dismiss(project, CALLER, arguments.id, arguments.path))
    )


def _search(project: Project, arguments: Search) -> Json:
    _warm_up_once(project.sidecar)
    return decision_json.ranking(search.search(project.snapshot(), arguments.query, limit=20, model="local"))


def _history(project: Project, arguments: About) -> Json:
    return history_json.entries(history.entries([project], limit=200, reference=arguments.id))


def _lint(project: Project, arguments: Arguments) -> Json:
    return lint_json.report(lint.run(project))


def _coverage(project: Project, arguments: Arguments) -> Json:
    return coverage_json.coverage(coverage.coverage(project))


def _try_checks(project: Project, arguments: TrialFields) -> Json:
    checks = [one.check() for one in arguments.checks]
    return coverage_json.trials(coverage.try_checks(project, checks, arguments.id, arguments.samples))


def _graph(project: Project, arguments: About) -> Json:
    return {"html": viewer_page.empty(arguments.id)}


def _graph_data(project: Project, arguments: GraphQuestion) -> Json:
    return {"result": viewer_json.answer(feed.answer(project, arguments.resource, arguments.params))}


def _sync(project: Project, arguments: Arguments) -> Json:
    return sync_report.as_json(sync.sync(project, CALLER))


def _import(project: Project, arguments: Import) -> Json:
    path, dry_run = arguments.path, arguments.dry_run
    report = importing.import_path(project, Caller("import"), path, overwrite=False, globally=False, dry_run=dry_run)
    return import_report.as_json(report)


def _set_up(project: Project, arguments: Key) -> Json:
    configuring.set_up_gemini(project.sidecar.home, arguments.key)
    return {"summary": "Gemini accepted the key. `decide setup --remove` goes back to the local model."}


OPERATIONS: dict[str, tuple[type[Arguments], Callable[[Project, Any], Json]]] = {
    "add": (Add, _add),
    "update": (Update, _update),
    "pin": (Judgement, _pin),
    "dismiss": (Judgement, _dismiss),
    "search": (Search, _search),
    "history": (About, _history),
    "lint": (Arguments, _lint),
    "coverage": (Arguments, _coverage),
    "tryChecks": (TrialFields, _try_checks),
    "setUp": (Key, _set_up),
    "sync": (Arguments, _sync),
    "import": (Import, _import),
    "graph": (About, _graph),
    "graphData": (GraphQuestion, _graph_data),
}


def main() -> None:
    replies_out = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints goes to the log
    sidecars: dict[str, Sidecar] = {}
    for line in sys.stdin.buffer:
        name, root, given = json.loads(line)
        arguments, operation = OPERATIONS[name]
        try:
            sidecar = sidecars[root] = sidecars.get(root) or Sidecar(Home(), Path(root))
            reply = operation(sidecar.project(), arguments.parse(given))
        except (DecideError, OSError) as error:
            reply = {"error": str(error)}
        replies_out.write(json.dumps(reply, default=msgspec.to_builtins).encode() + b"\n")
        replies_out.flush()
    os._exit(0)  # every write is on disk, and a download in another thread must not keep us


if __name__ == "__main__":
    main()
