"""Which workspace a repository belongs to."""

import os
from contextlib import AbstractContextManager, suppress
from itertools import count

import msgspec
from msgspec.structs import replace

from sidecar.disk.files import locked, write_atomic
from sidecar.model.errors import DecideError
from sidecar.model.origins import normalise_origin
from sidecar.repo.checkout import Checkout
from sidecar.workspace.clones import ID_FILE, Clones, Identity, Member, id_of
from sidecar.workspace.names import RESERVED, default_name


class Registry(Clones):
    def name_for(self, checkout: Checkout) -> str:
        """The repository's workspace, or the one that its first write would create. It leaves git's folder alone."""
        member = self.by_id(checkout)
        if not member:
            return self.match(checkout)
        with suppress(OSError, DecideError):  # note a move, a first commit or a new remote, for the next clone
            current = self.describe(checkout, member.id, member.workspace)
            current = replace(current, joined=member.joined, left=member.left)
            if current.path != member.path and self.checkout_of(member):  # another worktree or a copy, and no move
                current = member if self.is_copy(checkout, member) else replace(current, path=member.path)
            if current != member:
                self._update(current)
        return member.workspace

    def claim(self, checkout: Checkout, workspace: str = "", *, left: str = "") -> str:
        """Tie a repository to its workspace, or to the one named: for good, unless it has `left` another."""
        member = self.by_id(checkout)
        if member and workspace in ("", member.workspace) and not self.is_copy(checkout, member):
            return member.workspace
        with self._locked():
            member = self.by_id(checkout)
            name = workspace or (member.workspace if member else self.match(checkout))
            is_copy = bool(member and self.is_copy(checkout, member))
            clone_id = _new_id() if is_copy else id_of(checkout) or _new_id()
            described = replace(self.describe(checkout, clone_id, name), joined=bool(workspace and not left), left=left)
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

    def match(self, checkout: Checkout, apart_from: str = "") -> str:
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
        members = [self.as_now(m) if m.name == name or related(m) or not m.roots else m for m in self.members()]
        members = [member for member in members if member.workspace != apart_from]
        for member in members if identity.origin else ():
            is_source = identity.origin == normalise_origin(member.path)  # unless another repository is there now
            if identity.origin == member.origin or (is_source and (related(member) or self.checkout_of(member))):
                return member
        namesakes = [member for member in members if member.name == name and related(member)]
        other_projects = {member.workspace for member in namesakes if member.origin and identity.origin}
        return next((member for member in namesakes if member.workspace not in other_projects), None)


def _new_id() -> str:
    return os.urandom(16).hex()
