"""Exchanges with a team server that nobody waits for. They run in other processes, so this stays quick to import."""

import os
import sys
import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from sidecar.disk.home import Home
from sidecar.model.errors import DecideError
from sidecar.sharing import link
from sidecar.sharing.job_log import Job, JobLog

if TYPE_CHECKING:
    from subprocess import Popen

QUEUED_SECONDS = 30
"""A worker that hasn't begun after this long is taken to have died."""
RESTART_SECONDS = 10


def queued_marker(home: Home, workspace: str) -> Path:
    """Exists while a worker has yet to read the queue, so that a burst of writes starts one and not one each."""
    return home.workspace(workspace) / "remote.queued"


def push_soon(home: Home, workspace: str) -> None:
    """Have the queue sent, if there is a remote. What can't be sent now stays queued."""
    if not link.file(home, workspace).exists():
        return
    marker = queued_marker(home, workspace)
    with suppress(OSError):
        if not marker.exists() or abs(time.time() - marker.stat().st_mtime) > QUEUED_SECONDS:
            marker.touch()
            threading.Thread(target=_start(home, workspace, "push").communicate, daemon=True).start()


def follow(home: Home, workspace: str) -> None:
    """Keep a workspace level with its remote, whenever it has one, for as long as this process lives."""
    _follow_once(home.path, workspace)


@cache
def _follow_once(home: Path, workspace: str) -> None:
    threading.Thread(target=_keep_following, args=(Home(home), workspace), daemon=True).start()


def _keep_following(home: Home, workspace: str) -> None:
    while True:
        with suppress(OSError, DecideError):  # the lock is taken, or the link is damaged, which `remote status` says
            if link.file(home, workspace).exists():
                _run_follower(home, workspace)
        time.sleep(1)


def _run_follower(home: Home, workspace: str) -> None:
    """Return when it has ended, or when the workspace has stopped pointing at the server that it listens to."""
    from filelock import FileLock

    # One follower serves every editor and agent of the workspace. The others wait to take over.
    with FileLock(home.workspace(workspace) / "follow.lock", blocking=False):
        target = link.target(home, workspace)
        with _start(home, workspace, "follow") as follower:  # leaving closes its stdin, which ends it
            while follower.poll() is None:
                if link.target(home, workspace) != target:
                    return
                time.sleep(1)
        if follower.returncode < 0:
            JobLog(home, workspace, "follow").failed(f"It was killed by signal {-follower.returncode}.")
        time.sleep(RESTART_SECONDS)


def _start(home: Home, workspace: str, job: Job) -> "Popen[bytes]":
    from subprocess import DEVNULL, PIPE, Popen

    with JobLog(home, workspace, job).open() as log:
        # -P: a module in the working directory, which may be a stranger's repository, must not be imported.
        return Popen(
            [sys.executable, "-P", "-m", "sidecar.sharing.remote_worker", job, workspace],
            stdin=PIPE,
            stdout=DEVNULL,
            stderr=log,
            cwd=home.path,
            env=os.environ | {"DECIDE_HOME": str(home.path)},
            start_new_session=True,
        )
