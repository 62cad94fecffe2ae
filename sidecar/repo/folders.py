"""Whether git sees any file in a folder. The hook asks for each glob, so the usual answer starts no process."""

import mmap
import os
from contextlib import suppress
from functools import lru_cache

from sidecar.disk.files import Signature, signature
from sidecar.model.errors import DecideError
from sidecar.repo.checkout import Checkout

_LENGTH_BITS = 0xFFF


def has_files(checkout: Checkout, folder: str) -> bool:
    """Tracked ones, or untracked ones that aren't ignored."""
    return _has_files(checkout, folder, signature(checkout.git_dir / "index"), signature(checkout.root / folder))


@lru_cache(maxsize=4096)
def _has_files(checkout: Checkout, folder: str, _index: Signature, _folder: Signature) -> bool:
    with suppress(DecideError):
        return _is_spelt_in_index(checkout, os.fsencode(folder) + b"/") or bool(checkout.files(folder))
    return True


def _is_spelt_in_index(checkout: Checkout, prefix: bytes) -> bool:
    """An entry's path follows its length and ends with a zero. False proves nothing, as an index may be compressed."""
    with (
        suppress(OSError, ValueError),
        open(checkout.git_dir / "index", "rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as index,
    ):
        at = 1
        while (at := index.find(prefix, at + 1)) > 0:
            if int.from_bytes(index[at - 2 : at]) & _LENGTH_BITS == index.find(b"\0", at) - at:
                return True
    return False
