"""`python -m sidecar.sharing.remote_worker push|follow WORKSPACE`: what `background` starts."""

import os
import sys
import threading
import traceback
from importlib import import_module

from sidecar.disk.home import Home
from sidecar.model.errors import DecideError
from sidecar.sharing import remote
from sidecar.sharing.background import queued_marker
from sidecar.sharing.job_log import Job, JobLog
from sidecar.sharing.wire import position
from sidecar.workspace.project import Project
from sidecar.workspace.sidecar import Sidecar

_SLOW_IMPORTS = ("sidecar.checks.validate", "sidecar.workspace.writing", "sidecar.store.table")


def push(project: Project) -> None:
    marker = queued_marker(project.sidecar.home, project.name)
    try:
        with remote.exchange(project) as current:
            marker.unlink(missing_ok=True)
            current.push()
    except DecideError:  # it may have been before the marker went, and the next write should try again
        marker.unlink(missing_ok=True)
        raise


def follow(project: Project, log: JobLog) -> None:
    """Pull every write that hasn't been seen, and push the queue on every connection.

    It ends if an exchange fails. The follower that is started in its place begins with that exchange.
    """
    from sidecar.sharing.stream import frames

    pulled, heard, may_push = 0, 0, False
    with remote.connect(project.sidecar.home, remote.linked(project)) as server:
        for frame in frames(server, log.failed):
            before, heard = heard, frame["seq"] if frame else 0
            if before < heard <= pulled:  # a seq that goes back means a rewritten log
                continue
            if not frame:
                may_push = not server.identity().read_only
            with remote.exchange(project) as current:
                current.pull()
                pulled = position(current.link.pulled)[0]
                if may_push and not frame:
                    current.push()
            for module in _SLOW_IMPORTS:  # now, so that the first decision to arrive doesn't wait for them
                import_module(module)


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def run(job: Job, workspace: str) -> None:
    home = Home()
    log = JobLog(home, workspace, job)
    try:
        project = Sidecar(home, home.path).named(workspace)
        if job == "push":
            push(project)
        else:
            threading.Thread(target=_exit_with_parent, daemon=True).start()
            follow(project, log)
    except DecideError as error:
        log.failed(str(error))
    except Exception as error:
        traceback.print_exc()
        log.failed(f"It crashed with {error!r}.")


if __name__ == "__main__":
    run("follow" if sys.argv[1] == "follow" else "push", sys.argv[2])
