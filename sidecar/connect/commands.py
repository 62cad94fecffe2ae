"""The command lines that start our programs."""

import os
import re
import shlex
import sys
import sysconfig
from itertools import pairwise
from pathlib import Path

from sidecar.connect.clients import Hooks
from sidecar.disk import programs
from sidecar.model.errors import NotFoundError

_PROGRAM = r"decide-(?:mcp|hook)(?:\.exe)?"
_RUNS_US = re.compile(rf"""[\s/\\"']{_PROGRAM}[\s"';]""")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")


def server(*, shared: bool) -> str:
    return "decide-mcp" if shared else _installed("decide-mcp")


def hook(hooks: Hooks, home: str, *, shared: bool) -> str:
    if shared:
        return hooks.shared_command.format("decide-hook")
    words = [_installed("decide-hook"), *(["--home", Path(home).as_posix()] if home else [])]
    line = shlex.join(words)
    if sys.platform == "win32" and hooks.powershell and "'" in line:  # a quoted word alone would be printed, not run
        line = "& " + " ".join(word if word == "--home" else "'{}'".format(word.replace("'", "''")) for word in words)
    return hooks.user_command.format(line)


def _installed(name: str) -> str:
    """The program that was installed with the running one."""
    folders = [sysconfig.get_path("scripts"), os.path.dirname(os.path.abspath(sys.argv[0]))]
    if found := programs.find(name, folders):
        return Path(found).as_posix()
    raise NotFoundError(f"{name} is not installed beside `decide`. Install decision-sidecar again.")


def runs_us(command: str) -> bool:
    return bool(_RUNS_US.search(f" {command} "))


def is_as_we_write_it(command: str) -> bool:
    """Not wrapped by the user, as in `uv run decide-hook`, nor joined to anything of theirs."""
    words = _words(command)
    has_our_options = words[1:] in ([], ["--home", *words[2:3]])
    return bool(words and names_us(words[0]) and has_our_options and not does_more(command))


def names_us(program: str) -> bool:
    """A path from the repository or with a variable in it is the user's own choice."""
    return bool(re.fullmatch(rf"(?:(?:[A-Za-z]:)?/.*/)?{_PROGRAM}", program))


def does_more(command: str) -> bool:
    """Whether a hook's command runs another besides ours."""
    parts = re.split(r"[;|\n]|&&", _QUOTED.sub("_", _unguarded(command)))
    return sum(part.strip() not in ("", "true", "exit 0") for part in parts) > 1


def program_of(command: str) -> str:
    """What a hook's command starts. Empty where only a shell could tell."""
    return next(iter(_words(command)), "")


def home_of(command: str) -> str:
    return dict(pairwise(_words(command))).get("--home", "")


def _words(command: str) -> list[str]:
    try:
        return shlex.split(_unguarded(command))
    except ValueError:
        return []


def _unguarded(command: str) -> str:
    return command.removeprefix("exec 2>/dev/null; ").removeprefix("& ").removesuffix("; exit 0")
