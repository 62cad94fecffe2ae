"""Arrays kept in one file that is mapped, not read, so that it opens at once at any size."""

import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from sidecar import __version__
from sidecar.disk.files import map_file, write_atomic
from sidecar.model.limits import MB

Array: TypeAlias = NDArray[Any]
_Header: TypeAlias = tuple[str, bytes, list[tuple[str, str, tuple[int, ...], int]]]
_ALIGNMENT = 64
_CHECKED_BYTES = 16 * MB


def save(path: Path, stamp: bytes, arrays: Mapping[str, Array]) -> None:
    """Keep arrays for the next process. Where they can't be kept, that process makes them again."""
    flat = [np.ascontiguousarray(array).reshape(-1).view(np.uint8) for array in arrays.values()]
    described = [(name, a.dtype.str, a.shape, _check(raw)) for (name, a), raw in zip(arrays.items(), flat, strict=True)]
    header = msgspec.msgpack.encode((__version__, stamp, described))
    parts: list[bytes | memoryview] = [len(header).to_bytes(8, "little") + header, *(raw.data for raw in flat)]
    data = b"".join(piece for part in parts for piece in (part, bytes(-len(part) % _ALIGNMENT)))
    with suppress(OSError):
        write_atomic(path, data, mode=0o600)


def load(path: Path) -> tuple[bytes, dict[str, Array]] | None:
    """The stamp and the arrays, or None if there are none to trust. Changing an array doesn't change the file."""
    try:
        mapped = map_file(path)
        end = 8 + int.from_bytes(mapped[:8], "little")
        version, stamp, described = msgspec.msgpack.decode(mapped[8:end], type=_Header)
        arrays = {}
        for name, dtype, shape, check in described:
            start = end + -end % _ALIGNMENT
            arrays[name] = np.ndarray(shape, dtype, mapped, start)
            end = start + arrays[name].nbytes
            if _check(arrays[name].reshape(-1).view(np.uint8)) != check:
                return None
    except (OSError, ValueError, TypeError, OverflowError, msgspec.DecodeError):
        return None
    return (stamp, arrays) if version == __version__ else None


def _check(raw: Array) -> int:
    """Reading all of a huge array would undo the point of mapping it."""
    return zlib.crc32(raw[-_CHECKED_BYTES:].data)


def ranges(starts: Array, sizes: Array) -> Array:
    """Every index of several ranges, one range after another."""
    found: Array = np.repeat(starts - offsets(sizes)[:-1], sizes) + np.arange(sizes.sum())
    return found


def offsets(sizes: Array | list[int]) -> Array:
    """Where each of several runs starts, then where the last one ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
