"""Files attached to nodes."""

import mimetypes
import os
from pathlib import Path

from sidecar.disk.files import inside
from sidecar.model import limits
from sidecar.model.errors import InvalidError, NotFoundError
from sidecar.model.records import Caller, Document, Node, Value
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot
from sidecar.workspace.upsert import upsert
from sidecar.workspace.writing import writing

ID_LENGTH = 12
_SHORTEST_ID = 6


class GoneError(NotFoundError):
    """The attachment is on record, but its bytes are not here."""


class Attachment(Value, frozen=True):
    id: str
    node: str
    name: str
    mime_type: str
    size: int
    description: str
    content_hash: str
    available: bool


def described(project: Project, document: Document, node: Node) -> Attachment:
    digest = document.content_hash
    facts = document.name, document.mime_type, document.size, document.description
    return Attachment(digest[:ID_LENGTH], node.id, *facts, digest, project.sidecar.blobs.has(digest))


def attached(snapshot: Snapshot, node: Node | None = None) -> list[tuple[Document, Node]]:
    """The documents of a node, or of every node that the project can see."""
    stores = filter(None, [snapshot.stored, snapshot.global_store])
    documents = [document for store in stores for document in store.documents(node.change_id if node else None)]
    nodes = snapshot.by_keys({document.node for document in documents})
    return [(document, nodes[document.node]) for document in documents if document.node in nodes]


def listing(project: Project, reference: str = "") -> list[Attachment]:
    snapshot = project.snapshot()
    return [described(project, *pair) for pair in attached(snapshot, snapshot.get(reference) if reference else None)]


def attach(project: Project, caller: Caller, reference: str, path: Path, description: str = "") -> Attachment:
    """Attach a file of this machine. Only the command line offers this: no tool reads a file for its caller."""
    node = project.snapshot().get(reference)
    data = _read(project, path)
    document = Document(
        node=node.change_id,
        content_hash=project.sidecar.blobs.put(data),
        name=path.name,
        mime_type=mimetypes.guess_type(path.name)[0] or "application/octet-stream",
        size=len(data),
        description=description,
    )
    with writing(project.owner_of(node), caller) as change:
        document = upsert(change, document)
    return described(project, document, node)


def _read(project: Project, path: Path) -> bytes:
    path = Path(os.path.abspath(path))
    if project.checkout and path.is_relative_to(root := project.checkout.root):
        path = inside(root, str(path.relative_to(root)))  # a cloned repository's link could point at a private key
    if not path.is_file():
        raise NotFoundError(f"{path} is not a file.")
    if path.stat().st_size > limits.ATTACHMENT_BYTES:
        raise InvalidError(f"{path.name} is over the limit of {limits.ATTACHMENT_BYTES // limits.MB} MB.")
    return path.read_bytes()


def _named(snapshot: Snapshot, name: str, node: Node | None = None) -> tuple[Document, Node]:
    """The document with a file name, or with a hash that starts so."""
    found = {
        document.content_hash: (document, holder)
        for document, holder in attached(snapshot, node)
        if document.name == name or (len(name) >= _SHORTEST_ID and document.content_hash.startswith(name))
    }
    if len(found) > 1:
        raise InvalidError(f"{name} names several documents. Use one of: {', '.join(h[:ID_LENGTH] for h in found)}.")
    if not found:
        raise NotFoundError(f"No document {name[:80]!r} is attached. `decide doc list` shows them.")
    return next(iter(found.values()))


def content(project: Project, name: str) -> tuple[Document, bytes]:
    """Every workspace shares the bytes, so they are given only to one that has the document."""
    document, _ = _named(project.snapshot(), name)
    data = project.sidecar.blobs.get(document.content_hash)
    if data is None:
        raise GoneError(f"{document.name} was attached, but its content is not here. Attach the file again.")
    return document, data


def detach(project: Project, caller: Caller, reference: str, name: str) -> Attachment:
    snapshot = project.snapshot()
    document, node = _named(snapshot, name, snapshot.get(reference))
    with writing(project.owner_of(node), caller) as change:
        change.delete(document)
    return described(project, document, node)
