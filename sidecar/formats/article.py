"""Markdown for the viewer, which builds its elements one by one and never parses HTML."""

import re
from collections.abc import Callable
from html.parser import HTMLParser
from typing import TypeAlias

from sidecar.model.records import Value

Locate: TypeAlias = Callable[[str], dict[str, str]]
"""Given the address of a link or an image, the attributes that tell the page what it is."""

_DEEPEST = 24
_HEADINGS = {"h1": "h3", "h2": "h3", "h3": "h4", "h4": "h5", "h5": "h5", "h6": "h5"}
"""They rank below the page's own."""
_RENAMED = _HEADINGS | {"b": "strong", "i": "em", "tt": "code", "center": "div", "picture": "span", "font": "span"}
_EMPTY = ("br", "hr", "img", "source")
_KEPT = "a blockquote code dd del details div dl dt em ins kbd li ol p pre s span strong sub summary sup u ul"
_TABLES = "caption table tbody td tfoot th thead tr"
_TAG = "|".join([*_RENAMED, *_EMPTY, *_KEPT.split(), *_TABLES.split()])
_OTHER_MARKUP = re.compile(rf"<(?!/?(?:{_TAG})(?:\s[^<>]*|/)?>)", re.IGNORECASE)
_NUMBERS = {"start": "start", "colspan": "colSpan", "rowspan": "rowSpan"}
_BARE_ADDRESS = re.compile(r"""\b(https?://(?:[^\s<>()"`\u3000-\u303f\uff00-\uffef]|\([^\s()]*\))+(?<![.,;:!?'*\]]))""")
_TASKS = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}


class Element(Value, frozen=True, array_like=True):
    tag: str
    attributes: dict[str, str]
    children: list["Element | str"]


def parse(markdown: str, link: Locate, image: Locate) -> Element:
    """HTML that only formats is kept, without its attributes. Comments go, and other markup stays text."""
    from markdown_it import MarkdownIt

    from sidecar.formats.markdown import without_comments

    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)
    builder = _Builder(link, image)
    builder.feed(_OTHER_MARKUP.sub("&lt;", without_comments(html)))
    builder.close()
    return builder.root


class _Builder(HTMLParser):
    def __init__(self, link: Locate, image: Locate) -> None:
        super().__init__()
        self.root = Element("div", {}, [])
        self._open = [self.root]
        self._link, self._image = link, image

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "source" or (len(self._open) > _DEEPEST and tag not in _EMPTY):  # emphasis can nest without end
            return
        element = Element(_RENAMED.get(tag, tag), self._attributes(tag, {k: v or "" for k, v in attrs}), [])
        self._open[-1].children.append(element)
        if tag not in _EMPTY:
            self._open.append(element)

    def handle_endtag(self, tag: str) -> None:
        depths = [depth for depth, one in enumerate(self._open) if depth and one.tag == _RENAMED.get(tag, tag)]
        if depths:
            del self._open[depths[-1] :]

    def handle_data(self, data: str) -> None:
        children, tags = self._open[-1].children, [one.tag for one in self._open]
        if {"a", "code", "pre"}.intersection(tags):
            children.append(data)
            return
        if "li" in tags[-2:] and not children and data[:4] in _TASKS:
            data = _TASKS[data[:4]] + data[4:]
        for place, part in enumerate(_BARE_ADDRESS.split(data)):
            children.append(Element("a", self._link(part), [part]) if place % 2 else part)

    def _attributes(self, tag: str, given: dict[str, str]) -> dict[str, str]:
        if tag == "a":
            anchor = given.get("id") or given.get("name")
            return (self._link(given["href"]) if "href" in given else {}) | ({"anchor": anchor} if anchor else {})
        if tag == "img":
            return {"alt": given.get("alt", "")} | self._image(given.get("src", ""))
        return {name: given[key] for key, name in _NUMBERS.items() if re.fullmatch(r"\d{1,9}", given.get(key, ""))}
