"""What a set of ADRs settles between them: unique handles, and which replaces which."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from posixpath import commonprefix, dirname, join, normpath

from msgspec.structs import replace

from sidecar.formats.adr import names
from sidecar.model.records import Node, Value


class Link(Value, frozen=True):
    file: str
    handle: str
    """The other record, by either or both."""
    passive: bool
    """The other record replaces this one."""
    partly: bool


class Adr(Value, frozen=True):
    node: Node
    """Its `id` is the handle that it asks for."""
    links: tuple[Link, ...] = ()


def settle(adrs: Iterable[Adr], oldest_first: Callable[[list[str]], list[str]] = list) -> list[Node]:
    """The records' nodes, by path. `oldest_first` orders the paths of records that no date tells apart."""
    adrs = sorted(adrs, key=lambda adr: adr.node.path)
    nodes = {adr.node.path: adr.node for adr in adrs}
    index = _Index(nodes.values())
    partly: dict[tuple[str, str], bool] = {}
    admitted, retired = set(), set()
    for adr in adrs:
        own = adr.node.path
        for link in adr.links:
            if (other := index.find(own, link)) and other != own:
                pair = (other, own) if link.passive else (own, other)
                partly[pair] = partly.get(pair, False) or link.partly
                admitted |= {pair} if link.passive else set()
    whole: dict[str, list[str]] = defaultdict(list)
    part: dict[str, list[str]] = defaultdict(list)
    replaced = {old for (_, old), is_partial in partly.items() if not is_partial}
    for (new, old), is_partial in sorted(partly.items()):
        is_partial = is_partial and (nodes[old].status != "superseded" or old in replaced)
        (part if is_partial else whole)[new].append(nodes[old].change_id)
        # A proposal's claim to replace a record counts for nothing until that record agrees.
        if not is_partial and ((new, old) in admitted or nodes[new].in_force or nodes[new].status == "superseded"):
            retired.add(old)
    unique = _unique_handles(index.by_handle, oldest_first)
    return [
        replace(
            node,
            id=unique[path],
            status="superseded" if path in retired and node.status != "rejected" else node.status,
            supersedes=tuple(whole[path]),
            partly_supersedes=tuple(part[path]),
        )
        for path, node in nodes.items()
    ]


class _Index:
    def __init__(self, nodes: Iterable[Node]) -> None:
        self.by_handle: dict[str, list[Node]] = defaultdict(list)
        self._by_name: dict[str, list[Node]] = defaultdict(list)
        self._by_words: dict[str, list[Node]] = defaultdict(list)
        for node in nodes:
            self.by_handle[node.id].append(node)
            self._by_name[name := names.stem(node.path).lower()].append(node)
            self._by_words[names.numbered(name)[1]].append(node)

    def find(self, origin: str, link: Link) -> str:
        """The path of the record that a link means: the nearest that fits, unless two are as near."""
        name = names.stem(link.file.rstrip("/"))
        found = self._by_name.get(name.lower())
        if not found and "://" not in link.file:  # an address may be another project's record of that number
            handle, words = names.numbered(name)
            # A record is often renumbered on its way in, and the links to it are not.
            renumbered = self._by_words.get(words.lower(), []) if words else []
            found = renumbered if len(renumbered) == 1 else self.by_handle.get(link.handle or handle)
        folder = normpath(join(origin, "..", dirname(link.file))).split("/")
        near = sorted((-len(commonprefix([folder, node.path.split("/")])), node.path) for node in found or ())
        return near[0][1] if near and (len(near) == 1 or near[0][0] < near[1][0]) else ""


def _unique_handles(wanted: dict[str, list[Node]], oldest_first: Callable[[list[str]], list[str]]) -> dict[str, str]:
    """The oldest record keeps a repeated number, so adding one changes no handle. The rest add words of their own."""
    found, taken = {}, set(wanted)
    for handle, nodes in wanted.items():
        days = {node.created_at for node in nodes}
        if len(nodes) > 1 and ("" in days or len(days) < len(nodes)):
            paths = oldest_first(sorted((node.path for node in nodes), key=lambda path: (path.count("/"), path)))
            nodes = sorted(nodes, key=lambda node: paths.index(node.path))
        first, *rest = nodes if "" in days else sorted(nodes, key=lambda node: node.created_at)
        found[first.path] = handle
        for node in rest:
            suffix = names.slug(names.numbered(names.stem(node.path))[1], 2)
            fresh = f"{handle}-{suffix}"
            found[node.path] = fresh if suffix and fresh not in taken else f"{handle}-x{node.change_id[:6]}"
            taken.add(found[node.path])
    return found
