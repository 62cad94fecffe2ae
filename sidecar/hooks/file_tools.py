"""What a file will hold once an agent's tool has run."""

import json
from typing import Any

import msgspec

from sidecar.model.errors import InvalidError
from sidecar.model.limits import CHECKED_FILE_BYTES
from sidecar.model.records import Value
from sidecar.service.agents.edits import TooLargeError, normalised

NAMES = ("Write", "Edit", "MultiEdit", "StrReplace", "NotebookEdit", "Delete")


class Replacement(Value, frozen=True):
    old_string: str | None = None
    new_string: str = ""
    replace_all: bool | None = False

    def applied(self, text: str | None) -> str | None:
        """None if the tool is going to refuse it."""
        old, new = normalised(self.old_string or ""), normalised(self.new_string)
        if not old:
            return None if text and text.strip() else new
        if not text or old not in text:
            return None
        times = text.count(old) if self.replace_all else 1
        if len(text) + times * (len(new) - len(old)) > CHECKED_FILE_BYTES:
            raise TooLargeError
        return text.replace(old, new, times)


class ToolInput(Replacement, frozen=True):
    """Cursor calls every edit a Write, so it is the fields that say what a call does."""

    file_path: str = ""
    path: str = ""
    notebook_path: str = ""
    content: str | None = None
    contents: str | None = None
    edits: tuple[Replacement, ...] = ()

    @classmethod
    def parse(cls, given: Any) -> "ToolInput":
        try:
            tool = msgspec.convert(json.loads(given) if isinstance(given, str) else given, cls, strict=False)
        except ValueError as error:
            raise InvalidError(f"The tool's input is not an edit: {error}.") from None
        if not tool.file:
            raise InvalidError("The tool's input names no file.")
        return tool

    @property
    def file(self) -> str:
        return self.file_path or self.path or self.notebook_path

    @property
    def says_what_changes(self) -> bool:
        return bool(self.edits) or (self.content, self.contents, self.old_string) != (None, None, None)

    def result(self, before: str | None) -> str | None:
        """The file's text afterwards. A replacement that finds nothing fails the whole call, and changes nothing."""
        text = self.contents if self.content is None else self.content
        if text is not None:
            return normalised(text)
        text = before
        for replacement in self.edits or (self,):
            if (text := replacement.applied(text)) is None:
                return before
        return text
