"""What a workspace may be called."""

import re
import sys
import unicodedata

from sidecar.model.errors import InvalidError
from sidecar.model.wording import storable
from sidecar.repo.checkout import Checkout

GLOBAL = "global"
SCRATCH = "scratch"
GLOBAL_NAMES = (GLOBAL, "_global")
RESERVED = (*GLOBAL_NAMES, SCRATCH)
EVERY = "*"
_UNSAFE = re.compile(r'[\\/:*?"<>|\x00-\x1f]')
_NOT_ON_WINDOWS = r"(con|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\..*)?|.*\."
_NAME_BYTES = 200


def workspace_name(text: str) -> str:
    """A name as someone gave it, in its one spelling. It must be able to name a folder."""
    name = _spelt(text)
    if not name.strip(".") or len(storable(name).encode()) > _NAME_BYTES or _UNSAFE.search(storable(name)):
        raise InvalidError(
            f"{text[:_NAME_BYTES]!r} can't name a workspace. Use up to {_NAME_BYTES} letters, digits, dots and dashes."
        )
    if sys.platform == "win32" and re.fullmatch(_NOT_ON_WINDOWS, name):
        raise InvalidError(f"{text!r} can't name a workspace, because Windows can't give that name to a folder.")
    return name


def default_name(checkout: Checkout) -> str:
    """A repository's folder name, made fit to name a workspace and to take a suffix."""
    cut = _UNSAFE.sub("-", storable(_spelt(checkout.name))).encode()[: _NAME_BYTES - 10]
    try:
        return workspace_name(cut.decode(errors="ignore"))
    except InvalidError:
        return "repository"


def _spelt(name: str) -> str:
    """macOS hands out `é` as two characters, and a keyboard as one."""
    return unicodedata.normalize("NFC", name.strip().lower())
