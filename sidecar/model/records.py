"""The records that a workspace holds. Their field names are the stored format."""

from hashlib import sha256
from typing import Any, Literal, TypeAlias, get_args

from msgspec import Struct, field, json

NodeType: TypeAlias = Literal["goal", "option", "decision", "action", "outcome", "observation", "revisit"]
EdgeType: TypeAlias = Literal["leads_to", "chosen", "rejected", "requires", "blocks", "enables", "took_from"]
Status: TypeAlias = Literal[
    "active", "pending", "completed", "proposed", "rejected", "abandoned", "superseded", "deprecated"
]
Kind: TypeAlias = Literal["fork", "abandoned", "discovery", "constraint", "tradeoff", "dependency"]
Surface: TypeAlias = Literal["pre-edit", "intent-create", "stop", "recall"]
CheckKind: TypeAlias = Literal[
    "import", "pattern", "regex", "require", "frozen",
    "depends", "layers", "independent", "path", "companion", "cochange",
]  # fmt: skip
Severity: TypeAlias = Literal["error", "warning", "info"]
Enforcement: TypeAlias = Literal["checked", "guidance", "open"]
Role: TypeAlias = Literal["context", "decision", "options", "consequences", "status", "other"]

NODE_TYPES: tuple[str, ...] = get_args(NodeType)
EDGE_TYPES: tuple[str, ...] = get_args(EdgeType)
STATUSES: tuple[str, ...] = get_args(Status)
KINDS: tuple[str, ...] = get_args(Kind)
IN_FORCE = ("active", "pending", "completed")
DEFAULT_SCOPE = "General"
LOCAL_FIELDS = ("number", "folder", "path", "file_says", "followed", "overruled", "unmerged", "elsewhere")
"""They say where a record is and has been, not what it says. No file holds them."""
_NODE_FIELDS = {"Node": ("change_id",), "Edge": ("source", "target"), "Document": ("node",)}
PURGED = "(purged)"
"""The title of what is left of a record that was erased."""
PULLED = "pulled"
READ_FROM_FILE = "read from file"


class Value(Struct, frozen=True, omit_defaults=True, gc=False):
    """An immutable value. Change one with `msgspec.structs.replace`."""


class Check(Value, frozen=True):
    kind: CheckKind
    match: str = ""
    language: str = ""
    files: tuple[str, ...] = ()
    exclude: tuple[str, ...] = field(default=(), name="except")
    message: str = ""
    severity: Severity = "warning"
    fix: str | None = None
    example: str = ""
    derived: bool = False
    """Worked out from the decision's words, not written by anyone."""
    rule: dict[str, Any] = {}
    """An ast-grep rule, alone or to narrow `match`."""
    layers: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    """Globs of files that may be imported after all."""
    contains: str = ""
    unless: str = ""
    ignore_types: bool = False
    allowed: str = ""
    """Code that the check must not fire on."""
    waivable: bool = True

    @property
    def summary(self) -> str:
        """What tells it from other checks of its kind, for people. Empty for `frozen`."""
        return self.match or " > ".join(self.layers) or (json.encode(self.rule).decode() if self.rule else "")

    @property
    def bans_files(self) -> bool:
        """No path is empty, so it fires on every file that it covers, and is obeyed when it covers none."""
        return self.kind == "path" and self.match == "^$"

    def __hash__(self) -> int:
        """`rule` is a dict, which has no hash."""
        return hash((self.kind, self.match, self.files, self.layers))


class Alternative(Value, frozen=True):
    """An option that was not taken."""

    option: str
    reason: str = ""
    constraint: str = ""


class Section(Value, frozen=True):
    """A part of a long document, such as an ADR. Its text is Markdown."""

    heading: str
    text: str
    role: Role = "other"


class Record(Value, frozen=True, kw_only=True):
    """What every record has, and all that the merge rule needs."""

    author: str = ""
    created_at: str = ""
    updated_at: str = ""
    deleted_at: str = ""
    extra: dict[str, Any] = {}
    """Imported fields that have no place in this model."""
    path: str = ""
    """The file in the repository that has authority over this record."""
    file_says: str = ""
    """JSON: the file's own value of each field that has been edited where the file was not."""
    followed: str = ""
    """The time and id of the default branch's commit from which the file was last taken in."""
    overruled: tuple[str, ...] = ()
    """Each field in which an edit has lately lost a merge, with a digest by which its author knows it."""

    @property
    def key(self) -> str:
        raise NotImplementedError

    @property
    def nodes(self) -> tuple[str, ...]:
        """The change_ids of the nodes that it is, joins or is attached to."""
        return tuple(getattr(self, name) for name in _NODE_FIELDS.get(type(self).__name__, ()))

    @property
    def name_in_git(self) -> str:
        """A decision has a file to itself. Any other record is a line of graph.json."""
        return self.path if getattr(self, "is_decision", False) else self.key


class Node(Record, frozen=True, kw_only=True, tag="node", tag_field="record"):
    """A point in the graph. A decision is a node that also uses the second group of fields.

    `node_type` and `status` are plain strings because imported graphs hold values that we don't know.
    Other nodes are referred to by `change_id`, never by handle.
    """

    change_id: str
    title: str
    id: str = ""
    number: int = 0
    """The node's place in this machine's table. It is never shared."""
    node_type: str = "decision"
    status: str = "active"
    description: str = ""
    confidence: int | None = None
    branch: str = ""
    commit: str = ""
    files: tuple[str, ...] = ()
    themes: tuple[str, ...] = ()
    source: str = "user"
    helper: bool = False
    """A goal or an option that follows from a decision's own fields."""
    private: bool = False
    """It stays on this machine: it gets no file, and goes to no server."""
    unmerged: bool = False
    """It was recorded on a side branch, which nobody has yet seen merged or deleted."""
    elsewhere: bool = False
    """It belongs to another branch than the checkout's, so it only advises. This is never stored."""
    entry: str = ""
    """Which entry of its file it is, if the file logs many decisions."""
    line: int = 0
    """Where that entry starts, from 1."""
    folder: str = ""
    """Outside git, a digest of the folder that the record applies under."""

    scope: str = ""
    rationale: str = ""
    constraints: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()
    guidance: str = ""
    """Why no check can express it."""
    checked_against: str = ""
    """For an ADR, the `text_digest` that it had when its checks or its guidance were written.

    For guidance on rule files, the digest of each.
    """
    when: tuple[str, ...] = ()
    """Tasks and symptoms for which someone would need it. They are searched."""
    muted: tuple[str, ...] = ()
    """Matches that are never to be derived as checks."""
    pinned: tuple[str, ...] = ()
    """Files (or `path::Symbol`) that it is always shown on. Unlike `files`, they don't narrow its checks."""
    dismissed: tuple[str, ...] = ()
    """Files on which the decision is never to be inferred."""
    kind: str = ""
    context: str = ""
    consequences: str = ""
    symptom: str = ""
    applies_when: str = ""
    surface: tuple[str, ...] = ()
    intent_id: str = ""
    alternatives: tuple[Alternative, ...] = ()
    constraint_violations: tuple[Alternative, ...] = ()
    constraints_checked: tuple[str, ...] = ()
    supersedes: tuple[str, ...] = ()
    partly_supersedes: tuple[str, ...] = ()
    partly_superseded_by: tuple[str, ...] = ()
    """The handles of the records in force that replace a part of it. Worked out when the files are read."""
    related: tuple[str, ...] = ()
    """The other ADRs that an ADR links to or names."""
    resolved_collision: Any = None
    source_thought_ids: tuple[str, ...] = ()
    fork_author: str = ""
    repo_origin: str = ""
    workspace_id: str = ""
    reviewed: bool = False
    sections: tuple[Section, ...] = ()
    status_text: str = ""
    """The status in the words of the ADR."""

    @property
    def key(self) -> str:
        return self.change_id

    @property
    def is_decision(self) -> bool:
        return self.node_type == "decision"

    @property
    def is_global(self) -> bool:
        return self.id.startswith("global:")

    @property
    def is_adr(self) -> bool:
        return self.source == "adr" and bool(self.path)

    @property
    def address(self) -> str:
        """What an overlay knows an ADR by: its file, as `DECISIONS.md#d-004` for an entry of a log."""
        return f"{self.path}#{self.entry}" if self.entry else self.path

    @property
    def place(self) -> str:
        """Its file, as `DECISIONS.md:12` for an entry of a log."""
        return f"{self.path}:{self.line}" if self.path and self.line else self.path

    @property
    def in_force(self) -> bool:
        return self.status in IN_FORCE and not self.deleted_at

    @property
    def is_considered(self) -> bool:
        """In force, or proposed by someone. `import` and `infer` make proposals by the dozen, which nobody has read."""
        return self.in_force or (self.status == "proposed" and self.source not in ("extractor", "infer_history"))

    @property
    def enforcement(self) -> Enforcement:
        return "checked" if any(not check.derived for check in self.checks) else "guidance" if self.guidance else "open"

    @property
    def text_digest(self) -> str:
        """Stands for what an ADR says, whatever its status and however its lines are wrapped."""
        texts = [self.title, self.description, *(one.text for one in self.sections if one.role != "status")]
        return sha256(" ".join(" ".join(texts).split()).encode(errors="replace")).hexdigest()[:12]

    @property
    def outdated(self) -> bool:
        """Whether an ADR's text has changed since its checks or its guidance were written."""
        return self.is_adr and self.checked_against not in ("", self.text_digest) and self.enforcement != "open"

    @property
    def caveat(self) -> str:
        """Why it doesn't bind here, if it doesn't."""
        where = f"on {self.branch}" if self.elsewhere else ""
        return ", ".join(filter(None, ["" if self.status in IN_FORCE else self.status, where]))

    @property
    def may_be_shared(self) -> bool:
        """A proposal that nobody wrote waits until someone accepts it."""
        waits = self.status == "proposed" and self.source in ("extractor", "infer_history", "import")
        return not (waits or self.private or self.is_global or self.deleted_at)

    @property
    def rejected(self) -> tuple[Alternative, ...]:
        """Every option that was turned down, once each, with its reason where one was given."""
        return tuple({a.option.casefold(): a for a in (*self.alternatives, *self.constraint_violations)}.values())

    @property
    def body(self) -> str:
        """The long text, as Markdown."""
        parts = [f"## {s.heading}\n\n{s.text}" if s.heading else s.text for s in self.sections]
        return "\n\n".join(filter(None, [self.description, *parts]))


class Edge(Record, frozen=True, kw_only=True, tag="edge", tag_field="record"):
    source: str
    target: str
    edge_type: str = "leads_to"
    rationale: str = ""
    weight: float = 1.0

    @property
    def key(self) -> str:
        return f"edge:{self.source}:{self.edge_type}:{self.target}"


class Theme(Record, frozen=True, kw_only=True, tag="theme", tag_field="record"):
    name: str
    color: str = ""
    description: str = ""

    @property
    def key(self) -> str:
        return f"theme:{self.name.casefold()}"


class Document(Record, frozen=True, kw_only=True, tag="document", tag_field="record"):
    """A file attached to a node. Its bytes are kept apart, under their SHA-256."""

    node: str
    content_hash: str
    name: str
    mime_type: str = ""
    size: int = 0
    description: str = ""

    @property
    def key(self) -> str:
        return f"document:{self.node}:{self.content_hash}"


Entity: TypeAlias = Node | Edge | Theme | Document


class Vector(Value, frozen=True):
    """The embedding of one text, as little-endian float32."""

    model: str
    digest: str
    data: bytes


class Caller(Value, frozen=True):
    """Who makes a change, and through what."""

    via: str
    """cli, mcp, editor, import, sync or remote."""
    agent: str = ""
    """The client's own name, such as claude-code."""
    user: str = ""
    """Empty for git's user.name."""
    branch: str | None = None
    """None for the branch that is checked out."""
    clone: str = ""
    """A digest of the git folder that it was made in."""


class Revision(Value, frozen=True):
    """One entry of the log: a record as a change left it."""

    seq: int
    at: str
    action: str
    caller: Caller
    record: Entity
    lost: bool = False
    """It lost a merge, so it is kept in history and changes nothing."""
    call: str = ""
    """A digest of the call that created the record, by which a retry is known."""
    in_file: bool = False
    """Git carries it, so no team server is sent it."""
