"""Replacing many files as safely as `write_atomic` replaces one, without waiting for the disk after each."""

import ctypes
import os
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from sidecar.disk.files import write_atomic

_MANY = 100
"""For fewer, a flush of each is quicker than one of all that other programs have written too."""
_WRITERS = 4


def write_all(files: Mapping[str, bytes]) -> None:
    """By absolute path. Each file keeps its permissions, and its data is on the disk before it has its name."""
    folders: dict[str, dict[str, bytes]] = {}
    for path, data in files.items():
        folders.setdefault(path.rpartition(os.sep)[0], {})[path] = data
    for folder, some in folders.items():
        if not (sys.platform == "linux" and len(some) > _MANY and _write_together(folder, some)):
            with ThreadPoolExecutor(_WRITERS) as pool:  # each spends its time waiting for the disk
                list(pool.map(lambda path: write_atomic(Path(path), files[path], mode=_mode(path)), some))


def write_new(path: str, data: bytes, mode: int = 0o666) -> None:
    """Refuses a file that exists. It takes a third of the system calls that `open` makes."""
    file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), mode)
    try:
        while data:
            data = data[os.write(file, data) :]
    finally:
        os.close(file)


def _write_together(folder: str, files: Mapping[str, bytes]) -> bool:
    """False, with nothing changed, if the flush fails. Some sandboxes and file systems don't have it."""
    os.makedirs(folder, exist_ok=True)
    existing = {entry.path for entry in os.scandir(folder)}
    with TemporaryDirectory(".tmp", ".", folder) as staging, open(f"{staging}/.gitignore", "w") as first:
        print("*", file=first, flush=True)  # what a killed process leaves here must not get committed
        for number, (path, data) in enumerate(files.items()):
            write_new(f"{staging}/{number}", data, _mode(path) if path in existing else 0o666)
        if ctypes.CDLL(None).syncfs(first.fileno()):  # it reports any failure since `first` was opened
            return False
        first.close()
        for number, path in enumerate(files):
            os.replace(f"{staging}/{number}", path)
    return True


def _mode(path: str) -> int:
    return os.stat(path).st_mode & 0o777 if os.path.exists(path) else 0o666
