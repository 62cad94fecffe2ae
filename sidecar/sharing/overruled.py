"""Telling whoever made an edit that it has lost a merge, on whichever machine that happened."""

from itertools import pairwise

from sidecar.disk.files import write_atomic
from sidecar.model.edits import differences
from sidecar.model.records import Entity, Node
from sidecar.sharing import merge
from sidecar.store.stored import Stored
from sidecar.workspace.project import Project


def label(record: Entity) -> str:
    return record.id if isinstance(record, Node) else record.key


def unreported(project: Project) -> dict[str, list[str]]:
    """By id, the fields in which edits made on this machine were overruled. Each is given once."""
    file, stored = project.sidecar.home.workspace(project.name) / "overruled", project.log.refresh()
    told = set(file.read_text("utf-8").splitlines()) if file.exists() else set()
    found: dict[str, list[str]] = {}
    news = set()
    for record in stored.overruled():
        for note in _own_notes(stored, record.key).intersection(record.overruled):
            if (line := f"{record.key} {note}") not in told:
                found.setdefault(label(record), []).append(note.partition(" ")[0])
                news.add(line)
    if news:
        write_atomic(file, "\n".join(sorted(told | news)).encode())
    return {name: sorted(set(fields)) for name, fields in found.items()}


def _own_notes(stored: Stored, key: str) -> set[str]:
    past = [revision for revision in stored.history(key=key) if not revision.lost]
    return {
        merge.note_of(new.record, field)
        for new, old in pairwise(past)
        if new.caller.via not in ("remote", "sync")
        for field in differences(old.record, new.record)
    }
