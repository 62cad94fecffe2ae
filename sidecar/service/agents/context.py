"""The decisions that bear on a request and its files. Prompts and code never go to a remote embedder."""

import os
import posixpath
from collections.abc import Sequence
from itertools import chain, zip_longest

from sidecar.indexes import word_index
from sidecar.model.errors import InvalidError
from sidecar.model.records import Node, Value
from sidecar.model.results import Match, distinct
from sidecar.relevance import on_file, rejections, surfaces
from sidecar.relevance.rejections import Proposal, Rejection
from sidecar.search import topics
from sidecar.service import search
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

MOST_FILES = 50
_CANDIDATES = 20
_FROM_SEARCH = 5
_VOLUNTEERED = 3
_NEAR_THE_BEST = 0.8
_PLAN_CHARACTERS = 100_000


class Context(Value, frozen=True):
    matches: list[Match]
    rejections: list[Rejection]
    """What the request proposes, though it has been turned down."""


def file_path(project: Project, file: str) -> str:
    """A path from the root. Where there are no files, as on a team server, it is only a name."""
    if "\0" in file:
        raise InvalidError("A path can't hold a NUL character.")
    if project.root:
        from sidecar.service.drafts import anchor

        return project.relative(anchor(project, file))  # it may be from the agent's working folder
    path = posixpath.normpath(file.replace("\\", "/"))
    if path.partition("/")[0] in ("", "..") or path[1:3] == ":/":
        raise InvalidError(f"This workspace has no checkout here, so give {file} as a path from the repository's root.")
    return path


def _a_file(project: Project, file: str) -> str:
    """A folder is asked about as a file in it."""
    path = file_path(project, file)
    is_folder = file.endswith("/") or (project.root and os.path.isdir(project.root / path))
    return f"{path}/_" if is_folder else path


def _cut(prompt: str) -> str:
    """A request that quotes a long log has its point at one end."""
    half = search.QUERY_CHARACTERS // 2
    return prompt if len(prompt) <= 2 * half else f"{prompt[:half]}\n{prompt[1 - half :]}"


def _sharing(snapshot: Snapshot, terms: list[str]) -> list[tuple[Node, float, int]]:
    index = word_index.current(snapshot)
    found = topics.best(index, terms, _CANDIDATES)
    nodes = snapshot.by_keys([key for key, _, _ in found])
    sharing = [(nodes[key], score, shared) for key, score, shared in found if key in nodes]
    return [one for one in sharing if surfaces.applies_here(snapshot.project, one[0])]


def _rejected(snapshot: Snapshot, prompt: str) -> list[Rejection]:
    """In a long request, one proposed name is too little to rank a decision, so names are also looked up alone."""
    proposal = Proposal(prompt)
    found = (*_sharing(snapshot, sorted(proposal.named)), *_sharing(snapshot, sorted(proposal.terms)))
    return rejections.among(snapshot, proposal, {node.change_id: node for node, _, _ in found}.values())


def _as_match(rejection: Rejection) -> Match:
    return Match(rejection.node, 1.0, rejection.sentence, "rejected")


def gather(snapshot: Snapshot, prompt: str, files: Sequence[str]) -> Context:
    """Best first: what the prompt would reopen, then what governs the files and what matches the prompt, in turns."""
    if len(files) > MOST_FILES:
        raise InvalidError(f"Give at most {MOST_FILES} files.")
    prompt = _cut(prompt).strip()
    rejected = _rejected(snapshot, prompt) if prompt else []
    hits = search.search(snapshot, prompt, limit=_FROM_SEARCH, model="local").matches if prompt else ()
    by_file = [on_file.for_file(snapshot, _a_file(snapshot.project, file), weak=False) for file in files]
    shown = sorted((match for found in by_file for match in found), key=lambda match: -match.score)
    of_files = {match.node.change_id: match for match in reversed(shown)}
    of_prompt = [of_files.get(match.node.change_id, match) for match in (*hits, *_sure(snapshot, prompt))]
    in_turns = filter(None, chain.from_iterable(zip_longest(distinct(shown), of_prompt)))
    return Context(distinct([*map(_as_match, rejected), *in_turns]), rejected)


def relevant(project: Project, prompt: str, files: Sequence[str]) -> Context:
    if not prompt.strip() and not files:
        raise InvalidError("Give `prompt`, `files` or both.")
    return gather(project.snapshot(), prompt, files)


def worth_volunteering(snapshot: Snapshot, prompt: str) -> list[Match]:
    """For an agent that didn't ask: few, sure, and found by words alone, since loading a model would delay the user."""
    prompt = _cut(prompt)
    return distinct([*map(_as_match, _rejected(snapshot, prompt)), *_sure(snapshot, prompt)])[:_VOLUNTEERED]


def reopened(snapshot: Snapshot, plan: str) -> list[Match]:
    """What a plan proposes, though it has been turned down. A long one is read in parts, so that none is skipped."""
    size = search.QUERY_CHARACTERS
    parts = (plan[start : start + size] for start in range(0, min(len(plan), _PLAN_CHARACTERS), size * 9 // 10))
    return distinct(_as_match(rejection) for part in parts for rejection in _rejected(snapshot, part))


def is_decided(snapshot: Snapshot, name: str) -> bool:
    """Whether a decision in force has a name, such as a package's, in its title."""
    terms = topics.of(name)
    sharing = _sharing(snapshot, terms) if terms else []
    return any(node.in_force and name.lower() in node.title.lower() for node, _, _ in sharing)


def _sure(snapshot: Snapshot, prompt: str) -> list[Match]:
    terms = topics.of(prompt)
    found = _sharing(snapshot, terms) if terms else []
    return [
        Match(standing, score, replaces=() if standing is node else (node,))
        for node, score, shared in found[:_VOLUNTEERED]
        if score >= _NEAR_THE_BEST * found[0][1] and topics.is_sure(node, set(terms), score, shared)
        for standing in snapshot.in_place_of(node)
        if standing.is_considered
    ]
