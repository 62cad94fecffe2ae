"""What a repository has that looks like decisions, and is not read as such."""

from collections import defaultdict

from sidecar.formats import config
from sidecar.formats.adr import names
from sidecar.model.results import Problem
from sidecar.model.wording import counted
from sidecar.workspace.snapshot import Snapshot

_MOST_NAMED = 10


def proposals(snapshot: Snapshot) -> list[str]:
    """Advice on each folder of RFCs or proposals from which nothing is read."""
    checkout = snapshot.project.checkout
    read = {node.path for node in snapshot.filed.values()}
    return [
        f"{folder}/ looks like a folder of proposals. To read it, add it to adr.folders in {config.PATH}."
        for folder in names.proposal_folders(checkout.files() if checkout else ())
        if not any(path.startswith(f"{folder}/") for path in read)
    ]


def notices(snapshot: Snapshot) -> list[str]:
    """The readers' notices, with the files that have the same one together."""
    alike: dict[str, list[Problem]] = defaultdict(list)
    for notice in snapshot.notices:
        alike[notice.message].append(notice)
    return [f"{_places(found)}: {message}" for message, found in alike.items()]


def _places(found: list[Problem]) -> str:
    named = ", ".join(f"{one.path}:{one.line}" if one.line > 1 else one.path for one in found[:_MOST_NAMED])
    return f"{named} and {counted(len(found) - _MOST_NAMED, 'other file')}" if found[_MOST_NAMED:] else named
