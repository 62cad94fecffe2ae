"""What the entries of a log say of superseding where they give no id."""

import re

from msgspec.structs import replace

from sidecar.formats.adr import names
from sidecar.formats.adr.lineage import Adr, Link
from sidecar.formats.adr.outline import Part
from sidecar.formats.markdown import plain

_LEAD = re.compile(r"(?i)^\W*(update|note|edit)\b[^a-z]*(this (decision )?(is|was) )?")
_CLAIM = re.compile(r"(?i)\W*(?:supersedes|(?P<passive>superseded by))\b(?P<what>.*)")


def find(parts: list[Part]) -> str:
    """The first line that starts as `Supersedes` or `Update: superseded by` do."""
    own = (part for part in parts if not part.is_in_options and part.subject not in ("options", "rejected"))
    for text in (block.text for part in own for block in (part.heading, *part.blocks)):
        for line in (_LEAD.sub("", plain(line)) for line in text[:2000].split("\n")):
            if _CLAIM.match(line):
                return line[:300]
    return ""


def followed(entries: list[Adr]) -> list[Adr]:
    """A remark that names another entry by its whole title is a claim."""
    handles = {_words(adr.node.title): adr.node.id for adr in entries}
    found = []
    for adr in entries:
        claim = _CLAIM.match(adr.remark)
        if claim and (handle := handles.get(_words(claim["what"]))):
            adr = replace(adr, links=(*adr.links, Link("", handle, bool(claim["passive"]))))
        found.append(adr)
    return found


def _words(title: str) -> str:
    return " ".join(names.words(re.sub(r"\d{4}-\d\d-\d\d|\b(above|below)\W*$", "", title))) or title
