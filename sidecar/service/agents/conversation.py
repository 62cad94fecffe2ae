"""What has been said to an agent in one conversation.

Each hook is a process of its own, and several may run at once. So each fact is an empty file, and creating it is the
test of who came first.
"""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from sidecar.disk.home import Home

KEPT_SECONDS = 14 * 24 * 3600
_MOMENTS_SECONDS = 10
_ABANDONED_SECONDS = 1_800
"""An interrupted turn has no end. After this long without an event, nobody is taken to be working in it."""


def _name(*parts: str) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:32]


class Conversation:
    def __init__(self, home: Home, identifier: str) -> None:
        self.home = home
        self.folder = home.cache / "conversations" / _name(identifier)

    @classmethod
    def at(cls, home: Path | None, identifier: str) -> "Conversation":
        return cls(Home(home), identifier)

    @classmethod
    def in_a_turn(cls, home: Home) -> list["Conversation"]:
        found = []
        for file in home.cache.glob("conversations/*/turn.*"):
            found.append(cls(home, ""))
            found[-1].folder = file.parent
        return found

    def first(self, topic: str, *key: str) -> bool:
        """True once. Where that can't be remembered it is never true, since a repeated objection traps an agent."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.folder / f"{topic}.{_name(*key)}").touch(exist_ok=False)
        except OSError:
            return False
        return True

    def first_lately(self, topic: str, *key: str) -> bool:
        """True unless it was asked moments ago. Where that can't be remembered it is always true."""
        file = self.folder / f"{topic}.{_name(*key)}"
        with suppress(OSError):
            if file.stat().st_mtime < time.time() - _MOMENTS_SECONDS:
                file.unlink()
        return self.first(topic, *key) or not file.exists()

    def knows(self, topic: str, *key: str) -> bool:
        return (self.folder / f"{topic}.{_name(*key)}").exists()

    def repeats(self, event: str) -> bool:
        """Whether an event is the same as the one before it."""
        if self.first("latest", event):
            self._remove(set(self.files("latest")) - {self.file("latest", event)})
            return False
        return self.knows("latest", event)

    def postpone(self, text: str) -> None:
        """Keep something for the agent until its client will take it."""
        if self.first("postponed", text):
            self.file("postponed", text).write_text(text, "utf-8", "replace")

    def postponed(self) -> str:
        """What has been kept for the agent. It is given once."""
        texts = []
        for file in self.files("postponed"):
            with suppress(OSError):  # of two hooks that run at once, only one can remove it
                text = file.read_text("utf-8")
                file.unlink()
                texts.append(text)
        return "\n\n".join(texts)

    def deny(self, file: Path, text: str) -> None:
        """Keep a text that a file was refused, so that the end of the turn can tell where that code went."""
        self.first("denied", str(file))
        with suppress(OSError):
            self.file("denied", str(file)).write_bytes(os.fsencode(file) + b"\0" + text.encode(errors="replace"))

    def denied(self, root: Path) -> dict[str, str]:
        """The last such text of each file, by its path from a root."""
        found = {}
        for kept in self.files("denied"):
            with suppress(OSError, ValueError):
                name, text = kept.read_bytes().split(b"\0", 1)
                found[Path(os.fsdecode(name)).relative_to(root).as_posix()] = text.decode()
        return found

    def files(self, topic: str) -> list[Path]:
        return sorted(self.folder.glob(f"{topic}.*"))

    def forget(self, topic: str) -> None:
        self._remove(self.files(topic))

    def _remove(self, files: Iterable[Path]) -> None:
        for file in files:
            with suppress(OSError):
                file.unlink()

    def file(self, topic: str, key: str = "") -> Path:
        """Where to keep more than a fact."""
        return self.folder / f"{topic}.{_name(key)}"

    def another_has(self, topic: str, key: str, since_ns: int) -> bool:
        """Whether another conversation has such a file, and is in a turn or has written it since a time."""
        for file in self.folder.parent.glob(f"*/{topic}.{_name(key)}"):
            with suppress(OSError):
                is_awake = file.parent.stat().st_mtime > time.time() - _ABANDONED_SECONDS
                in_a_turn = is_awake and any(file.parent.glob("turn.*"))
                if file.parent != self.folder and (in_a_turn or file.stat().st_mtime_ns > since_ns):
                    return True
        return False

    def prune_others(self) -> None:
        """Remove the conversations that have long been idle."""
        from shutil import rmtree

        for folder in self.folder.parent.glob("*"):
            with suppress(OSError):
                if folder != self.folder and os.stat(folder).st_mtime < time.time() - KEPT_SECONDS:
                    rmtree(folder)
