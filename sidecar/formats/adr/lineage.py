"""What a set of ADRs settles between them: which are records, their unique handles, and which replaces which."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from posixpath import commonprefix, dirname, join, normpath

from msgspec.structs import replace

from sidecar.formats.adr import names
from sidecar.model.records import Node, Value


class Link(Value, frozen=True):
    file: str
    handle: str
    """The other record, by either or both."""
    passive: bool = False
    """The other record replaces this one."""
    partly: bool = False


class Beside(Value, frozen=True):
    """A record's status, as another file gives it."""

    path: str
    """Where the links start from."""
    record: Link
    status: str
    successor: Link | None = None


class Adr(Value, frozen=True):
    node: Node
    """Its `id` is the handle that it asks for."""
    links: tuple[Link, ...] = ()
    """What it claims to replace, or to be replaced by."""
    mentions: tuple[Link, ...] = ()
    successor: Link | None = None
    """The first record that its status names."""
    in_adr_folder: bool = True
    is_complete: bool = True
    """It has both a status and a decision section."""
    started: str = ""
    """A proposal's start date. Unlike a record's date, it doesn't settle who keeps a repeated number."""
    replaced_by: str = ""
    """What its `Superseded by` field names, which may be no record at all."""
    summarises: tuple[Link, ...] = ()
    """For an entry of a log, the files that may hold the record itself."""
    remark: str = ""
    """For an entry of a log, a line such as `Supersedes: Use queues`, which may name another by its title."""
    fields: tuple[tuple[str, str], ...] = ()
    """Its short values under labels that we don't know, any of which may be a status."""


def with_status(adr: Adr, meanings: Mapping[str, str]) -> Adr:
    """An ADR with the status that a repository's own words mean. The longest phrase that starts its status decides."""
    for text in [adr.node.status_text] if adr.node.status_text else map(": ".join, adr.fields):
        said = names.words(text) if meanings else []
        if fitting := [phrase for phrase in meanings if (own := names.words(phrase)) and said[: len(own)] == own]:
            return replace(adr, node=replace(adr.node, status=meanings[max(fitting, key=len)], status_text=text))
    return adr


def settle(adrs: Iterable[Adr], oldest_first: Callable[[list[str]], list[str]] = list) -> list[Node]:
    """The records' nodes, by path. `oldest_first` orders the paths of records that no date tells apart."""
    adrs = sorted(adrs, key=lambda adr: adr.node.path)
    nodes = {adr.node.key: adr.node for adr in adrs}
    index = Index(adrs)
    partly: dict[tuple[str, str], bool] = {}
    admitted: dict[tuple[str, str], bool] = {}
    for adr in adrs:
        for link in _claims(adr):
            if other := index.find(adr.node, link):
                pair = (other, adr.node.key) if link.passive else (adr.node.key, other)
                said = admitted if link.passive else partly
                said[pair] = said.get(pair, False) or link.partly
    partly |= admitted  # what a record says of itself stands
    whole: dict[str, list[str]] = defaultdict(list)
    part: dict[str, list[str]] = defaultdict(list)
    replaced = {old for (_, old), is_partial in partly.items() if not is_partial}
    for (new, old), is_partial in sorted(partly.items(), key=lambda item: nodes[item[0][1]].path):
        is_partial = is_partial and (nodes[old].status != "superseded" or old in replaced)
        (part if is_partial else whole)[new].append(old)
    # Only what a record says of itself sets its status here. A successor's claim takes effect in the snapshot.
    retired = {old for (_, old), is_partial in admitted.items() if not is_partial}
    unique = _unique_handles(index.by_handle, oldest_first)
    settled = []
    for adr in adrs:
        node, key = adr.node, adr.node.key
        named = dict.fromkeys(index.find(node, link, exactly=True) for link in adr.mentions)
        related = (other for other in named if other and (key, other) not in partly and (other, key) not in partly)
        settled.append(
            replace(
                node,
                id=unique[key],
                status="superseded" if key in retired and node.status != "rejected" else node.status,
                supersedes=tuple(whole[key]),
                partly_supersedes=tuple(part[key]),
                related=tuple(related),
                created_at=node.created_at or adr.started,
                updated_at=node.updated_at or adr.started,
            )
        )
    return settled


def _claims(adr: Adr) -> Iterator[Link]:
    yield from adr.links
    if adr.successor and adr.node.status == "superseded" and not any(link.passive for link in adr.links):
        yield adr.successor


class Index:
    def __init__(self, adrs: Iterable[Adr]) -> None:
        self.by_handle: dict[str, list[Adr]] = defaultdict(list)
        self._by_name: dict[str, list[Adr]] = defaultdict(list)
        self._by_words: dict[str, list[Adr]] = defaultdict(list)
        for adr in adrs:
            self.by_handle[adr.node.id].append(adr)
            if not adr.node.entry:
                self._by_name[name := names.stem(adr.node.path).lower()].append(adr)
                self._by_words[names.numbered(name)[1]].append(adr)

    def find(self, origin: Node, link: Link, *, exactly: bool = False) -> str:
        """The key of the other record that a link means: the nearest that fits, unless two are as near."""
        name = names.stem(link.file.rstrip("/"))
        found = self._by_name.get(name.lower())
        if not found and "://" not in link.file:  # an address may be another project's record of that number
            handle, words = ("", "") if exactly else names.numbered(name)
            # A record is often renumbered on its way in, and the links to it are not.
            renumbered = self._by_words.get(words.lower(), []) if words else []
            found = renumbered if len(renumbered) == 1 else self._numbered(origin, link.handle or handle)
        if not found:
            return ""
        place = (normpath(join(dirname(origin.path), link.file)) if link.file else origin.path).split("/")
        near = sorted((-len(commonprefix([place, adr.node.path.split("/")])), adr.node.key) for adr in found[:200])
        is_clear = len(near) == 1 or near[0][0] < near[1][0]
        return near[0][1] if is_clear and near[0][1] != origin.key else ""

    def _numbered(self, origin: Node, handle: str) -> list[Adr]:
        """In a folder of RFCs, `RFC 7` is the file that is numbered 7."""
        if handle.startswith("rfc-") and handle not in self.by_handle and names.is_among_proposals(origin.path):
            return self.by_handle.get(handle.replace("rfc", "adr"), [])
        return self.by_handle.get(handle, [])


def _unique_handles(wanted: dict[str, list[Adr]], oldest_first: Callable[[list[str]], list[str]]) -> dict[str, str]:
    """The oldest record keeps a repeated number, so adding one changes no handle. The rest add words of their own.

    A file in an ADR folder comes before one elsewhere, and any file before an entry of a log.
    """
    found, taken = {}, set(wanted)
    for handle, adrs in wanted.items():
        first, *rest = _by_age(adrs, oldest_first) if len(adrs) > 1 else [adrs[0].node]
        found[first.key] = handle
        for node in rest:
            suffix = names.slug(node.title if node.entry else names.numbered(names.stem(node.path))[1], 2)
            fresh = f"{handle}-{suffix}"
            is_free = suffix and fresh not in taken and not (node.entry and suffix in handle)
            found[node.key] = fresh if is_free else f"{handle}-x{node.change_id[:6]}"
            taken.add(found[node.key])
    return found


def _by_age(adrs: list[Adr], oldest_first: Callable[[list[str]], list[str]]) -> list[Node]:
    """Entries of one log come oldest first, and stay so."""
    days = {adr.node.created_at for adr in adrs}
    paths = sorted({adr.node.path for adr in adrs}, key=lambda path: (path.count("/"), path))
    if len(paths) > 1 and ("" in days or len(days) < len(adrs) or any(adr.node.entry for adr in adrs)):
        paths = oldest_first(paths)
    ages = {path: age for age, path in enumerate(paths)}

    def precedence(adr: Adr) -> tuple[bool, bool, str, int]:
        day = "" if "" in days or adr.node.entry else adr.node.created_at
        return bool(adr.node.entry), not adr.in_adr_folder, day, ages[adr.node.path]

    return [adr.node for adr in sorted(adrs, key=precedence)]
