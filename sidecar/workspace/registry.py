"""Which workspace a repository belongs to."""

import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from itertools import count
from pathlib import Path

import msgspec
from msgspec.structs import replace

from sidecar.disk.files import Signature, load_cached, locked, save_cached, signature, write_atomic
from sidecar.disk.home import Home
from sidecar.model.errors import DecideError, InvalidError, StoreError
from sidecar.model.origins import normalise_origin
from sidecar.model.records import Value
from sidecar.repo.checkout import Checkout

GLOBAL = "global"
SCRATCH = "scratch"
GLOBAL_NAMES = (GLOBAL, "_global")
RESERVED = (*GLOBAL_NAMES, SCRATCH)
EVERY = "*"
ID_FILE = "decide-id"
_UNSAFE = re.compile(r'[\\/:*?"<>|\x00-\x1f\ud800-\udfff]')
_NOT_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\..*)?|.*\.")
_NAME_BYTES = 200


class Identity(Value, frozen=True):
    origin: str
    roots: tuple[str, ...]
    stamp: tuple[Signature, ...]
    """The state of git's files when the two above were read."""


class Member(Value, frozen=True):
    """A clone that has written to a workspace."""

    id: str
    workspace: str
    name: str
    path: str
    origin: str = ""
    roots: tuple[str, ...] = ()
    joined: bool = False
    """Someone named its workspace, so it stays there whatever its origin."""
    left: str = ""
    """The workspace that it moved out of when their origins parted."""


def workspace_name(text: str) -> str:
    """A name as someone gave it, in its one spelling. It must be able to name a folder."""
    name = _spelt(text)
    if not name.strip(".") or len(name.encode(errors="replace")) > _NAME_BYTES or _UNSAFE.search(name):
        raise InvalidError(
            f"{text[:_NAME_BYTES]!r} can't name a workspace. Use up to {_NAME_BYTES} letters, digits, dots and dashes."
        )
    if sys.platform == "win32" and _NOT_ON_WINDOWS.fullmatch(name):
        raise InvalidError(f"{text!r} can't name a workspace, because Windows can't give that name to a folder.")
    return name


def default_name(checkout: Checkout) -> str:
    """A repository's folder name, made fit to name a workspace and to take a suffix."""
    cut = _UNSAFE.sub("-", _spelt(checkout.name)).encode()[: _NAME_BYTES - 10]
    try:
        return workspace_name(cut.decode(errors="ignore"))
    except InvalidError:
        return "repository"


def _spelt(name: str) -> str:
    """macOS hands out `é` as two characters, and a keyboard as one."""
    return unicodedata.normalize("NFC", name.strip().lower())


class Registry:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._loaded: tuple[Signature, list[Member]] = (None, [])
        self._identities: dict[Checkout, Identity | None] = {}

    def members(self) -> list[Member]:
        current = signature(self._home.registry)
        if current != self._loaded[0]:
            try:
                data = self._home.registry.read_bytes() if current else b"[]"
                self._loaded = current, msgspec.json.decode(data, type=list[Member])
            except (OSError, msgspec.DecodeError) as error:
                raise StoreError(f"{self._home.registry} can't be read: {error}. Restore or remove it.") from None
        return self._loaded[1]

    def checkouts(self, workspace: str) -> Iterator[Checkout]:
        """One checkout of each clone that still belongs to a workspace."""
        return filter(None, (self._checkout_of(member) for member in self.members() if member.workspace == workspace))

    def root_of(self, workspace: str) -> Checkout | None:
        return next(self.checkouts(workspace), None)

    def misplaced(self, checkout: Checkout) -> Iterator[tuple[Checkout, str, str]]:
        """The clones of a checkout's workspace that now belong in another, each with both names.

        A workspace stays with its first clone. A copy, or a clone of the same template, leaves once its origin differs
        from that one's, and comes back if the two agree again, as they do after a repository is renamed.
        """
        if not (own := self._by_id(checkout)):
            return
        clones = {m: one for m in self.members() if m.workspace == own.workspace and (one := self._checkout_of(m))}
        if own in clones and self._is_copy(checkout, own):
            clones[replace(own, id="", joined=False)] = checkout
        for member, clone in list(clones.items())[0 if own.left else 1 :]:
            if member.left and self._origin(clone, member.left) == self._first_origin(member.left):
                yield clone, own.workspace, member.left
            elif not member.joined and self._has_parted(clone, own.workspace):
                yield clone, own.workspace, self._match(clone, apart_from=own.workspace)

    def _is_copy(self, checkout: Checkout, member: Member) -> bool:
        return bool((original := self._checkout_of(member)) and original.common_dir != checkout.common_dir)

    def _has_parted(self, clone: Checkout, workspace: str) -> bool:
        """One that shares no commit with the first clone can only have been joined on purpose."""
        roots = [set(self.identity(one).roots) for one in (clone, self.root_of(workspace) or clone)]
        is_related = not (all(roots) and roots[0].isdisjoint(roots[1]))
        return is_related and self._origin(clone, workspace) not in ("", self._first_origin(workspace))

    def _first_origin(self, workspace: str) -> str | None:
        return self._origin(first, workspace) if (first := self.root_of(workspace)) else None

    def _origin(self, clone: Checkout, workspace: str) -> str:
        """A clone of one of a workspace's own clones has that one's origin."""
        origin = self.identity(clone).origin
        sources = (one for one in self.checkouts(workspace) if normalise_origin(str(one.root)) == origin)
        return self.identity(source).origin if (source := next(sources, None)) else origin

    def name_for(self, checkout: Checkout) -> str:
        """The repository's workspace, or the one that its first write would create. It leaves git's folder alone."""
        member = self._by_id(checkout)
        if not member:
            return self._match(checkout)
        with suppress(OSError, DecideError):  # note a move, a first commit or a new remote, for the next clone
            current = self._describe(checkout, member.id, member.workspace)
            current = replace(current, joined=member.joined, left=member.left)
            if current.path != member.path and self._checkout_of(member):  # another worktree or a copy, and no move
                current = member if self._is_copy(checkout, member) else replace(current, path=member.path)
            if current != member:
                self._update(current)
        return member.workspace

    def claim(self, checkout: Checkout, workspace: str = "", *, left: str = "") -> str:
        """Tie a repository to its workspace, or to the one named: for good, unless it has `left` another."""
        member = self._by_id(checkout)
        if member and workspace in ("", member.workspace) and not self._is_copy(checkout, member):
            return member.workspace
        with self._locked():
            member = self._by_id(checkout)
            name = workspace or (member.workspace if member else self._match(checkout))
            is_copy = bool(member and self._is_copy(checkout, member))
            clone_id = _new_id() if is_copy else _clone_id(checkout) or _new_id()
            described = replace(
                self._describe(checkout, clone_id, name), joined=bool(workspace and not left), left=left
            )
            write_atomic(checkout.common_dir / ID_FILE, clone_id.encode())
            # The workspace that it leaves stays taken, or the next repository of that name would walk into it.
            vacated = [Member(_new_id(), member.workspace, "", "")] if member and member.workspace != name else []
            self._save(described, *vacated)
        return name

    def rename(self, old: str, new: str) -> None:
        """Give a workspace, and every clone in it, a new name. The caller holds its lock."""
        with self._locked():
            renamed = [replace(member, workspace=new) for member in self.members() if member.workspace == old]
            self._home.workspace(old).rename(self._home.workspace(new))
            try:
                self._save(*renamed)
            except OSError:  # on a full disk, the clones would be left with an empty workspace
                self._home.workspace(new).rename(self._home.workspace(old))
                raise

    def adopt(self, members: list[Member]) -> None:
        """Take in the clones that a backup knew. Those known today stay as they are."""
        with self._locked():
            self._save(*members, *self.members())

    def _locked(self) -> AbstractContextManager[None]:
        return locked(self._home.path / "workspaces.lock")

    def _update(self, member: Member) -> None:
        with self._locked():
            stored = next((m for m in self.members() if m.id == member.id), member)
            self._save(replace(member, workspace=stored.workspace))

    def _save(self, *changed: Member) -> None:
        members = {member.id: member for member in (*self.members(), *changed)}
        write_atomic(self._home.registry, msgspec.json.format(msgspec.json.encode(list(members.values()))))

    def _by_id(self, checkout: Checkout) -> Member | None:
        clone_id = _clone_id(checkout)
        return next((member for member in self.members() if member.id == clone_id), None)

    def _checkout_of(self, member: Member) -> Checkout | None:
        with suppress(OSError):
            checkout = Checkout.containing(Path(member.path))
            return checkout if checkout and _clone_id(checkout) == member.id else None
        return None

    def _match(self, checkout: Checkout, apart_from: str = "") -> str:
        """The workspace of another clone of this repository, or else the first name that is free."""
        name, members = default_name(checkout), self.members()
        if members and (relative := self._relative(name, self.identity(checkout), apart_from)):
            return relative.workspace
        taken = {one.casefold() for one in (*RESERVED, *(member.workspace for member in members))}  # as macOS compares
        return next(n for n in (name if i == 1 else f"{name}-{i}" for i in count(1)) if n.casefold() not in taken)

    def _relative(self, name: str, identity: Identity, apart_from: str) -> Member | None:
        def related(member: Member) -> bool:
            return not set(member.roots).isdisjoint(identity.roots)

        # These may have gained a commit or a remote since they were last used.
        members = [self._as_now(m) if m.name == name or related(m) or not m.roots else m for m in self.members()]
        members = [member for member in members if member.workspace != apart_from]
        for member in members if identity.origin else ():
            is_source = identity.origin == normalise_origin(member.path)  # unless another repository is there now
            if identity.origin == member.origin or (is_source and (related(member) or self._checkout_of(member))):
                return member
        namesakes = [member for member in members if member.name == name and related(member)]
        other_projects = {member.workspace for member in namesakes if member.origin and identity.origin}
        return next((member for member in namesakes if member.workspace not in other_projects), None)

    def _as_now(self, member: Member) -> Member:
        with suppress(DecideError):  # a damaged repository must not stop the others
            if checkout := self._checkout_of(member):
                return self._describe(checkout, member.id, member.workspace)
        return member

    def _describe(self, checkout: Checkout, clone_id: str, workspace: str) -> Member:
        identity = self.identity(checkout)
        main = checkout.common_dir.parent if checkout.common_dir.name == ".git" else checkout.root
        path = str(main).encode(errors="replace").decode()  # JSON can't hold a name that is not UTF-8
        return Member(clone_id, workspace, default_name(checkout), path, identity.origin, identity.roots)

    def identity(self, checkout: Checkout) -> Identity:
        """Asks git only when its files have changed, because loading GitPython would double a hook's time."""
        file = self._home.checkout_cache(checkout.common_dir) / "identity"
        known = self._identities.get(checkout) or load_cached(file, Identity)
        config, history = signature(checkout.common_dir / "config"), signature(checkout.git_dir / "logs" / "HEAD")
        if not known or known.stamp != (config, None if known.roots else history):
            from sidecar.repo import identity

            roots = identity.root_commits(checkout)
            known = Identity(identity.origin(checkout), roots, (config, None if roots else history))
            save_cached(file, known)
        self._identities[checkout] = known
        return known


def _new_id() -> str:
    return os.urandom(16).hex()


def _clone_id(checkout: Checkout) -> str:
    try:
        return (checkout.common_dir / ID_FILE).read_text(errors="replace").strip()
    except FileNotFoundError:
        return ""
