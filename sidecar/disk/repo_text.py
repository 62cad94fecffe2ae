"""Reading a repository's own file, which may be absent and may not lead outside it."""

import os
from pathlib import Path

from sidecar.disk.files import read_text, real_path
from sidecar.model.limits import RECORD_BYTES


def text_at(root: Path, path: str, limit: int = RECORD_BYTES) -> str:
    """Empty if there is no such file."""
    file = real_path(root, path)
    return read_text(file, limit) if os.path.isfile(file) else ""
