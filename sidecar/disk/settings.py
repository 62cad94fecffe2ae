"""The user's settings, in `config.json` under the home folder. No repository can change them."""

from typing import Any, Literal, TypeAlias

import msgspec

from sidecar.disk.files import read_text, write_atomic
from sidecar.disk.home import Home
from sidecar.model.errors import InvalidError, StoreError
from sidecar.model.limits import MB

FILE_NAME = "config.json"
DEFAULT_EMBEDDER = "Xenova/all-MiniLM-L6-v2"
Policy: TypeAlias = Literal["allow", "ask", "deny"]
"""What the hook does when an agent is about to weaken a check. The strictest is last."""


class Settings(msgspec.Struct, frozen=True, rename="kebab"):
    search_sensitivity: Literal["high", "medium"] = "high"
    embedder: str = DEFAULT_EMBEDDER
    weakening: Policy = "ask"

    def as_dict(self) -> dict[str, str]:
        values: dict[str, str] = msgspec.to_builtins(self)
        return values


def load(home: Home) -> Settings:
    try:
        return msgspec.convert(_written(home), Settings)
    except msgspec.ValidationError as error:
        raise InvalidError(
            f"{home.path / FILE_NAME} has a wrong value: {error}. Set it with `decide config`."
        ) from None


def change(home: Home, name: str, value: str) -> None:
    """Set one value, and keep the rest of the file."""
    encoded = msgspec.json.format(msgspec.json.encode(_written(home) | {name: value}))
    try:
        write_atomic(home.path / FILE_NAME, encoded + b"\n")
    except OSError as error:
        raise StoreError(f"Can't save the setting: {error}. DECIDE_HOME must be writable.") from error


def _written(home: Home) -> dict[str, Any]:
    file = home.path / FILE_NAME
    try:
        return msgspec.json.decode(read_text(file, MB).strip() or "{}", type=dict[str, Any])
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, RecursionError, msgspec.DecodeError) as error:
        raise InvalidError(f"{file} can't be read: {error}. Correct it or delete it.") from None
