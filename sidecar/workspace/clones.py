"""The clones that this machine knows, and what tells one from another."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from sidecar.disk.files import Signature, load_cached, save_cached, signature
from sidecar.disk.home import Home
from sidecar.model.errors import DecideError, StoreError
from sidecar.model.records import Value
from sidecar.model.wording import storable
from sidecar.repo.checkout import Checkout
from sidecar.workspace.names import default_name

ID_FILE = "decide-id"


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


class Clones:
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
        return filter(None, (self.checkout_of(member) for member in self.members() if member.workspace == workspace))

    def root_of(self, workspace: str) -> Checkout | None:
        return next(self.checkouts(workspace), None)

    def by_id(self, checkout: Checkout) -> Member | None:
        clone_id = id_of(checkout)
        return next((member for member in self.members() if member.id == clone_id), None)

    def checkout_of(self, member: Member) -> Checkout | None:
        with suppress(OSError):
            checkout = Checkout.containing(Path(member.path))
            return checkout if checkout and id_of(checkout) == member.id else None
        return None

    def is_copy(self, checkout: Checkout, member: Member) -> bool:
        return bool((original := self.checkout_of(member)) and original.common_dir != checkout.common_dir)

    def as_now(self, member: Member) -> Member:
        with suppress(DecideError):  # a damaged repository must not stop the others
            if checkout := self.checkout_of(member):
                return self.describe(checkout, member.id, member.workspace)
        return member

    def describe(self, checkout: Checkout, clone_id: str, workspace: str) -> Member:
        identity = self.identity(checkout)
        main = checkout.common_dir.parent if checkout.common_dir.name == ".git" else checkout.root
        path = storable(str(main))
        return Member(clone_id, workspace, default_name(checkout), path, identity.origin, identity.roots)

    def identity(self, checkout: Checkout) -> Identity:
        """Asks git only when its files have changed, because loading GitPython would double a hook's time."""
        known = self._identities.get(checkout) or load_cached(self._identity_file(checkout), Identity)
        config, history = signature(f"{checkout.common_dir}/config"), signature(f"{checkout.git_dir}/logs/HEAD")
        if not known or known.stamp != (config, None if known.roots else history):
            from sidecar.repo import identity

            roots = identity.root_commits(checkout)
            known = Identity(identity.origin(checkout), roots, (config, None if roots else history))
            save_cached(self._identity_file(checkout), known)
        self._identities[checkout] = known
        return known

    def _identity_file(self, checkout: Checkout) -> Path:
        return self._home.checkout_cache(checkout.common_dir) / "identity"


def id_of(checkout: Checkout) -> str:
    try:
        with open(f"{checkout.common_dir}/{ID_FILE}", "rb", buffering=0) as file:  # every request reads it
            return file.read().decode(errors="replace").strip()
    except FileNotFoundError:
        return ""
