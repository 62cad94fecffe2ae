"""The subprocess that writes and searches by meaning, so that LanceDB and the model never load in the server."""

import asyncio
import json
import sys
from asyncio.subprocess import PIPE, Process
from typing import Any

from sidecar.model.errors import DecideError, UnavailableError
from sidecar.model.limits import IMPORT_BYTES
from sidecar.service import Project

IDLE_SECONDS = 30


class Worker:
    """It starts on demand, takes one call at a time, and ends when it has been idle or the server has gone."""

    def __init__(self) -> None:
        self._process: Process | None = None
        self._turn = asyncio.Lock()
        self._retirement: asyncio.TimerHandle | None = None

    async def call(self, operation: str, project: Project, arguments: dict[str, Any]) -> dict[str, Any]:
        """Run a function of `operations`. Cancelling drops a call that is waiting, but not one that has begun."""
        request = json.dumps([operation, str(project.root), arguments]).encode()
        await self._turn.acquire()
        exchange = asyncio.create_task(self._exchange(request))
        exchange.add_done_callback(lambda _: self._turn.release())
        reply: dict[str, Any] = json.loads(await asyncio.shield(exchange))
        if "error" in reply:
            raise DecideError(reply["error"])
        return reply

    async def _exchange(self, request: bytes) -> bytes:
        if self._retirement:
            self._retirement.cancel()
        if not self._process or self._process.returncode is not None:
            # -P: a module in the working directory, which may be a stranger's repository, must not be imported.
            command = (sys.executable, "-P", "-m", "sidecar.lsp.operations")
            self._process = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, limit=IMPORT_BYTES)
        assert self._process.stdin and self._process.stdout  # noqa: PT018
        self._process.stdin.write(request + b"\n")
        reply = await self._process.stdout.readline()
        if not reply:
            self._retire()
            raise UnavailableError("The command failed unexpectedly. The language server's log has the details.")
        self._retirement = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._retire)
        return reply

    def _retire(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()
        self._process = None
