"""`decide-hook`: one event on standard input, one reply on standard output.

It always exits with 0. Clients take other codes as a refusal, and a fault of ours must never become one.
"""

import gc
import os
import sys
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from sidecar import __version__
from sidecar.model import loading

if TYPE_CHECKING:
    from pathlib import Path

USAGE = "decide-hook [--home DECIDE_HOME] reads one hook event on standard input. `decide connect` sets it up."


def respond(data: bytes, home: "Path | None" = None) -> dict[str, Any]:
    from sidecar.hooks.dialects import spelt
    from sidecar.hooks.events import Event, Reply

    event = None
    try:
        event = Event.parse(data)
        from sidecar.hooks.handlers import handle

        reply = handle(event, home)
    except Exception as error:
        reply = Reply.failure(error)
        print(reply.notice, file=sys.stderr)
    return spelt(reply, event)


def load_libraries() -> None:
    """pathlib, subprocess and msgspec would load these for features that a hook doesn't use: a tenth of its time."""
    loading.defer("ipaddress", "locale", "textwrap", "msgspec", "msgspec.inspect")
    with loading.without("typing_extensions"):
        from msgspec import Struct  # noqa: F401
    with loading.without("_hashlib"):  # OpenSSL takes longer to load than Python's own hashes take on an edit
        import hashlib  # noqa: F401


def main() -> None:
    gc.disable()  # the process is over before it has made much garbage
    arguments = sys.argv[1:]
    if {"--version", "--help", "-h"} & {*arguments} or not sys.stdin or sys.stdin.isatty():
        print(__version__ if "--version" in arguments else USAGE)
        return
    load_libraries()
    from pathlib import Path

    from sidecar.hooks.dialects import printed
    from sidecar.hooks.events import EVENT_BYTES

    data = sys.stdin.buffer.read(EVENT_BYTES + 1)
    while sys.stdin.buffer.read(EVENT_BYTES):  # a client takes a broken pipe for a crash
        pass
    home = dict(pairwise(arguments)).get("--home")
    print(printed(respond(data, Path(home) if home else None)), flush=True)
    os._exit(0)  # unloading modules would add to every edit
