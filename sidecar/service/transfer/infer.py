"""Mining git history for decisions that nobody recorded: reverts, dependency swaps and explained choices."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from sidecar.checks.manifests import manifest_of
from sidecar.disk import credentials
from sidecar.embed.choice import GEMINI_CREDENTIAL
from sidecar.formats import commit_messages
from sidecar.formats.bundle import stable_id
from sidecar.formats.commit_messages import Message
from sidecar.model.errors import RefusedError, UnavailableError
from sidecar.model.records import Alternative, Caller, Node, Value
from sidecar.model.wording import shorten
from sidecar.repo import changes, history
from sidecar.repo.checkout import Checkout
from sidecar.repo.history import Commit
from sidecar.workspace.project import Project
from sidecar.workspace.writing import writing

MESSAGE_CHARACTERS = 4_000
"""How much of a commit's message is sent to Gemini."""
_MOST_FILES = 8
_MOST_SWAPPED = 3
_MOST_COMPARED = 50
_RELEASE = re.compile(r"(?i)\b(?:release|bump|version|merge|typo|format|changelog|wip|temp|debug|test)\b|^revert")


class Guess(Value, frozen=True):
    node: Node
    message: str


def mine(project: Project, *, commits: int, limit: int) -> list[Guess]:
    """The likeliest decisions in the newest commits, less those that were proposed before, even if since dropped."""
    checkout = project.checkout
    if not checkout:
        raise RefusedError("`decide infer` reads git history. Run it inside a repository.")
    head = history.head(checkout)
    log = history.log(checkout, head, "", commits) if head else []
    messages = [commit_messages.parse(commit.message) for commit in log]
    last_made = {message.subject.casefold(): n for n, message in enumerate(messages) if not message.reverted}
    last_undone = {message.reverted.casefold(): n for n, message in enumerate(messages) if message.reverted}
    swaps, present = dict(_swaps(checkout, log, messages)), set(checkout.files())
    by_name: dict[str, list[str]] = {}
    for path in sorted(present):
        by_name.setdefault(posixpath.basename(path), []).append(path)

    found: dict[str, Guess] = {}
    for n, (commit, message) in enumerate(zip(log, messages, strict=True)):
        undone_later = last_undone.get(message.subject.casefold(), -1) > n
        redone_later = last_made.get(message.reverted.casefold(), -1) > n if message.reverted else False
        node = _revert(message) if message.reverted else swaps.get(commit.id) or _choice(message)
        if node and not (undone_later or redone_later or (message.reverted and _is_back(checkout, commit, by_name))):
            node = replace(
                node,
                change_id=stable_id("commit", commit.id),
                status="proposed",
                source="infer_history",
                scope=node.scope or "History",
                commit=commit.id,
                files=_narrowed([path for path in commit.paths if path in present]),
            )
            found[node.title.casefold()] = Guess(node, commit.message[:MESSAGE_CHARACTERS])
    snapshot = project.snapshot()
    known = {record.key for record in snapshot.stored.records([guess.node.key for guess in found.values()])}
    fresh = [guess for guess in reversed(found.values()) if guess.node.key not in known | snapshot.filed.keys()]
    return sorted(fresh, key=lambda guess: -(guess.node.confidence or 0))[:limit]


def refined(project: Project, guesses: list[Guess]) -> list[Guess]:
    """Send each guess and its commit message to Gemini, which rewords it or drops it."""
    from sidecar.embed.refining import refine

    if not (key := credentials.read(project.sidecar.home, GEMINI_CREDENTIAL)):
        raise UnavailableError("No Gemini key is stored, so nothing was sent. Run `decide setup`.")
    answers = refine(key, [(guess.node.title, guess.message) for guess in guesses])
    kept = []
    for n, guess in enumerate(guesses):
        if not (answer := answers.get(n)):
            kept.append(guess)
        elif answer.keep:
            title, rationale = shorten(answer.decision) or guess.node.title, shorten(answer.rationale, 1000)
            kept.append(replace(guess, node=replace(guess.node, title=title, rationale=rationale)))
    return kept


def propose(project: Project, caller: Caller, guesses: list[Guess]) -> list[Node]:
    if not guesses:
        return []
    with writing(project, caller) as change:
        return [change.create(guess.node) for guess in guesses if not change.current(guess.node.key)]


def _draft(title: str, kind: str, rationale: str, confidence: int, *rejected: str) -> Node:
    alternatives = tuple(Alternative(option) for option in rejected if option)
    rationale = shorten(rationale, 600)
    return Node(
        change_id="", title=title, kind=kind, rationale=rationale, confidence=confidence, alternatives=alternatives
    )


def _revert(message: Message) -> Node | None:
    if _RELEASE.search(message.reverted) or " " not in message.reverted:
        return None
    reason = message.reason if message.reason != message.subject else ""
    told = reason or next(iter(message.paragraphs), "")
    exact = message.names_a_commit or message.subject.endswith('"')  # "Revert X to Y" names what stays, not what went
    title = f"Tried and reverted: {message.reverted}" if exact else f"Reverted: {message.reverted}"
    return _draft(title, "abandoned", told, 80 if reason else 60 if told else 35)


def _is_back(checkout: Checkout, revert: Commit, by_name: dict[str, list[str]]) -> bool:
    """Whether most of the lines that a revert took out are there today, so that the change was made again."""
    paths = (*revert.paths, *revert.deleted)[:_MOST_COMPARED]
    namesakes = (by_name.get(posixpath.basename(path), []) for path in paths)  # a file may have moved since
    today = {*paths, *(path for found in namesakes if len(found) <= _MOST_FILES for path in found)}

    def lines(commit: str, files: Iterable[str]) -> set[bytes]:
        texts = filter(None, changes.blobs(checkout, (f"{commit}:{file}" for file in files)))
        return {line.strip() for text in texts for line in text.splitlines()}

    removed = lines(f"{revert.id}^", paths) - lines(revert.id, paths)
    return len(removed & lines("HEAD", today)) * 2 > len(removed)


def _choice(message: Message) -> Node | None:
    sentence, paragraph = message.declaration
    if message.turned_down and message.reason:
        return _draft(message.subject, "fork", message.reason, 75 if sentence else 65, message.turned_down)
    return _draft(sentence.rstrip("."), "fork", paragraph, 55) if sentence else None


def _swaps(checkout: Checkout, log: list[Commit], messages: list[Message]) -> Iterator[tuple[str, Node]]:
    """Commits that took one package out and put another in, where that still stands."""
    touched = [(commit.id, path) for commit in log for path in commit.paths if manifest_of(path)]
    texts = changes.blobs(checkout, (f"{name}{side}:{path}" for name, path in touched for side in ("^", "")))
    listed: dict[str, tuple[set[str], set[str]]] = {}
    for name, path in touched:
        reader = manifest_of(path)
        for packages in listed.setdefault(name, (set(), set())):
            text = (next(texts) or b"").decode("utf-8-sig", "replace")
            packages.update(package for package, *_ in (reader[1](text) if reader else ()))
    came_back: set[str] = set()
    went: set[str] = set()
    for commit, message in zip(reversed(log), reversed(messages), strict=True):
        before, after = listed.get(commit.id, (set(), set()))
        old, new = (_meant(names, message.subject) for names in (before - after, after - before))
        named = any(_mentions(message.subject, name) for name in (*old, *new))
        renamed = {name.rpartition("/")[2] for name in old} & {name.rpartition("/")[2] for name in new}
        about_another = " instead of " in message.subject and not any(_mentions(message.subject, name) for name in old)
        if old and new and named and not (renamed or about_another) and not came_back & {*old} and not went & {*new}:
            title = f"Use {' and '.join(new)} instead of {' and '.join(old)}"
            node = _draft(title, "dependency", message.reason or message.subject, 90 if message.reason else 70, *old)
            yield commit.id, replace(node, scope="Dependencies")
        came_back |= after - before
        went |= before - after


def _meant(packages: set[str], subject: str) -> list[str]:
    """The packages that a subject is about: those that it names, or all if they are few."""
    named = [name for name in sorted(packages) if _mentions(subject, name)]
    chosen = named or [name for name in sorted(packages) if not name.startswith(("@types/", "types-"))]
    return chosen if len(chosen) <= (_MOST_SWAPPED if named else 1) else []


def _mentions(text: str, package: str) -> bool:
    names = {package, *(part for part in re.split(r"[@/:]", package) if len(part) > 2 and part != "types")}
    return not package.startswith("@types/") and any(
        re.search(rf"(?i)(?<![\w-]){re.escape(name)}(?![\w-])", text) for name in names
    )


def _narrowed(paths: list[str]) -> tuple[str, ...]:
    """A few files, or their few folders. A commit that touched more than that is about no place in particular."""
    paths = [path for path in paths if not re.search(r"(?i)[-.]lock(\.\w+|b)?$|(^|/)changelog", path)]
    folders = sorted({f"{folder}/*" if (folder := posixpath.dirname(path)) else path for path in paths})
    return tuple(paths if len(paths) <= _MOST_FILES else folders if len(folders) <= _MOST_FILES else ())
