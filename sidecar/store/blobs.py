"""The bytes of attached documents, kept once under their SHA-256 for every workspace."""

import re
from hashlib import sha256
from pathlib import Path
from typing import Protocol

from sidecar.disk.files import write_atomic

_HASH = "[0-9a-f]{64}"


def content_hash(data: bytes) -> str:
    return sha256(data).hexdigest()


def is_hash(text: str) -> bool:
    """An imported record can give anything as its hash, so check one before it becomes part of a path."""
    return bool(re.fullmatch(_HASH, text))


class Blobs(Protocol):
    def put(self, data: bytes) -> str:
        """Store bytes durably, and return their hash."""

    def get(self, digest: str) -> bytes | None: ...

    def has(self, digest: str) -> bool: ...


class BlobFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def _file(self, digest: str) -> Path:
        return self.path / digest[:2] / digest

    def put(self, data: bytes) -> str:
        digest = content_hash(data)
        if self.get(digest) is None:
            write_atomic(self._file(digest), data, mode=0o600)
        return digest

    def get(self, digest: str) -> bytes | None:
        """Damaged bytes count as missing, so attaching the file again mends them."""
        data = self._file(digest).read_bytes() if self.has(digest) else None
        return data if data is not None and content_hash(data) == digest else None

    def has(self, digest: str) -> bool:
        return is_hash(digest) and self._file(digest).is_file()
