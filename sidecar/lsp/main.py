"""`decide-lsp`: the language server on stdio, until the editor closes it."""

import gc
import logging
import os
import sys

from sidecar import __version__


def main() -> None:
    # Editors add flags of their own, such as --stdio, so only these are looked at.
    if {"--version", "--help", "-h"} & set(sys.argv[1:]):
        usage = "decide-lsp speaks LSP on standard input and output. Name it as a language server in your editor."
        print(__version__ if "--version" in sys.argv else usage)
        return
    gc.disable()  # loading the protocol's types makes many objects and no garbage
    sys.setswitchinterval(0.001)  # a keystroke crosses several threads, and must not queue behind indexing at each
    # Under PYTHONUNBUFFERED, sys.stdout.buffer would drop the rest of a write that a signal cuts short.
    protocol, sys.stdout = os.fdopen(sys.stdout.fileno(), "wb", closefd=False), sys.stderr

    from pygls.exceptions import JsonRpcException

    from sidecar.lsp.features import create_server
    from sidecar.service import Sidecar

    log = logging.StreamHandler()
    log.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException)))
    logging.basicConfig(handlers=[log], level=logging.WARNING)
    logging.getLogger("pygls").setLevel(logging.ERROR)  # it warns of each late cancellation, and editors log that
    server = create_server(Sidecar.here())
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    server.start_io(stdout=protocol)
    os._exit(0 if server.was_shut_down else 1)  # indexing in another thread must not outlive the editor
