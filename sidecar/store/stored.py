"""Every question that can be asked of one workspace's log."""

from collections.abc import Collection
from typing import Any, NamedTuple, TypeAlias

import msgspec

from sidecar.model.query import Query
from sidecar.model.records import Caller, Document, Edge, Entity, Node, Revision, Theme
from sidecar.store.mirror import Mirror, Origin

Position: TypeAlias = tuple[int, str]
"""The seq and uid of a revision."""

_node = msgspec.json.Decoder(Node).decode
_edge = msgspec.json.Decoder(Edge).decode
_entity = msgspec.json.Decoder(Entity).decode
_caller = msgspec.json.Decoder(Caller).decode
_NODES = "SELECT record FROM nodes JOIN revisions USING (seq) WHERE "
_OTHERS = "SELECT record FROM others JOIN revisions USING (seq) WHERE "
REVISION_COLUMNS = "seq, at, action, caller, record, lost, call, in_file"
_AMONG = "IN (SELECT value FROM json_each(?))"
_STATUS = f"iif(status != 'rejected' AND nodes.key {_AMONG}, 'superseded', status)"


def revision_from(
    seq: int, at: str, action: str, caller: bytes, record: bytes, lost: int, call: str, in_file: int
) -> Revision:
    return Revision(seq, at, action, _caller(caller), _entity(record), bool(lost), call, bool(in_file))


def _row(*columns: Any) -> Any:
    return columns


def _among(values: Collection[str]) -> str:
    return msgspec.json.encode(list(values)).decode()


def _names(field: str) -> str:
    """SQL for a record that may have a field. One that is not set is not stored."""
    return f"""instr(record, CAST('"{field}":' AS BLOB))"""


class Source(NamedTuple):
    """Where a record came from, which is all that its standing depends on."""

    key: str
    origin: Origin
    branch: str
    name: str
    """What git knows it by, if it has had a file: that file's path, or its key in graph.json."""
    created_at: str
    unmerged: bool
    followed: bool


class Adjustments(NamedTuple):
    """How a checkout sees the table."""

    hidden: Collection[str] = ()
    superseded: Collection[str] = ()


AS_STORED = Adjustments()


def _conditions(query: Query, seen: Adjustments) -> tuple[str, list[object]]:
    equal = {
        "node_type": query.node_type,
        "scope": query.scope.casefold(),
        "branch": query.branch,
        "kind": query.kind,
        "intent_id": query.intent_id,
    }
    terms: dict[str, list[object]] = {f"{column} = ?": [value] for column, value in equal.items() if value}
    if query.statuses:
        terms[f"{_STATUS} {_AMONG}"] = [_among(seen.superseded), _among(query.statuses)]
    if seen.hidden:
        terms[f"nodes.key NOT {_AMONG}"] = [_among(seen.hidden)]
    return " AND ".join(filter(None, ["live", query.having, *terms])), [v for values in terms.values() for v in values]


class Stored:
    """The table's own records, before a checkout's files have their say. Tombstones are left out unless stated."""

    def __init__(self, mirror: Mirror) -> None:
        self._select = mirror.select

    def position(self) -> Position:
        found = self._select("SELECT seq, uid FROM revisions ORDER BY seq DESC LIMIT 1", (), _row)
        return found[0] if found else (0, "")

    def holds(self, position: Position) -> bool:
        """False once the log has been rewritten, or restored to before the position."""
        seq, uid = position
        return not seq or self._select("SELECT uid FROM revisions WHERE seq = ?", (seq,), str) == [uid]

    def changed_since(self, position: Position) -> list[Entity] | None:
        """The revisions' records since a position, or None if the log has been rewritten since."""
        if not self.holds(position):
            return None
        return self._select("SELECT record FROM revisions WHERE seq > ? AND NOT lost", position[:1], _entity)

    def records(self, keys: Collection[str] | None = None) -> list[Entity]:
        """The newest revision of each record, tombstones included."""
        where, parameters = ("1", []) if keys is None else (f"{{}}.key {_AMONG}", [_among(keys)])
        nodes = self._select(_NODES + where.format("nodes") + " ORDER BY number", parameters, _entity)
        return nodes + self._select(_OTHERS + where.format("others"), parameters, _entity)

    def record(self, key: str) -> Entity | None:
        """The newest revision of a record, even if it is a tombstone."""
        sql = "SELECT record FROM revisions WHERE key = ? AND NOT lost ORDER BY seq DESC LIMIT 1"
        return next(iter(self._select(sql, (key,), _entity)), None)

    def named(self, reference: str, handle: str) -> list[Node]:
        """Nodes with that change_id or local number, or with that handle. Tombstones are included."""
        number = int(reference) if reference.isdecimal() and len(reference) < 12 else -1
        where = "nodes.key = ? OR number = ? OR handle IN (?, ?)"
        return self._select(_NODES + where, (reference, number, reference, handle), _node)

    def shared_record(self, key: str) -> Entity | None:
        """A record as a team server is to have it: without the edits that git carries."""
        sql = "SELECT record FROM revisions WHERE key = ? AND NOT lost AND NOT in_file ORDER BY seq DESC LIMIT 1"
        return next(iter(self._select(sql, (key,), _entity)), None)

    def shared_records(self, keys: Collection[str] | None = None) -> dict[str, Entity]:
        """All, or else those with some keys and those with an edit that is waiting for their file."""
        newest = "SELECT max(seq) FROM revisions WHERE NOT lost AND NOT in_file GROUP BY key"
        some, parameters = ("1", []) if keys is None else (f"{_names('file_says')} OR key {_AMONG}", [_among(keys)])
        found = self._select(f"SELECT record FROM revisions WHERE seq IN ({newest}) AND ({some})", parameters, _entity)
        return {record.key: record for record in found}

    def overruled(self) -> list[Entity]:
        """The revisions that note an edit which lost a merge."""
        return self._select(f"SELECT record FROM revisions WHERE {_names('overruled')}", (), _entity)

    def nodes(self, query: Query, seen: Adjustments = AS_STORED, offset: int = 0, limit: int = -1) -> list[Node]:
        """Nodes, oldest first."""
        where, parameters = _conditions(query, seen)
        return self._select(f"{_NODES}{where} ORDER BY number LIMIT ? OFFSET ?", [*parameters, limit, offset], _node)

    def keys_having(self, *fields: str) -> list[str]:
        """Of the nodes in which any of some fields is set. Only the records that hold its name are decoded."""
        found = self._select(f"{_NODES}live AND ({' OR '.join(map(_names, fields))})", (), _node)
        return [node.key for node in found if any(getattr(node, field) for field in fields)]

    def count(self, query: Query, seen: Adjustments = AS_STORED) -> int:
        where, parameters = _conditions(query, seen)
        return self._select(f"SELECT count(*) FROM nodes WHERE {where}", parameters, int)[0]

    def tally(self, query: Query, seen: Adjustments) -> list[tuple[int, Node]]:
        """How many nodes share each type, status and scope, with one of them as an example."""
        where, parameters = _conditions(query, seen)
        groups = (
            f"SELECT count(*) AS size, min(seq) AS seq FROM nodes WHERE {where} GROUP BY node_type, {_STATUS}, scope"
        )
        sql = f"SELECT size, record FROM ({groups}) JOIN revisions USING (seq)"
        return self._select(sql, [*parameters, _among(seen.superseded)], lambda size, record: (size, _node(record)))

    def numbers(self, keys: Collection[str]) -> dict[str, int]:
        return dict(self._select(f"SELECT key, number FROM nodes WHERE key {_AMONG}", [_among(keys)], _row))

    def branches(self) -> set[str]:
        """Every branch that something was recorded on."""
        return set(self._select("SELECT name FROM branches", (), str))

    def sources(self, on: Collection[str] = (), unmerged_on: Collection[str] = ()) -> list[Source]:
        """Of the records that have had a file, that are `on` some branches, or that a server calls unmerged on some."""
        select = f"SELECT {', '.join(Source._fields)} FROM sources WHERE live AND "
        kinds = ("name != ''", f"branch {_AMONG}", f"unmerged AND origin = 1 AND branch {_AMONG}")
        return self._select(
            " UNION ALL ".join(select + kind for kind in kinds), [_among(on), _among(unmerged_on)], Source
        )

    def origins(self, keys: Collection[str]) -> dict[str, Origin]:
        return dict(self._select(f"SELECT key, origin FROM sources WHERE key {_AMONG}", [_among(keys)], _row))

    def holders(self, handles: Collection[str]) -> list[tuple[str, str]]:
        """The handle and key of each node that has one of some handles, or that shares its own with another."""
        wanted = "SELECT value FROM json_each(?) UNION SELECT handle FROM repeated_handles"
        return self._select(
            f"SELECT handle, key FROM nodes WHERE live AND handle IN ({wanted})", [_among(handles)], _row
        )

    def newest_by_branch(self) -> list[Node]:
        where = "number IN (SELECT max(number) FROM nodes WHERE live GROUP BY branch) ORDER BY number DESC"
        return self._select(_NODES + where, (), _node)

    def claims(self) -> list[tuple[str, str, str]]:
        """Each node that supersedes another: its key, the other's, and its own status."""
        sql = "SELECT successor, replaced, status FROM lineage CROSS JOIN nodes ON key = successor WHERE live"
        return self._select(sql, (), _row)

    def edges(self, touching: Collection[str] | None = None) -> list[Edge]:
        """Edges, oldest first: all of them, or those with an end among some nodes."""
        if touching is None:
            live = "SELECT seq FROM others WHERE live AND kind = 'edge'"  # so that seqs are sorted, not whole records
            return self._select(f"SELECT record FROM revisions WHERE seq IN ({live}) ORDER BY seq", (), _edge)
        where = f"live AND kind = 'edge' AND (source {_AMONG} OR target {_AMONG}) ORDER BY seq"
        return self._select(_OTHERS + where, [_among(touching)] * 2, _edge)

    def themes(self) -> list[Theme]:
        return self._select(_OTHERS + "source = '' AND live AND kind = 'theme'", (), msgspec.json.Decoder(Theme).decode)

    def documents(self, node: str | None = None) -> list[Document]:
        where, parameters = ("", []) if node is None else (" AND source = ?", [node])
        sql = f"{_OTHERS}live AND kind = 'document'{where} ORDER BY seq"
        return self._select(sql, parameters, msgspec.json.Decoder(Document).decode)

    def history(self, *, key: str = "", via: str = "", before: int = 0, limit: int = -1) -> list[Revision]:
        """Revisions, newest first. `via` matches the interface or the agent's name."""
        by = "? IN (json_extract(CAST(caller AS TEXT), '$.via'), json_extract(CAST(caller AS TEXT), '$.agent'))"
        terms = {term: value for term, value in (("key = ?", key), (by, via), ("seq < ?", before)) if value}
        sql = f"SELECT {REVISION_COLUMNS} FROM revisions WHERE {' AND '.join(terms) or 1} ORDER BY seq DESC LIMIT ?"
        return self._select(sql, [*terms.values(), limit], revision_from)

    def revisions_after(self, seq: int, limit: int = -1) -> list[tuple[Position, Revision]]:
        """The change feed, oldest first."""
        sql = f"SELECT uid, {REVISION_COLUMNS} FROM revisions WHERE seq > ? ORDER BY seq LIMIT ?"
        return self._select(sql, (seq, limit), lambda uid, *row: ((row[0], uid), revision_from(*row)))

    def created_by(self, call: str, since: str) -> Node | None:
        """The node that a call created after a time, if nothing has changed it."""
        sql = (
            "SELECT record FROM revisions JOIN nodes ON nodes.key = revisions.key AND nodes.seq = revisions.seq "
            "WHERE call = ? AND call != '' AND at > ?"
        )
        return next(iter(self._select(sql, (call, since), _node)), None)

    def highest_handle(self, prefix: str) -> int:
        """The highest number that a handle with this prefix has ever had."""
        return max(self._select("SELECT highest FROM counters WHERE prefix = ?", (prefix,), int), default=0)

    def highest_number(self) -> int:
        return self._select("SELECT coalesce(max(number), 0) FROM nodes", (), int)[0]

    def vectors(self, model: str, digests: Collection[str]) -> dict[str, bytes]:
        sql = f"SELECT digest, data FROM vectors WHERE model = ? AND digest {_AMONG}"
        return dict(self._select(sql, (model, _among(digests)), _row))

    def vector_keys(self) -> set[tuple[str, str]]:
        """The model and digest of every vector."""
        return set(self._select("SELECT model, digest FROM vectors", (), _row))
