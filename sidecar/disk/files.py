"""Reading and writing plain files so that a crash or a hostile repository does no harm."""

import mmap
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias, TypeVar

import msgspec

from sidecar import __version__
from sidecar.model.errors import InvalidError, RefusedError, StoreError
from sidecar.model.limits import MB

T = TypeVar("T")
Signature: TypeAlias = tuple[int, int, int, int] | None
LOCK_WAIT_SECONDS = 120
_REPLACE_PAUSES = (0.01, 0.05, 0.2, 0.5)


def signature(path: str | bytes | Path) -> Signature:
    """Changes whenever the file does. None if there is no such file."""
    try:
        stat = os.stat(path)
    except OSError:
        return None
    return stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino % 2**64  # ReFS has 128 bits


def inside(root: Path, relative: str) -> Path:
    """The real path of a file in a repository. Refuses one that `..` or a link takes outside, or into `.git`."""
    return Path(real_path(root, relative))


def real_path(root: Path, relative: str) -> str:
    """`inside`, for those who ask about thousands of files: a `Path` takes longer to make than a file to read."""
    if direct := _without_links(root, relative):
        return direct
    path = root / relative
    if "\0" not in relative and path.drive == root.drive:  # to resolve `//host/share`, Windows would log in there
        real = Path(os.path.realpath(path))
        if real.is_relative_to(root) and ".git" not in (part.lower() for part in real.relative_to(root).parts):
            return str(real)
    raise RefusedError(f"{relative} leads outside the repository's files.")


def _without_links(root: Path, relative: str) -> str:
    """The whole path, if it leads straight down from the root. Windows has more ways to lead elsewhere."""
    if sys.platform == "win32" or "\0" in relative:
        return ""
    path = str(root).rstrip("/")
    for name in relative.split("/"):
        if name.lower() in ("", ".", "..", ".git") or os.path.islink(path := f"{path}/{name}"):
            return ""
    return path


def read_text(path: str | Path, limit: int, *, exactly: bool = True) -> str:
    """A UTF-8 file's text, with any BOM dropped and line ends as `\\n`. Unless `exactly`, bad bytes become U+FFFD."""
    with open(path, "rb", buffering=0) as file:
        if os.fstat(file.fileno()).st_size > limit:
            raise InvalidError(f"{os.path.basename(path)} is over the limit of {limit // MB} MB.")
        data = file.readall()
    try:
        text = data.decode(errors="strict" if exactly else "replace")
        return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        name = os.path.basename(path)
        raise InvalidError(f"{name} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from None


@contextmanager
def atomic_file(path: Path, *, mode: int = 0o666, durable: bool = True) -> Iterator[BinaryIO]:
    """Replace a file in one step, so that a reader sees all of the old one or all of the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name[:50]}.{os.urandom(6).hex()}.tmp")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        _replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def _replace(new: Path, old: Path) -> None:
    """Windows refuses for as long as a reader, such as a hook or a virus scanner, has the old file open."""
    for pause in _REPLACE_PAUSES if sys.platform == "win32" else ():
        with suppress(PermissionError):
            return os.replace(new, old)
        time.sleep(pause)
    return os.replace(new, old)


def write_atomic(path: Path, data: bytes, *, mode: int = 0o666, durable: bool = True) -> None:
    with atomic_file(path, mode=mode, durable=durable) as file:
        file.write(data)


def map_file(path: Path) -> mmap.mmap | bytearray:
    """A file of which only the parts that are used get read. Changing what comes back doesn't change the file."""
    with path.open("rb") as file:
        if sys.platform == "win32":  # which can't replace or delete a file while any process has it mapped
            return bytearray(file.read())
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)


def load_cached(path: Path, kind: type[T]) -> T | None:
    """A value that this release saved with `save_cached`, or None if there is none to trust."""
    try:
        version, raw = msgspec.msgpack.decode(map_file(path), type=tuple[str, msgspec.Raw])
        return msgspec.msgpack.decode(raw, type=kind) if version == __version__ else None
    except (OSError, ValueError, msgspec.DecodeError):
        return None


def save_cached(path: Path, value: object) -> None:
    """Keep a derived value for the next process. Where it can't be kept, that process works it out again."""
    with suppress(OSError, UnicodeEncodeError):  # the value may hold a file name that is not UTF-8
        write_atomic(path, msgspec.msgpack.encode((__version__, value)), mode=0o600, durable=False)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Exclude other processes and threads. The system frees the lock if its holder dies."""
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(path).acquire(timeout=LOCK_WAIT_SECONDS, poll_interval=0.005)
    except Timeout:
        raise StoreError(f"Another process has held {path} for {LOCK_WAIT_SECONDS} seconds. Try again.") from None
    with held:
        yield
