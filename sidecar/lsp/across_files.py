"""Keeping up with the checks whose verdict on a file changes when another file does."""

import asyncio
import time
from pathlib import Path

from sidecar.lsp.projects import State
from sidecar.lsp.server import Server
from sidecar.model.errors import DecideError
from sidecar.service import open_files

POLL_SECONDS = 0.3
REST_SECONDS = 1
REST_FACTOR = 30
"""A look at the whole project is followed by a rest this many times as long, unless something is known to be new."""


async def keep_current(server: Server) -> None:
    last: dict[Path, tuple[object, float]] = {}
    while True:
        await asyncio.sleep(POLL_SECONDS)
        for state in server.projects.watched:
            texts, began = server.open_texts(state), time.monotonic()
            known = state.snapshot, state.head, state.baseline, set(texts)
            before, due = last.get(state.root, (None, 0.0))
            if known != before or began > due:
                try:
                    await asyncio.to_thread(_check, server, state, texts)
                except (DecideError, OSError) as error:
                    server.say_once(str(error))
                now = time.monotonic()
                last[state.root] = known, now + REST_SECONDS + REST_FACTOR * (now - began)


def _check(server: Server, state: State, texts: dict[str, str]) -> None:
    server.projects.layouts[state.project] = open_files.layout(state.snapshot)
    is_shown = state.root in server.checked.listed or not texts.keys().isdisjoint(state.across.findings)
    if is_shown or open_files.needs_other_files(state.snapshot, texts):
        server.projects.check_across_files(state, texts)
