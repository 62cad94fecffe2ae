"""A client's configuration file, in JSON, JSON with comments, or TOML, edited in place."""

import json
import stat
import tomllib
from pathlib import Path
from typing import Any, TypeVar

from sidecar.disk.files import write_atomic
from sidecar.formats import jsonc
from sidecar.formats.jsonc import Keys
from sidecar.model.errors import InvalidError, RefusedError

T = TypeVar("T", dict[str, Any], list[Any])
_BOM = "\ufeff"


class ConfigFile:
    """Nothing reaches the disk before `save`."""

    def __init__(self, path: Path, *, private: bool) -> None:
        self.path = path
        self.edits: list[str] = []
        """What has been set and removed. It quotes no line of the file, which may hold other servers' tokens."""
        self._private = private
        self._toml = path.suffix == ".toml"
        self._spent = False
        try:
            text = path.read_bytes().decode() if path.exists() else ""  # bytes keep the BOM and line ends
            self._bom = _BOM if text.startswith(_BOM) else ""
            text = text.removeprefix(_BOM)
            self._load(text if self._toml or text.strip() else "{}\n")
        except (ValueError, RecursionError) as error:
            raise InvalidError(f"{path} can't be read: {error}. Correct it and try again.") from None

    def _load(self, text: str) -> None:
        self._text = text
        self._data = tomllib.loads(text) if self._toml else jsonc.loads(text)

    def get(self, keys: Keys, kind: type[T]) -> T:
        """The object or array at some keys, or an empty one. Anything else there is refused, never replaced."""
        value: Any = self._data
        for key in keys:
            if isinstance(value, dict):
                if key not in value:
                    return kind()
                value = value[key]
            else:
                value = value[key] if isinstance(value, list) and isinstance(key, int) else None
        if not isinstance(value, kind):
            place, shape = _dotted(keys) or "the whole file", "an object" if kind is dict else "a list"
            raise InvalidError(f"In {self.path}, {place} should be {shape}. Correct it and try again.")
        return value

    def put(self, keys: Keys, value: object) -> None:
        self._load(self._edited_toml(keys, value) if self._toml else jsonc.put(self._text, keys, value))
        self.edits.append(f"+ {_dotted(keys)} = {json.dumps(value, ensure_ascii=False)}")

    def remove(self, keys: Keys) -> None:
        self._load(self._edited_toml(keys, None) if self._toml else jsonc.remove(self._text, keys))
        self.edits.append(f"- {_dotted(keys)}")

    def tidy(self, section: str, *, is_optional: bool = False) -> None:
        """Take out a section that our removals have emptied, unless it has comments.

        A repository's file that has nothing else goes as a whole. The user's keeps a section that its client expects.
        """
        if not self.edits or self._spent or self.get((section,), dict):
            return
        alone = self._data.keys() <= {section, "version"}
        has_comments = ("#" if self._toml else "/") in self._text
        if alone and not self._private and not has_comments:
            self._spent = True
            self.edits.append("- the file, which holds nothing else")
        elif (
            (is_optional or not alone)
            and not self._toml
            and section in self._data
            and jsonc.is_blank(self._text, (section,))
        ):
            self.remove((section,))

    def save(self) -> None:
        data = (self._bom + self._text).encode()
        if self._spent:
            self.path.unlink()
        elif self.path.exists():
            mode = stat.S_IMODE(self.path.stat().st_mode)  # it may hold other servers' tokens
            write_atomic(self.path, data, mode=mode)
            self.path.chmod(mode)
        else:
            write_atomic(self.path, data, mode=0o600 if self._private else 0o666)

    def _edited_toml(self, keys: Keys, value: object) -> str:
        """Set a value, or with None remove it."""
        import tomlkit

        document, meant = tomlkit.parse(self._text.replace("\r\n", "\n")), tomllib.loads(self._text)
        if keys[0] not in document:
            document.add(str(keys[0]), tomlkit.table(is_super_table=True))
        for table in (document, meant):
            _set(table, keys, value)
        text = document.as_string().replace("\n", "\r\n" if "\r\n" in self._text else "\n")
        if {keys[0]: {}} | tomllib.loads(text) != meant:  # a table added after dotted keys swallows the keys below it
            raise RefusedError(f"{self.path} can't be edited safely. Write its servers as [{keys[0]}.NAME] tables.")
        return text


def _dotted(keys: Keys) -> str:
    return ".".join(map(str, keys))


def _set(table: Any, keys: Keys, value: object) -> None:
    for key in keys[:-1]:
        table = table.setdefault(key, {})
    if value is None:
        del table[keys[-1]]
    else:
        table[keys[-1]] = value
