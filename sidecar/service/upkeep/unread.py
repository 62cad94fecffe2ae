"""What a repository has that looks like decisions, and is not read as such."""

import re
from collections import defaultdict
from contextlib import suppress
from itertools import islice

from sidecar.disk.repo_text import text_at
from sidecar.formats import config
from sidecar.formats.adr import names
from sidecar.model.errors import DecideError
from sidecar.model.records import Node
from sidecar.model.results import Problem
from sidecar.model.wording import counted
from sidecar.workspace.snapshot import Snapshot

_MOST_NAMED = 10
_MOST_OPENED = 3_000
_SIGN = re.compile(r"(?im)^#+ .{0,20}(decision|adr-\d)")


def proposals(snapshot: Snapshot) -> list[str]:
    """Advice on each folder of RFCs or proposals from which nothing is read."""
    checkout = snapshot.project.checkout
    read = {node.path for node in snapshot.filed.values()}
    return [
        f"{folder}/ looks like a folder of proposals. To read it, add it to adr.folders in {config.PATH}."
        for folder in names.proposal_folders(checkout.files() if checkout else ())
        if not any(path.startswith(f"{folder}/") for path in read)
    ]


def strays(snapshot: Snapshot) -> list[str]:
    """Advice on the documents that read as records, but whose names and folders don't say so."""
    from sidecar.workspace.files.record_text import parse

    checkout, root = snapshot.project.checkout, snapshot.project.root
    if not (checkout and root):
        return []
    known = {node.path for node in snapshot.filed.values()} | {one.path for one in snapshot.notices}
    found = []
    for path in islice((path for path in checkout.files() if path not in known and _may_stray(path)), _MOST_OPENED):
        with suppress(DecideError, OSError):
            adrs = parse(path, text, names.Evidence.BOTH).adrs if _SIGN.search(text := text_at(root, path)) else ()
            if any(adr.node.entry or _is_argued(adr.node) for adr in adrs):
                found.append(Problem(path, ""))
    advice = "It reads like a decision record, but nothing in its path says so. To read it, add its folder to "
    return [f"{_places(found)}: {advice}adr.folders, or a log to adr.logs, in {config.PATH}."] if found else []


def _is_argued(node: Node) -> bool:
    """Plans and reports have a status and a decision too, among many sections of other kinds."""
    roles = [section.role for section in node.sections if section.heading]
    return 2 * roles.count("other") <= len(roles)


def _may_stray(path: str) -> bool:
    *folders, file = path.lower().split("/")
    is_ours = not any(names.is_left_out(folder) or folder == config.FOLDER for folder in folders)
    is_page = file.endswith(tuple(names.MARKUPS)) and "template" not in file and not names.is_among_proposals(path)
    return is_page and is_ours and names.evidence_needed(path) is None


def notices(snapshot: Snapshot) -> list[str]:
    """The readers' notices, with the files that have the same one together."""
    alike: dict[str, list[Problem]] = defaultdict(list)
    for notice in snapshot.notices:
        alike[notice.message].append(notice)
    return [f"{_places(found)}: {message}" for message, found in alike.items()]


def _places(found: list[Problem]) -> str:
    named = ", ".join(f"{one.path}:{one.line}" if one.line > 1 else one.path for one in found[:_MOST_NAMED])
    return f"{named} and {counted(len(found) - _MOST_NAMED, 'other file')}" if found[_MOST_NAMED:] else named
