"""`python -m sidecar.lsp.operations`: the language server's worker. It answers one line of JSON with another."""

import json
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from pydantic import Field, SkipValidation

from sidecar.lsp import wording, writes
from sidecar.model.errors import DecideError
from sidecar.model.records import Caller
from sidecar.present import (
    coverage_json,
    decision_json,
    enforce_prompt,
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
    history,
    lint,
    search,
    sync,
    waivers,
)
from sidecar.service.arguments import Arguments, TrialFields
from sidecar.service.graph import feed
from sidecar.service.transfer import importing
from sidecar.service.warm_up import warm_up

_warm_up_once = cache(warm_up)
_NO_CHECKS = "No decision in force has a check. Add one on a decision's page, or run Enforce with an Agent."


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


class Paths(Arguments):
    paths: list[str]


class Trial(writes.TypedChecks, TrialFields):
    unsaved: SkipValidation[dict[str, str]] = Field(default_factory=dict)
    """Validation would strip each text, and so move its lines."""


class Key(Arguments):
    key: str


def _search(project: Project, arguments: Search) -> Json:
    _warm_up_once(project.sidecar)
    found = search.search(project.snapshot(), arguments.query, limit=20, model="local")
    reply = decision_json.ranking(found)
    for row, match in zip(reply["results"], found.matches, strict=True):
        row["caveat"] = match.node.caveat
    return reply


def _history(project: Project, arguments: About) -> Json:
    entries = history.entries([project], limit=200, reference=arguments.id)
    more = ({"key": one.revision.record.key, "inWords": wording.changes(one)} for one in entries)
    return {"entries": [history_json.entry(one) | own for one, own in zip(entries, more, strict=True)]}


def _try_checks(project: Project, arguments: Trial) -> Json:
    checks = [one.check() for one in arguments.checks]
    trials = coverage.try_checks(project, checks, arguments.id, arguments.samples, arguments.unsaved)
    return coverage_json.trials(trials)


def _scan(project: Project, arguments: Paths) -> Json:
    report = lint.run(project, [f"{project.root}/{path}" for path in arguments.paths])
    return {"findings": report.findings, "notices": [_NO_CHECKS if n == lint.NO_CHECKS else n for n in report.notices]}


def _waivers(project: Project, arguments: Arguments) -> Json:
    return lint_json.waivers(waivers.listing(project, authors=False))


def _enforce_prompt(project: Project, arguments: About) -> Json:
    return {"prompt": enforce_prompt.text([project.snapshot().get(arguments.id).id] if arguments.id else [])}


def _graph(project: Project, arguments: About) -> Json:
    return {"html": viewer_page.empty(arguments.id)}


def _graph_data(project: Project, arguments: GraphQuestion) -> Json:
    if arguments.resource == "search":
        _warm_up_once(project.sidecar)
    return {"result": viewer_json.answer(feed.answer(project, arguments.resource, arguments.params))}


def _sync(project: Project, arguments: Arguments) -> Json:
    return sync_report.as_json(sync.sync(project, writes.CALLER))


def _import(project: Project, arguments: Import) -> Json:
    path, dry_run = arguments.path, arguments.dry_run
    report = importing.import_path(project, Caller("import"), path, overwrite=False, globally=False, dry_run=dry_run)
    return import_report.as_json(report)


def _set_up(project: Project, arguments: Key) -> Json:
    configuring.set_up_gemini(project.sidecar.home, arguments.key)
    return {"summary": "Gemini accepted the key. `decide setup --remove` goes back to the local model."}


OPERATIONS: dict[str, tuple[type[Arguments], Callable[[Project, Any], Json]]] = {
    **writes.OPERATIONS,
    "search": (Search, _search),
    "history": (About, _history),
    "tryChecks": (Trial, _try_checks),
    "scan": (Paths, _scan),
    "enforcePrompt": (About, _enforce_prompt),
    "waivers": (Arguments, _waivers),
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
