"""Putting anyone's text into Markdown, so that none of it becomes a link, an image or HTML."""

import re

_PIECES = re.compile(
    r"(?P<code>(?<!`)`[^`]+`(?!`))"
    r"|(?P<address>(?<![^\s`])(?=[^\s`]*?(?:://|www\.|\w@\w))[^\s`]+)"  # Markdown makes links of these unasked
    r"|[\\`*\[\]<~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w{1,32};)|^[#>+=-]",
    re.IGNORECASE,
)
_ONLY_PROSE = re.compile(r"[A-Za-z][^\\`*\[\]<~_&@:]*")
"""Most text has nothing to escape, and this says so many times sooner."""


def one_line(text: str) -> str:
    return " ".join(text.split())


def escape(text: str) -> str:
    """One line of Markdown that reads as the text does. Only `code` keeps its meaning."""
    if _ONLY_PROSE.fullmatch(text := one_line(text)) and "www." not in text.lower():
        return text
    escaped = _PIECES.sub(_escaped, text)
    return re.sub(r"^(\d+)([.)](?: |$))", r"\1\\\2", escaped)


def _escaped(piece: re.Match[str]) -> str:
    return piece["code"] or (f"`{piece[0]}`" if piece["address"] else "\\" + piece[0])
