"""Listening to a server's events."""

import random
import time
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlencode

import msgspec
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import reconnect

from sidecar.model.errors import UnavailableError
from sidecar.sharing.client import Remote, is_loopback, refusal
from sidecar.sharing.wire import CURSOR_HEADER

FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 15


class _Direct(reconnect):
    def process_redirect(self, exc: Exception) -> Exception:
        """A token never follows a redirect."""
        return exc


def frames(remote: Remote, on_lost: Callable[[str], None], since: str = "") -> Iterator[dict[str, Any] | None]:
    """Every frame, for ever, and None each time that it connects. It resumes where it left off; a refusal ends it.

    `on_lost` is told why, each time that a connection fails or ends.
    """
    pause = FIRST_PAUSE_SECONDS
    while True:
        began = time.monotonic()
        address = f"ws{remote.url.removeprefix('http')}/events?{urlencode({'since': since})}"
        try:
            with _Direct(
                address, additional_headers=remote.headers, proxy=None if is_loopback(remote.url) else True
            ) as socket:
                since = since or (socket.response.headers.get(CURSOR_HEADER, "") if socket.response else "")
                yield None
                for message in socket:
                    frame = msgspec.json.decode(message, type=dict[str, Any])
                    since = str(frame.get("cursor", since))
                    yield frame
            reason = "the server closed the connection."
        except InvalidStatus as denied:
            error = refusal(remote.url, denied.response.status_code, denied.response.body)
            if not isinstance(error, UnavailableError):
                raise error from None
            reason = str(error)
        except (OSError, WebSocketException, msgspec.DecodeError) as lost:
            reason = f"{lost}."
        if time.monotonic() - began > LONGEST_PAUSE_SECONDS:
            pause = FIRST_PAUSE_SECONDS
        on_lost(f"No events from {remote.url}: {reason}")
        time.sleep(pause * random.uniform(0.5, 1))
        pause = min(pause * 2, LONGEST_PAUSE_SECONDS)
