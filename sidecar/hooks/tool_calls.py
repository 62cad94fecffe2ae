"""What an agent's tool call is about to do. Clients name their tools and fields differently, and keep adding more.

So a call is read by its fields. Its name only rules out the tools that read.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from sidecar.hooks import decision_calls
from sidecar.model.decision_calls import DecisionCall
from sidecar.model.errors import InvalidError
from sidecar.model.file_changes import Cell, FileChange, Replacement

# Fields, in lower case and without underscores.
_PATH = ("filepath", "path", "notebookpath", "targetfile")
_CONTENT = ("content", "contents", "filetext")
_OLD = ("oldstring", "oldstr", "oldtext")
_NEW = ("newstring", "newstr", "newtext", "inserttext", "code")
_EVERYWHERE = ("replaceall", "allowmultiple")
_LISTS = ("edits", "replacements")
_PATCH = ("command", "input", "patch")
_FOLDER = ("workdir", "dirpath", "cwd", "workingdirectory")

_EDITING_TOOLS = ("write", "edit", "multiedit", "delete", "apply_patch", "replace")
_DELETING_TOOLS = ("delete", "delete_file")
_PLANNING_TOOLS = ("exitplanmode", "exit_plan_mode", "update_plan")
# Words in a tool's name.
_EDITS = {"write", "edit", "replace", "patch", "rewrite"}
_EDITS_IF_OF_A_FILE = {"create", "insert", "append", "modify", "update", "save", "delete", "move", "rename"}
_LEAVES_FILES = {"read", "view", "get", "search", "grep", "check", "directory", "memory"}
_SHELLS = {"bash", "shell", "powershell", "terminal"}


def leaves_files(name: str) -> bool:
    """Whether a tool's name says that it edits no file."""
    words = _words(name)
    return bool(words & _LEAVES_FILES) and "replace" not in words  # as in search_replace


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall("[A-Z]?[a-z]+", name)}


def changes(name: str, given: Any) -> list[FileChange]:
    """Empty for a tool that edits no file."""
    words, fields = _words(name), _fields(given)
    of_files = bool(words & {"file", "files"} and words & (_EDITS | _EDITS_IF_OF_A_FILE))
    edits = of_files or bool(words & _EDITS)
    if leaves_files(name) or fields.get("command") == "view":
        return []
    if words & _SHELLS:
        from sidecar.hooks import shell_commands

        return shell_commands.changes(_text(fields, ("command",)) or "")
    patch = given if isinstance(given, str) and not fields else _text(fields, _PATCH)
    if patch and edits:
        from sidecar.hooks import patches

        if patches.BEGIN in patch:
            return patches.read(patch)
    path = _text(fields, _PATH) or ""
    # An MCP server may keep files anywhere, such as on GitHub. Only a full path shows that it means one of ours.
    if name[:4].lower() in ("mcp_", "mcp:") and not os.path.isabs(path):
        return []
    if path and name.lower() in _DELETING_TOOLS:
        return [FileChange(path, deletes=True)]
    if path.lower().endswith(".ipynb") and (cell := _cell(fields)):
        return [FileChange(path, cell=cell)]
    found = [change for change in _changes(path, fields) if change.path]
    if not found and (name.lower() in _EDITING_TOOLS or of_files):
        raise InvalidError(f"The input of {name} names no file.")
    return found if edits else [change for change in found if change.says_what_changes and "code" not in fields]


def named_paths(name: str, given: Any, folder: Path) -> list[Path]:
    """The places that a shell command may work in. Empty for any other call."""
    if not _words(name) & _SHELLS:
        return []
    from sidecar.hooks import shell_commands

    fields = _fields(given)
    return shell_commands.paths(_text(fields, ("command",)) or "", folder / (_text(fields, _FOLDER) or ""))


def on_decisions(name: str, given: Any) -> list[DecisionCall]:
    """The changes to decisions that a call of one of our tools, or a `decide` command, asks for."""
    if _words(name) & _SHELLS:
        return decision_calls.of_command(_text(_fields(given), ("command",)) or "")
    return decision_calls.of_tool(name, _fields(given))


def _changes(path: str, fields: dict[str, Any]) -> Iterator[FileChange]:
    listed = next((fields[name] for name in _LISTS if isinstance(fields.get(name), list)), [fields])
    steps: dict[str, list[Replacement]] = {}
    for step in map(_fields, listed):
        old, new = _text(step, _OLD), _text(step, _NEW)
        if (old, new) != (None, None):
            everywhere = any(step.get(name) in (True, "true") for name in _EVERYWHERE)
            steps.setdefault(_text(step, _PATH) or path, []).append(Replacement(old, new or "", everywhere))
    content = _text(fields, _CONTENT)
    if content is not None or not steps:
        yield FileChange(path, content=content)
    else:
        yield from (FileChange(file, steps=tuple(some)) for file, some in steps.items())


def _cell(fields: dict[str, Any]) -> Cell | None:
    source, mode = _text(fields, ("newsource", "newcode")), _text(fields, ("editmode", "edittype")) or "replace"
    if source is None and mode != "delete":
        return None
    kind = _text(fields, ("celltype", "language")) or ""
    return Cell(_text(fields, ("cellid",)) or "", source or "", mode, kind if kind in ("", "markdown") else "code")


def plan(name: str, given: Any) -> str:
    """The text of a plan that the agent is about to carry out. Empty for any other call."""
    if name.lower() not in _PLANNING_TOOLS:
        return ""
    fields = _fields(given)
    file, folder = _text(fields, ("planfilename",)), os.environ.get("GEMINI_PLANS_DIR")
    if file and folder:
        return Path(folder, Path(file).name).read_text("utf-8", "replace")
    if isinstance(steps := fields.get("plan"), list):
        return "\n".join(_text(_fields(step), ("step",)) or "" for step in steps)
    return _text(fields, ("plan", "summary")) or ""


def _fields(given: Any) -> dict[str, Any]:
    if isinstance(given, str):
        with suppress(ValueError, RecursionError):
            given = json.loads(given)
    return {name.replace("_", "").lower(): value for name, value in given.items()} if isinstance(given, dict) else {}


def _text(fields: dict[str, Any], names: tuple[str, ...]) -> str | None:
    return next((fields[name] for name in names if isinstance(fields.get(name), str)), None)
