"""What a team server keeps and does, apart from HTTP: its workspaces, tokens, leases and feed of changes."""

from sidecar.sharing.wire import BODY_BYTES, CURSOR_HEADER, PIN_HEADER, STATUSES

__all__ = ["BODY_BYTES", "CURSOR_HEADER", "PIN_HEADER", "STATUSES"]
