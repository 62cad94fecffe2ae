"""The patches that OpenAI's models write, and that Codex, Copilot and VS Code apply."""

import re
from collections.abc import Iterator

from sidecar.model.errors import InvalidError
from sidecar.model.file_changes import FileChange, Hunk
from sidecar.model.limits import CHECKED_FILE_BYTES

BEGIN = "*** Begin Patch"
_FILE = re.compile(r"(?m)^[ \t]*+\*\*\* (Add|Delete|Update) File: *(.*)\n?")
_MOVE = "*** Move to:"
_LONGEST = 4 * CHECKED_FILE_BYTES
"""Every line of the largest file taken out and put in, each with its mark."""


def read(patch: str) -> list[FileChange]:
    """It takes whatever any client would, since a patch that we can't read would go unchecked."""
    body = patch.replace("\r\n", "\n").partition(BEGIN)[2]
    body = re.split(r"(?m)^\*\*\* End Patch", body)[0]
    heads: list[re.Match[str]] = []
    for head in _FILE.finditer(body):
        is_context = heads and heads[-1][0].startswith("*** Update") and head[0].startswith(" ")
        heads += [] if is_context else [head]
    if not heads:
        raise InvalidError("The patch names no file.")
    ends = [*(head.start() for head in heads[1:]), len(body)]
    return [_change(head[1], head[2], body[head.end() : end]) for head, end in zip(heads, ends, strict=True)]


def _change(action: str, path: str, body: str) -> FileChange:
    path = path.strip()
    if action == "Delete":
        return FileChange(path, deletes=True)
    if len(body) > _LONGEST:  # as content, it is refused for its size without being split into lines
        return FileChange(path, content=body)
    lines = body.removesuffix("\n").split("\n")
    if action == "Add":
        return FileChange(path, content="".join(f"{line[1:]}\n" for line in lines if line.startswith("+")))
    moved_to = lines.pop(0).removeprefix(_MOVE).strip() if lines[0].startswith(_MOVE) else ""
    return FileChange(path, steps=tuple(_hunks(lines)), moved_to=moved_to)


def _hunks(lines: list[str]) -> Iterator[Hunk]:
    below: list[str] = []
    body: list[str] = []
    for line in (*lines, "@@"):
        if not line.startswith(("@@", "*** End of File")):
            body.append(line)
            continue
        while body and not body[-1]:  # blank lines may stand between hunks
            body.pop()
        if body:
            yield Hunk(tuple(below), tuple(map(_marked, body)), at_end=line.startswith("*"))
            below, body = [], []
        if line.startswith("@@") and line[2:].strip():
            below.append(line[2:].strip())


def _marked(line: str) -> str:
    """Models drop the space before a line of context, mostly an empty one."""
    return line if line.startswith((" ", "+", "-")) else f" {line}"
