"""What can be told of a shell command before it runs. What it has done is for the audit to find."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from sidecar.hooks import patches
from sidecar.model.file_changes import FileChange

_MOST_WORDS = 2_000
_PLAIN_WORD = r"""(?:\\ |[^\s"'`;|&<>()=,\0])+"""
_WORD = re.compile(rf""""([^"\n\0]*)"|'([^'\n\0]*)'|({_PLAIN_WORD})""")
_CHANGES_FOLDER = ("cd", "pushd", "-C", "Set-Location")
_APPLIES_A_PATCH = re.compile(r"""\s*(?:cd +(["']?)([^\n&]+?)\1 *&&\s*)?apply_?patch\b""")


def paths(command: str, folder: Path) -> list[Path]:
    """Where a command starts, and each word of it that may be a path: the file or its folder exists."""
    found, starts, previous = [folder], [folder], ""
    for _, word in zip(range(_MOST_WORDS), _words(command), strict=False):
        name = os.path.expanduser(os.path.expandvars(word.replace("\\ ", " ")))
        if name.startswith(("//", "\\\\")):  # Windows would look for it on the network
            continue
        for start in {folder, starts[-1]}:
            path = start / name
            if os.path.exists(path) or (path.parent != start and os.path.isdir(path.parent)):
                found.append(path)
                starts += [path] if previous in _CHANGES_FOLDER else []
        previous = word
    return list(dict.fromkeys(found))


def _words(command: str) -> Iterator[str]:
    """Quoted text may be one path with spaces, or a script with paths in it."""
    for match in _WORD.finditer(command):
        yield (word := "".join(match.groups("")))
        if not match[3]:
            yield from re.findall(_PLAIN_WORD, word)


def changes(command: str) -> list[FileChange]:
    """OpenAI's models also send a patch as `apply_patch <<EOF`, which Codex applies itself."""
    if not (match := _APPLIES_A_PATCH.match(command)) or patches.BEGIN not in command:
        return []

    def placed(path: str) -> str:
        return path and os.path.join(match[2] or "", path)

    return [replace(one, path=placed(one.path), moved_to=placed(one.moved_to)) for one in patches.read(command)]
