"""The graph as a file to keep or to send."""

from sidecar.formats import diagrams, viewer_page
from sidecar.model.errors import InvalidError
from sidecar.present import shapes
from sidecar.service.graph import graph_feed, graph_reads
from sidecar.workspace.project import Project


def render(project: Project, format: str, root: str = "") -> str:
    """The whole graph, or the chain that the node `root` is in, as html, dot or mermaid."""
    graph = graph_reads.part(project, graph_reads.Selection(start=root))
    match format:
        case "dot":
            return diagrams.dot(graph)
        case "mermaid":
            return diagrams.mermaid(graph)
        case "html":
            details = graph_feed.details(project, list(graph.nodes.values()))
            focus = root and project.snapshot().get(root).change_id
            return viewer_page.render({"graph": graph_feed.outline(project, graph), "details": details, "focus": focus})
    raise InvalidError(f"{format!r} is not a graph format. Use html, dot or mermaid.")


def page(focus: str = "") -> str:
    """The viewer with no data in it. It asks its host, which passes each question to `graph_feed.answer`."""
    return viewer_page.render(shapes.filled(focus=focus))
