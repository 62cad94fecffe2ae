"""A workspace's tie to a team server. Only `decide remote init` or `adopt` makes one: no repository's file can."""

from pathlib import Path

import msgspec

from sidecar.disk.files import write_atomic
from sidecar.disk.home import Home
from sidecar.model.errors import StoreError
from sidecar.model.records import Value
from sidecar.store.stored import Position


class Link(Value, frozen=True):
    url: str
    workspace: str
    """Its name on the server."""
    pushed: Position | None = None
    """The local log past here is the queue. None when the server may lack anything, even what came from a server."""
    pulled: str = ""
    local_end: Position = (0, "")
    server_end: str = ""
    """The ends of both logs when last seen. If either is gone, that log was rewritten, and the cursors mean nothing."""
    skipped: bool = False
    """A cursor has passed a record that was refused, so the next `push` or `pull` by hand starts again."""

    acknowledged: int = 0
    """The last local seq that the server has had. It outlasts a restart, to tell which edits are still unsent."""

    @property
    def sent(self) -> int:
        return self.pushed[0] if self.pushed else self.acknowledged

    def restarted(self, at_most: int | None = None) -> "Link":
        return Link(self.url, self.workspace, acknowledged=self.sent if at_most is None else min(self.sent, at_most))


def file(home: Home, workspace: str) -> Path:
    return home.workspace(workspace) / "remote.json"


def read(home: Home, workspace: str) -> Link | None:
    path = file(home, workspace)
    try:
        return msgspec.json.decode(path.read_bytes(), type=Link)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except msgspec.DecodeError:
        raise StoreError(f"{path} is damaged. Remove it, and run `decide remote init` again.") from None


def target(home: Home, workspace: str) -> Link | None:
    """Where a workspace points, without its cursors."""
    link = read(home, workspace)
    return link and Link(link.url, link.workspace)


def save(home: Home, workspace: str, link: Link) -> None:
    write_atomic(file(home, workspace), msgspec.json.encode(link))
