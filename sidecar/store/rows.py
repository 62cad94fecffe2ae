"""A row of the log, and the format version that every row carries."""

import os

import msgspec

from sidecar.model.errors import StoreError
from sidecar.model.records import Revision, Value, Vector

FORMAT = 2
_REVISION = msgspec.json.Decoder(Revision)


class Row(Value, frozen=True):
    seq: int
    format: int
    uid: str
    """Random, so that two logs that went different ways never agree on a row."""
    key: str
    """A record's key, or a vector's text digest."""
    revision: str | None = None
    model: str | None = None
    vector: bytes | None = None

    @classmethod
    def of(cls, seq: int, entry: Revision | Vector) -> "Row":
        uid = os.urandom(12).hex()
        if isinstance(entry, Vector):
            return cls(seq, FORMAT, uid, entry.digest, model=entry.model, vector=entry.data)
        return cls(seq, FORMAT, uid, entry.record.key, revision=msgspec.json.encode(entry).decode())

    def entry(self) -> Revision | Vector:
        if self.format > FORMAT:
            raise StoreError(
                f"This workspace is stored in format {self.format}, and this release reads up to format {FORMAT}. "
                "Upgrade decision-sidecar. Nothing was changed."
            )
        if self.revision is None:
            return Vector(self.model or "", self.key, self.vector or b"")
        return _REVISION.decode(self.revision)
