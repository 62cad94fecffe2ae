"""The files that an editor is sent to: sources that it hasn't opened, and our own drafts and pages."""

from pathlib import Path

from sidecar.disk.files import inside, read_text, signature, write_atomic
from sidecar.model import limits

__all__ = ["inside", "signature"]


def read_source(file: Path) -> str:
    return read_text(file, limits.CHECKED_FILE_BYTES)


def read_draft(file: Path) -> str:
    return read_text(file, limits.RECORD_BYTES)


def write(file: Path, text: str) -> None:
    """For this user alone. A file that already says this is left as it is, so that the editor doesn't reload it."""
    if not file.exists() or file.read_bytes() != text.encode():
        write_atomic(file, text.encode(), mode=0o600, durable=False)
