"""A decision as text for a hover or a page. Nothing that a record says can become a link, an image or HTML."""

from collections.abc import Iterator
from html import escape as escape_html

from sidecar.model.inline import escape, one_line
from sidecar.model.records import Alternative, Node
from sidecar.model.wording import shorten
from sidecar.service import Snapshot
from sidecar.service.browsing import story

HOVER_CHARACTERS = 900
HOVER_ITEMS = 12
_FROM_SECTIONS = ("Why", "Constraints", "Rejected", "Context", "Consequences", "Description")
_SHOWN_AS_LINKS = ("Replaced by", "Partly replaced by", "Replaces", "Files", "Checks")


def label(node: Node) -> str:
    """The id, with the status of a decision that is not in force."""
    return f"{node.id} ({node.caveat})" if node.caveat else node.id


def headline(node: Node, limit: int = 100) -> str:
    return one_line(f"{label(node)}: {shorten(one_line(node.title), limit)}")


def _rejection(alternative: Alternative, *, whole: bool) -> str:
    text = ": ".join(filter(None, [alternative.option, alternative.reason or alternative.constraint]))
    return text if whole else shorten(text, 160)


def _parts(snapshot: Snapshot, node: Node, *, whole: bool) -> Iterator[tuple[str, str | list[str]]]:
    told = story(snapshot, node)
    yield "Replaced by", [headline(new) for new in told.replaced_by]
    yield "Partly replaced by", ", ".join(node.partly_superseded_by)
    yield "Why", node.rationale or ("" if whole else node.description)
    yield "Constraints", list(node.constraints)
    yield "Applies when", node.applies_when
    yield "Goal", "; ".join(told.goals)
    yield "Rejected", [_rejection(alternative, whole=whole) for alternative in told.rejected]
    yield "Replaces", [headline(old) for old in told.replaces]
    if whole:
        yield "Context", "" if node.context in told.goals else node.context
        yield "Consequences", node.consequences
        yield "Symptom", node.symptom
        yield "Needed when", list(node.when)
        yield "Why no check", node.guidance
        yield "Files", [f"`{file}`" for file in node.files]
        yield "Checks", [f"{c.kind}{f': `{c.summary}`' if c.summary else ''} ({c.severity})" for c in node.checks]


def hover(snapshot: Snapshot, node: Node, reason: str = "", *, markdown: bool = True, link: str = "") -> str:
    text, bold = (escape, "**") if markdown else (one_line, "")

    def brief(prose: str) -> str:
        return text(shorten(prose, HOVER_CHARACTERS))

    name = f"[{text(label(node))}]({link})" if link and markdown else text(label(node))
    blocks = [f"{bold}{name}{bold} · {brief(node.title)}"]
    for name, content in _parts(snapshot, node, whole=False):
        if content and isinstance(content, str):
            blocks.append(f"{bold}{name}:{bold} {brief(content)}")
        elif content:
            more = [f"and {len(content) - HOVER_ITEMS} more"] if len(content) > HOVER_ITEMS else []
            items = (f"- {brief(item)}" for item in [*content[:HOVER_ITEMS], *more])
            blocks.append("\n".join([f"{bold}{name}:{bold}", *items]))
    blocks.append(text(" · ".join(filter(None, [reason, node.place]))))
    return "\n\n".join(filter(None, blocks))


def about(node: Node) -> str:
    status = node.caveat if node.elsewhere else node.status
    parts = [node.id, status, node.scope, node.kind, node.author, node.created_at[:10], *node.themes]
    return " · ".join(filter(None, parts))


def page(snapshot: Snapshot, node: Node) -> str:
    """A decision as Markdown."""
    return "\n\n".join([f"# {escape(node.title)}", escape(about(node)), *_prose(snapshot, node, ())]) + "\n"


def _prose(snapshot: Snapshot, node: Node, without: tuple[str, ...]) -> Iterator[str]:
    """Of an ADR, only what its own sections don't say."""
    for name, content in [*_parts(snapshot, node, whole=True), ("Description", node.description)]:
        if not content or name in without or (node.is_adr and node.sections and name in _FROM_SECTIONS):
            continue
        yield f"## {name}"
        if isinstance(content, str):
            yield from map(escape, content.split("\n\n"))
        else:
            yield "\n".join(f"- {escape(item)}" for item in content)


def html(snapshot: Snapshot, node: Node) -> str:
    """The prose of the extension's page, with an ADR's sections. Their links and images are reduced to their words."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    for rule in ("link_open", "link_close"):
        parser.add_render_rule(rule, lambda *_: "")
    parser.add_render_rule("image", lambda _, tokens, n, *rest: escape_html(tokens[n].content))
    sections = (f"## {escape(one.heading)}\n\n{one.text}" if one.heading else one.text for one in node.sections)
    return "".join(map(parser.render, ("\n\n".join(_prose(snapshot, node, _SHOWN_AS_LINKS)), *sections)))
