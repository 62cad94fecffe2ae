"""Taking a workspace's decisions out."""

from pathlib import Path

from msgspec.structs import replace

from sidecar.disk.many_files import write_new
from sidecar.formats import decision_csv, diagrams, exports
from sidecar.formats.adr.names import slug
from sidecar.formats.madr import as_madr
from sidecar.model.edits import bare
from sidecar.model.errors import RefusedError
from sidecar.model.handles import folded
from sidecar.model.query import DECISIONS
from sidecar.model.records import Node
from sidecar.service.graph import reads
from sidecar.workspace.passing_on import private_keys, shareable
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot


def count_private(project: Project) -> int:
    snapshot = project.snapshot()
    return sum(node.is_decision for node in project.own(list(snapshot.by_keys(private_keys(snapshot)).values())))


def as_text(project: Project, format: str, root: str = "") -> str:
    """As md, csv, json or madr. Or, as dot or mermaid, the graph or the chain that the node `root` is in."""
    if format == "json":
        return _everything(project.snapshot())
    snapshot = shareable(project.snapshot(), root)
    match format:
        case "md":
            title = "Global Decisions" if project.is_global else "Project Decisions"
            return exports.as_markdown(project.own(snapshot.nodes(DECISIONS)), title)
        case "csv":
            return decision_csv.write(project.own(snapshot.nodes(DECISIONS)))
        case "madr":
            return "\n".join(madr_files(snapshot).values())
    graph = reads.part(snapshot, reads.Selection(start=root))
    return {"dot": diagrams.dot, "mermaid": diagrams.mermaid}[format](graph)


def madr_files(snapshot: Snapshot) -> dict[str, str]:
    """One document for each decision, by file name, numbered from the oldest."""
    nodes = sorted(snapshot.project.own(snapshot.nodes(DECISIONS)), key=lambda node: node.created_at)
    numbers = {node.key: number for number, node in enumerate(nodes, 1)}
    files = {}
    for number, node in enumerate(nodes, 1):
        successors = snapshot.successors(node) if node.status == "superseded" else ()
        text = as_madr(node, [numbers[new.key] for new in successors if new.key in numbers])
        files[f"{number:04d}-{slug(folded(node.title), 8) or 'decision'}.md"] = text
    return files


def write_madr(project: Project, folder: Path) -> int:
    if folder.exists() and any(folder.iterdir()):
        raise RefusedError(f"{folder} is not empty. Name a new folder, so that no ADR is overwritten.")
    files = madr_files(shareable(project.snapshot()))
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        write_new(f"{folder}/{name}", text.encode())
    return len(files)


def _everything(snapshot: Snapshot) -> str:
    stored, blobs = snapshot.stored, snapshot.project.sidecar.blobs
    written = ((snapshot.as_written(node.key), node.number) for node in snapshot.project.own(snapshot.nodes()))
    nodes = [replace(bare(node), path=node.path, number=number) for node, number in written if isinstance(node, Node)]
    nodes.sort(key=lambda node: (not node.number, node.number))  # wherever each is kept
    attached = stored.documents()
    found = {document.content_hash: data for document in attached if (data := blobs.get(document.content_hash))}
    return exports.as_json([*nodes, *map(bare, snapshot.edges()), *map(bare, snapshot.themes()), *attached], found)
