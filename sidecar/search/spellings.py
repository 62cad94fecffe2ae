"""The ways in which text refers to a decision. Whether one does is for the workspace to say."""

import re
from collections.abc import Iterator

_DOCUMENT = r"(?<![\w.-])(?P<document>[\w-]{0,20}\d[\w.-]{0,200}\.(?:md|mdx|markdown|rst|adoc|asciidoc))\b"
_ADR = r"(?<![a-z0-9_])(?P<adr>adrs?(?:[-_ ]| ?[#:] ?)?\d{1,14}(?:-\d{1,9}){0,3})(?![0-9])"
_HANDLE = r"(?<![a-z0-9_-])(?P<handle>(?:global:)?[a-z]{1,20}-\d{2,14}(?:-\d{1,9}){0,3})(?![a-z0-9_])"
_SPELLING = re.compile(f"{_DOCUMENT}|{_ADR}|{_HANDLE}", re.IGNORECASE | re.ASCII)
_SIGN = re.compile(r"-\d\d|A[Dd][Rr]|a[Dd][Rr]|\.(?:md|markdown|rst|adoc|asciidoc)")
"""Every spelling holds this. Each branch starts with a literal, which makes it far quicker to search for."""


def find(text: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Each possible reference, with its line number. The match is within that line."""
    number, end = 1, 0
    while sign := _SIGN.search(text, end):
        number += text.count("\n", end, sign.start())
        start = text.rfind("\n", 0, sign.start()) + 1
        if (end := text.find("\n", start)) < 0:
            end = len(text)
        for found in _SPELLING.finditer(text[start:end]):
            yield number, found


def distinct(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(found[0] for _, found in find(text)))
