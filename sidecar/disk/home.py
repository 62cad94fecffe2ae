"""Where things live under `DECIDE_HOME`."""

import os
import time
from hashlib import sha256
from pathlib import Path


def digest(path: Path) -> str:
    """Stands for a path where the path itself must not be stored."""
    return sha256(os.fsencode(os.path.normcase(path))).hexdigest()[:20]


def revoked_tokens() -> Path:
    """The one folder outside `DECIDE_HOME`, so that putting back an older copy of that undoes no revocation."""
    return Path(os.path.expanduser(os.environ.get("XDG_STATE_HOME") or "~/.local/state"), "decide", "revoked-tokens")


class Home:
    def __init__(self, path: Path | None = None) -> None:
        self.path = Path(os.path.abspath(path or os.path.expanduser(os.environ.get("DECIDE_HOME") or "~/.decide")))
        self.registry = self.path / "workspaces.json"
        self.cache = self.path / "cache"
        """Everything here is derived: deleting it loses nothing."""

    def workspace(self, name: str) -> Path:
        """The folder of a workspace's table."""
        return self.path / "workspaces" / name

    def workspace_cache(self, name: str) -> Path:
        return self.cache / "workspaces" / name

    def checkout_cache(self, root: Path) -> Path:
        return self.cache / "checkouts" / digest(root)

    def set_aside(self, name: str) -> Path:
        """A new folder for files that a repair or a restore replaces."""
        return self.path / "set-aside" / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"

    def create(self) -> None:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
