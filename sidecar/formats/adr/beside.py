"""Statuses that are kept beside the records: in the table of an index, or in a file of metadata."""

import re
from collections.abc import Iterator
from typing import Any

from sidecar.formats.adr import links, metadata, names
from sidecar.formats.adr.lineage import Beside, Link
from sidecar.formats.adr.outline import topic_of
from sidecar.formats.markdown import Block, plain


def in_index(path: str, blocks: list[Block]) -> Iterator[Beside]:
    for header, *rows in (block.rows for block in blocks if block.rows):
        column = next((n for n, cell in enumerate(header) if topic_of(cell) == "status"), 0)
        for row in rows if column else ():
            linked = [link for cell in row[:column] for link in links.mentions(cell) if link.file]
            is_id = re.match(r"(?i)adr|0\d", plain(row[0]))  # any table may count its rows
            record = linked[0] if linked else Link("", names.numbered(plain(row[0]))[0] if is_id else "")
            if re.search(r"[^\W\d]", said := plain(row[column])):
                yield Beside(path, record, said, links.first_named(row[column]))


def in_metadata(path: str, data: dict[str, Any]) -> Iterator[Beside]:
    """As in a KEP's `kep.yaml`, whose `stage` is that of the feature."""
    for said in metadata.texts(data.get("status"))[:1]:
        yield Beside("", Link(names.described_by(path), ""), said)
