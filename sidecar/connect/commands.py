"""The command lines that start our programs."""

import os
import re
import shlex
import sys
import sysconfig
from pathlib import Path

from sidecar.connect.clients import Hooks
from sidecar.disk import programs
from sidecar.model.errors import NotFoundError

_PROGRAM = r"decide-(?:mcp|hook)(?:\.exe)?"
_RUNS_US = re.compile(rf"""[\s/\\"']{_PROGRAM}[\s"';]""")
_AS_WE_WRITE_IT = re.compile(rf"""(?:'?(?:[A-Za-z]:)?/.*/)?{_PROGRAM}'?(?: --home .*)?""")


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
    """Not wrapped by the user, as in `uv run decide-hook`."""
    return bool(_AS_WE_WRITE_IT.fullmatch(_unguarded(command)))


def program_of(command: str) -> str:
    """What a hook's command starts. Empty where only a shell could tell."""
    try:
        return next(iter(shlex.split(_unguarded(command))), "")
    except ValueError:
        return ""


def _unguarded(command: str) -> str:
    return command.removeprefix("exec 2>/dev/null; ").removeprefix("& ").removesuffix("; exit 0")
