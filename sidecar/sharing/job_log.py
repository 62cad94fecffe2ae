"""What went wrong in a background job. Nobody waits for one, so it leaves a log for `decide remote status`."""

from contextlib import suppress
from typing import BinaryIO, Literal, TypeAlias, get_args

from sidecar.disk.home import Home
from sidecar.model import clock

Job: TypeAlias = Literal["push", "follow"]
JOBS: tuple[Job, ...] = get_args(Job)
MOST_BYTES = 64 * 1024
_RECOVERED = "Working again."


class JobLog:
    """It is also the job's stderr, so that it catches a crash. Its last line is the job's state."""

    def __init__(self, home: Home, workspace: str, job: Job) -> None:
        self.path = home.workspace(workspace) / f"remote-{job}.log"

    def open(self) -> BinaryIO:
        """For appending. A long log is cut in place, because a running job may have it open."""
        if len(data := self._read()) > MOST_BYTES:
            self.path.write_bytes(data[-MOST_BYTES // 2 :])
        return self.path.open("ab")

    def failure(self) -> str:
        """The last line, unless the job has worked since."""
        last = self._read().decode(errors="replace").strip().rpartition("\n")[2]
        return "" if last.endswith(_RECOVERED) else last

    def failed(self, reason: str) -> None:
        """A failure that goes on is noted once, with the time when it began."""
        line = " ".join(reason.split())[:1000]
        if not self.failure().endswith(line):
            self._append(line)

    def worked(self) -> None:
        if self.failure():
            self._append(_RECOVERED)

    def _read(self) -> bytes:
        with suppress(OSError):
            return self.path.read_bytes()
        return b""

    def _append(self, line: str) -> None:
        with suppress(OSError), self.open() as file:
            file.write(f"{clock.now()} {line}\n".encode(errors="replace"))
