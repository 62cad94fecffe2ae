"""The vectors that a workspace's table holds: making them for a write, counting them, and clearing them out."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from sidecar.disk import settings
from sidecar.embed import choice
from sidecar.embed.pool import Pool
from sidecar.embed.rate_limits import patiently
from sidecar.model.errors import DecideError
from sidecar.model.query import DECISIONS
from sidecar.model.records import Caller, Node, Revision, Value, Vector
from sidecar.search import texts
from sidecar.workspace.cache import cached
from sidecar.workspace.project import Project
from sidecar.workspace.sidecar import Sidecar
from sidecar.workspace.snapshot import Snapshot

if TYPE_CHECKING:
    from sidecar.embed.embedder import Embedder

_PER_COMMIT = 2_000


class Coverage(Value, frozen=True):
    model: str
    total: int
    missing: tuple[Node, ...]
    """Decisions with a passage that has no vector."""
    orphans: int
    """Vectors in the table that `clean` would remove."""


def embedder(sidecar: Sidecar, *, insist: bool = False) -> "Embedder":
    """The configured model. Raises a DecideError that says why it can't be used."""
    return choice.embedder(sidecar.home, settings.load(sidecar.home).embedder, insist=insist)


def is_remote(sidecar: Sidecar) -> bool:
    """Whether text that is embedded leaves this machine."""
    return settings.load(sidecar.home).embedder in choice.GEMINI_MODELS


@cached
def pool(project: Project) -> Pool:
    return Pool(project.sidecar.home.workspace_cache(project.name) / "vectors.sqlite")


def passages_of(nodes: Iterable[Node]) -> dict[str, str]:
    """The texts to embed, by digest."""
    return {texts.digest(text): text for node in nodes for text in texts.passages(node)}


def known(snapshot: Snapshot, model: str, digests: Collection[str]) -> dict[str, bytes]:
    """The vectors that exist anywhere for some digests: in the table, the global table or the pool."""
    found: dict[str, bytes] = {}
    for source in (
        snapshot.stored.vectors,
        snapshot.global_store and snapshot.global_store.vectors,
        pool(snapshot.project).get,
    ):
        if source and (wanted := [digest for digest in digests if digest not in found]):
            found.update(source(model, wanted))
    return found


def obtained(snapshot: Snapshot, model: "Embedder", passages: Mapping[str, str]) -> dict[str, bytes]:
    """A vector for each passage. Those that had none are embedded, and kept in the pool."""
    found = known(snapshot, model.name, passages)
    if made := _embedded(model, {digest: text for digest, text in passages.items() if digest not in found}):
        pool(snapshot.project).put(model.name, made)
    return found | made


def _embedded(model: "Embedder", passages: Mapping[str, str]) -> dict[str, bytes]:
    rows = model.documents(list(passages.values())) if passages else ()
    return {digest: row.tobytes() for digest, row in zip(passages, rows, strict=True)}


def for_nodes(snapshot: Snapshot, nodes: Sequence[Node]) -> list[Vector]:
    """The vectors that these nodes need and the table lacks. Empty, never an error, when there is no model."""
    if not (passages := passages_of(nodes)):
        return []
    try:
        setting = settings.load(snapshot.project.sidecar.home).embedder
        space = choice.space_of(setting)
        stored = snapshot.stored.vectors(space, passages)
        found = pool(snapshot.project).get(space, passages.keys() - stored.keys())
        if new := {d: text for d, text in passages.items() if d not in stored and d not in found}:
            # Only now: a change of status needn't load it.
            model = choice.embedder(snapshot.project.sidecar.home, setting)
            found |= _embedded(model, new)
    except DecideError:
        return []
    return [Vector(space, digest, data) for digest, data in found.items()]


def fill(snapshot: Snapshot, progress: Callable[[int, int], None] | None = None) -> int:
    """Put every missing vector in the table, and return how many decisions gained one. If cut short, it resumes.

    `progress` is told how many passages are done, and of how many. Raises UnavailableError without a model.
    """
    model = embedder(snapshot.project.sidecar, insist=True)
    lacking = _lacking(snapshot.project.own(snapshot.nodes(DECISIONS)), model.name, snapshot.stored.vector_keys())
    from sidecar.workspace.writing import writing

    passages = list(passages_of(lacking).items())
    for start in range(0, len(passages), _PER_COMMIT):
        end = min(start + _PER_COMMIT, len(passages))
        found: dict[str, bytes] = {}
        for done in range(start, end, model.batch):
            found |= patiently(partial(obtained, snapshot, model, dict(passages[done : min(done + model.batch, end)])))
            if progress:
                progress(min(done + model.batch, end), len(passages))
        with writing(snapshot.project, Caller("cli")) as change:
            stored = change.snapshot.stored.vectors(model.name, found)
            change.add_vectors(Vector(model.name, d, data) for d, data in found.items() if d not in stored)
    return len(lacking)


def coverage(snapshot: Snapshot) -> Coverage:
    """Which of the project's own decisions have no vector, and how many vectors have no decision."""
    orphans = _orphans(snapshot, snapshot.stored.vector_keys())
    count = snapshot.count(DECISIONS, own_only=True)
    return Coverage(_space(snapshot.project), count, tuple(unembedded(snapshot)), len(orphans))


def unembedded(snapshot: Snapshot) -> list[Node]:
    """The project's own decisions that have no vector. It loads no model."""
    if (model := _space(snapshot.project)) == choice.NO_MODEL:
        return []
    keys = snapshot.stored.vector_keys()
    missing = _lacking(snapshot.project.own(snapshot.nodes(DECISIONS)), model, keys)
    pooled = {(model, digest) for digest in pool(snapshot.project).get(model, passages_of(missing))}
    return _lacking(missing, model, keys | pooled)


def clean(snapshot: Snapshot) -> int:
    """Remove the vectors of texts that are gone and of models that were left. Returns how many there were."""
    project = snapshot.project
    if not _orphans(snapshot, snapshot.stored.vector_keys()):
        return 0
    with project.log.writing():
        orphans = _orphans(snapshot, project.log.stored.vector_keys())

        def needed(entries: Iterable[Revision | Vector]) -> Iterator[Revision | Vector]:
            return (e for e in entries if isinstance(e, Revision) or (e.model, e.digest) not in orphans)

        project.log.rewrite(needed)
    pool(project).clear()
    return len(orphans)


def _space(project: Project) -> str:
    return choice.space_of(settings.load(project.sidecar.home).embedder)


def _lacking(nodes: list[Node], model: str, keys: set[tuple[str, str]]) -> list[Node]:
    return [node for node in nodes if any((model, texts.digest(text)) not in keys for text in texts.passages(node))]


def _orphans(snapshot: Snapshot, keys: set[tuple[str, str]]) -> set[tuple[str, str]]:
    """A deprecated decision keeps its vectors, and so does a shared one whose file is on another branch."""
    model = _space(snapshot.project)
    needed = passages_of([*snapshot.stored.nodes(DECISIONS), *snapshot.filed.values()])
    return {key for key in keys if key[1] not in needed or model not in (key[0], choice.NO_MODEL)}
