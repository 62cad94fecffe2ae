"""reStructuredText as Markdown, so that one reader serves every markup."""

import re
import textwrap

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser

from sidecar.formats.markdown import table
from sidecar.model.errors import InvalidError

# A cloned repository must not make us read another file or a URL.
_SETTINGS = {
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "syntax_highlight": "none",
}
_UNSEEN = (nodes.comment, nodes.target, nodes.system_message, nodes.substitution_definition)


def to_markdown(text: str) -> str:
    settings = frontend.get_default_settings(Parser)
    vars(settings).update(_SETTINGS)
    document = utils.new_document("", settings)
    if max(map(len, text.split("\n"))) > settings.line_length_limit:
        raise InvalidError(f"A line is over {settings.line_length_limit:,} characters, which docutils refuses.")
    try:
        Parser().parse(text, document)
        return _children(document, 0) + "\n"
    except RecursionError:
        raise InvalidError("The reStructuredText is nested too deeply.") from None


def _children(parent: nodes.Element, depth: int) -> str:
    return "\n\n".join(filter(None, (_block(child, depth) for child in parent.children)))


def _block(node: nodes.Node, depth: int) -> str:
    if not isinstance(node, nodes.Element):
        return node.astext()
    if isinstance(node, nodes.system_message):  # a Sphinx directive, whose text is still the author's
        quoted = (text for text in node.findall(nodes.literal_block) if not text.astext().startswith(".. include::"))
        return "\n\n".join(_block(text, depth) for text in quoted)
    match node:
        case nodes.section():
            return _children(node, depth + 1)
        case nodes.title() if isinstance(node.parent, nodes.section):
            return f"{'#' * min(depth, 6)} {_inline(node)}"
        case nodes.literal_block() | nodes.doctest_block():
            return f"````\n{node.astext()}\n````"
        case nodes.bullet_list():
            return "\n".join(_item("-", _block(item, depth)) for item in node.children)
        case nodes.enumerated_list():
            numbered = enumerate(node.children, node.get("start", 1))
            return "\n".join(_item(f"{number}.", _block(item, depth)) for number, item in numbered)
        case nodes.image():
            return f"![{node.get('alt', '')}]({node['uri']})"
        case nodes.field():
            return f"- {node.children[0].astext()}: {' '.join(_block(node.children[1], depth).split())}"
        case nodes.table():
            rows = [[" ".join(_block(cell, depth).split()) for cell in row] for row in node.findall(nodes.row)]
            return table(rows)
        case nodes.TextElement():
            return "" if isinstance(node, _UNSEEN) else _inline(node)
    return _children(node, depth)


def _item(marker: str, text: str) -> str:
    return marker + textwrap.indent(text, " " * (len(marker) + 1))[len(marker) :]


def _inline(node: nodes.Node) -> str:
    if not isinstance(node, nodes.Element):
        return node.astext()
    text = "".join(map(_inline, node.children))
    match node:
        case nodes.literal() | nodes.title_reference():
            return f"`{text}`"
        case nodes.strong():
            return f"**{text}**"
        case nodes.emphasis():
            return f"*{text}*"
        case nodes.reference() if node.get("refuri", text) != text:
            return f"[{text}]({node['refuri']})"
        case nodes.problematic() if role := re.fullmatch(r":([\w:]+):`(?:([^<`]*)<)?([^<>`]*)>?`", text):
            label = (role[2] or role[3]).strip()
            return f"[{label}]({role[3].replace(' ', '-')})" if role[1] in ("doc", "ref") else f"`{label}`"
    return text
