"""Handles: the short ids that people type, such as `ui-001` and `global:security-001`."""

import re
import unicodedata
from zlib import crc32

from sidecar.model.records import DEFAULT_SCOPE, Node

GLOBAL_PREFIX = "global:"
_ACRONYMS = {"ai", "api", "ci", "cli", "css", "db", "http", "ml", "qa", "sdk", "sql", "ui", "ux"}
_NUMBERED = re.compile(r"(.*\D)-(\d{1,9})")
_LOOSE = re.compile(r"((?:global:)?[a-z]+)[-_ ]?0*(\d{1,9})")
_UNACCENTED = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "\u0131": "i"})
"""Latin letters that Unicode doesn't take apart into a letter and an accent."""


def folded(text: str) -> str:
    """In lower case and without accents, for a handle or a file's name."""
    if text.isascii():
        return text.lower()
    apart = unicodedata.normalize("NFD", text.casefold()).translate(_UNACCENTED)
    return re.sub("[\u0300-\u036f]", "", apart)


def scope_name(scope: str) -> str:
    """Title-case a scope. Acronyms and mixed-case names (UI, GraphQL) keep their capitals."""
    return " ".join(map(_title_case, scope.split())) or DEFAULT_SCOPE


def _title_case(word: str) -> str:
    if word.lower() in _ACRONYMS:
        return word.upper()
    shouted = word.isupper() and word.isalpha() and len(word) > 5
    return word.capitalize() if word.islower() or shouted else word


def prefix_for(node: Node) -> str:
    name = node.scope if node.is_decision else node.node_type
    letters = re.sub("[^a-z]", "", folded(name))
    return (letters[:10] if node.is_decision else letters) or DEFAULT_SCOPE.lower()


def join(prefix: str, number: int) -> str:
    return f"{prefix}-{number:03d}"


def split(handle: str) -> tuple[str, int]:
    """A handle's prefix and number. One with no number gives itself and 0."""
    found = _NUMBERED.fullmatch(handle)
    return (found[1], int(found[2])) if found else (handle, 0)


def short(node: Node) -> str:
    """The id that a node was given, even while it is shown in its long form."""
    return node.id.removesuffix(_suffix(node))


def long(node: Node) -> str:
    """An id that tells a node from another that took the same one: `api-001-9f3a`."""
    return short(node) + _suffix(node)


def without_suffix(handle: str) -> str:
    """The short form of a handle that may be a long one. Otherwise empty."""
    return handle[:-5] if re.search(r".-[0-9a-f]{4}$", handle) else ""


def _suffix(node: Node) -> str:
    return f"-{crc32(node.change_id.encode()) & 0xFFFF:04x}"


def normalise(reference: str) -> str:
    """The handle that a looser spelling means: `ADR 12` and `adr-0012` are `adr-012`."""
    text = reference.strip().lower()
    found = _LOOSE.fullmatch(text)
    return join(found[1], int(found[2])) if found else text
