"""A decision as a document in the MADR layout."""

from sidecar.formats import fields, front_matter
from sidecar.formats.exports import bullets, markdown_text
from sidecar.model.inline import escape
from sidecar.model.records import Node


def as_madr(node: Node, successors: list[int]) -> str:
    """`successors` are the numbers of the documents that replace this one."""
    status = "accepted" if node.in_force else "rejected" if node.status == "abandoned" else node.status
    if node.status == "superseded" and successors:
        status = "superseded by " + ", ".join(f"ADR-{other:04d}" for other in successors)
    head = {"status": status, "date": node.created_at[:10], "decision-makers": node.author}
    head |= fields.to_data(node, ("scope", "files", "checks"))
    title, rejected = escape(node.title), node.rejected
    turned_down = [a.option for a in rejected]
    outcome = [f'Chosen option: "{title}".', markdown_text(node.rationale)]
    sections = {
        "## Context and Problem Statement": "\n\n".join(
            markdown_text(t) for t in (node.context, node.description) if t
        ),
        "## Considered Options": bullets([node.title, *turned_down]) if turned_down else "",
        "## Decision Outcome": "\n\n".join(filter(None, outcome)),
        "### Rules": bullets(node.constraints),
        "### Consequences": markdown_text(node.consequences),
        "## Pros and Cons of the Options": "\n\n".join(
            f"### {escape(a.option)}\n\n{bullets([f'Bad, because {a.reason}'])}" for a in rejected if a.reason
        ),
        "## More Information": f"Exported from {markdown_text(node.id)}.",
    }
    body = node.body if node.sections else "\n\n".join(f"{name}\n\n{text}" for name, text in sections.items() if text)
    given = {name: value for name, value in head.items() if value}
    return f"---\n{front_matter.dump(given)}---\n\n# {title}\n\n{body}\n"
