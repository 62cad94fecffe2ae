"""The workflow that reviews each pull request on GitHub."""

import re
from pathlib import Path

from sidecar.connect import EditedFile, Setup
from sidecar.disk.files import inside, write_atomic
from sidecar.model.errors import InvalidError, RefusedError

PATH = ".github/workflows/decisions.yml"
_HEADING = "# Written by `decide connect github`.\n"
_WORKFLOW = """\
name: Decisions
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
permissions:
  contents: read
  pull-requests: write
concurrency:
  group: decisions-${{ github.ref }}
  cancel-in-progress: true
jobs:
  decisions:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
ACTION
        with:
          strict: true
          comment: true
"""
_FROM_A_VARIABLE = """\
      - if: ${{ !vars.DECIDE_REPOSITORY }}
        run: echo "::error::Set the variable DECIDE_REPOSITORY to the OWNER/NAME that holds Decision Sidecar."; exit 1
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.DECIDE_REPOSITORY }}
          path: .decision-sidecar
          persist-credentials: false
      - uses: ./.decision-sidecar"""
_NAME_IT = (
    "Set the repository's Actions variable DECIDE_REPOSITORY to the OWNER/NAME that holds Decision Sidecar, "
    "or run this again with --action OWNER/NAME@REF."
)
_REQUIRE_IT = (
    "Commit the file and .decisions/, make the `decisions` check required, and create the label weakening-approved."
)


def connect(repository: Path | None, action: str = "", *, remove: bool = False, dry_run: bool = False) -> Setup:
    """`action` is where GitHub finds the action. A workflow that someone has edited is never written over."""
    if not repository:
        raise RefusedError("This folder is not in a git repository, so it can't have a workflow.")
    if action and not re.fullmatch(r"[\w.-]+/[\w./-]+@[\w./-]+", action):
        raise InvalidError("--action is OWNER/NAME@REF: the repository that holds Decision Sidecar, and its version.")
    file = inside(repository, PATH)
    old = file.read_text("utf-8-sig", "replace") if file.exists() else ""
    named = found[1] if (found := re.search(r"uses: (\S+@\S+)\n +with:\n +strict", old)) else ""
    if old and old != _text(named):
        raise RefusedError(f"{PATH} has been edited, or is another workflow. Change it or delete it yourself.")
    new = "" if remove else _text(action or named)
    if not dry_run and new != old:
        write_atomic(file, new.encode()) if new else file.unlink()
    edits = () if new == old else tuple(new.splitlines() or ["The file is removed."])
    notices = () if remove else (_REQUIRE_IT,) if action or named else (_NAME_IT, _REQUIRE_IT)
    return Setup("GitHub", (EditedFile(file, edits),), notices)


def _text(action: str) -> str:
    return _HEADING + _WORKFLOW.replace("ACTION", f"      - uses: {action}" if action else _FROM_A_VARIABLE)
