"""`decide-mcp`: MCP on stdio, until the client closes it."""

import gc
import os
import signal
import sys
from pathlib import Path

from sidecar import __version__
from sidecar.model import loading
from sidecar.service import Home, Sidecar


def main() -> None:
    if sys.argv[1:]:
        usage = "decide-mcp speaks MCP on standard input and output. To set up a client, run `decide connect`."
        print(__version__ if sys.argv[1] == "--version" else usage)
        sys.exit(0 if sys.argv[1] in ("--version", "--help", "-h") else 2)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # asyncio would wait for the thread that is reading stdin
    gc.disable()  # loading the SDK makes many objects and no garbage
    folder = os.path.expanduser(os.environ.get("DECIDE_PROJECT", ""))  # for clients that start us outside the project
    sidecar = Sidecar(Home(), Path(folder if os.path.isdir(folder) else ".").resolve())

    from sidecar.service.warm_up import warm_up

    warm_up(sidecar)

    loading.defer("mcp", "mcp.server")  # these would load the SDK's client, and a framework that we don't use
    with loading.without("uvicorn"), loading.validators_on_first_use():
        from mcp.server.lowlevel import Server  # noqa: F401

    import anyio
    from mcp.server.stdio import stdio_server

    from sidecar.connect.launching import MARKS
    from sidecar.mcp import unattended
    from sidecar.mcp.server import create_server

    server = create_server(sidecar, offered=unattended.tools() if any(map(os.environ.get, MARKS)) else ())
    gc.freeze()
    gc.enable()

    async def serve() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)
    os._exit(0)  # a download or an embedding in another thread must not outlive the client
