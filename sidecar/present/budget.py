"""Replies cut to fit an agent's context."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

import msgspec
from msgspec.structs import replace

from sidecar.model.results import Finding, Match, Ranking, distinct
from sidecar.model.wording import shorten
from sidecar.present import decision_json, lint_json
from sidecar.present.shapes import Json, filled
from sidecar.search import words

if TYPE_CHECKING:
    from sidecar.relevance.rejections import Rejection

# In characters of JSON.
BUDGET = 8_000
MOST = 4_000
"""For a pre-edit check, and for each `SEARCH_RESULTS` results that a search asks for."""
USUAL = 2_300
"""What a search takes beyond the essentials."""
SEARCH_RESULTS = 5
MOST_FINDINGS = 50
_KEYS_OF_THE_REPLY = 50
_QUESTION_CHARACTERS = 20_000


class _Detail(NamedTuple):
    prose: int
    """Characters in a text."""
    constraints: int
    """How many are kept, of those that bear on the question."""
    all_within: int
    """Constraints that take no more characters than this between them are all kept."""
    items: int
    """Entries in another list."""


_DETAILS = (_Detail(60, 0, 0, 1), _Detail(100, 1, 200, 2), _Detail(300, 3, 600, 5), _Detail(600, 12, 2_000, 12))
_BARE, _BRIEF, _FULL = 0, 1, 2


def search(found: Ranking, question: str, limit: int) -> Json:
    """Every result keeps its place. The lower ones give up their detail first."""
    reply = decision_json.ranking(replace(found, matches=())) | filled(notice=shorten(found.notice))
    scale, rest = max(limit / SEARCH_RESULTS, 1), size(reply) + _KEYS_OF_THE_REPLY
    forms = [_forms(match, question) for match in found.matches]
    kept = _fitted(forms, int(USUAL * scale) - rest, int(MOST * scale) - rest, needed=len(forms))
    return reply | {"results": kept} | filled(omitted=len(forms) - len(kept) or None)


def results(
    found: Iterable[Match], question: str, rejections: Iterable["Rejection"] = (), budget: int = BUDGET, needed: int = 1
) -> Json:
    """As many decisions as fit, each once. The first `needed` are cut down until they do."""
    matches, room = distinct(found), budget - _KEYS_OF_THE_REPLY
    said = [{"id": one.node.id, "option": shorten(one.option, 150), "message": one.sentence} for one in rejections]
    said = _first_within(said, room // 2)
    room -= size(said)
    kept = _fitted([_forms(match, question) for match in matches[: room // 100]], room, room, needed)
    return {"results": kept, **filled(rejected=said, omitted=len(matches) - len(kept) or None)}


def _fitted(forms: list[list[Json]], usual: int, most: int, needed: int) -> list[Json]:
    """One form of each decision. The first in full and the rest in brief may take `most`, and more detail `usual`."""
    sizes = [[size(form) + 1 for form in some] for some in forms]
    levels = [_FULL if place == 0 else _BRIEF for place in range(len(forms))]

    def total() -> int:
        return sum(sizes[place][level] for place, level in enumerate(levels))

    while total() > most and len(levels) > needed:
        levels.pop()
    for place in reversed(range(len(levels))):
        while total() > most and levels[place] > _BARE:
            levels[place] -= 1
    while levels and total() > most:
        levels.pop()
    room = usual - total()
    for level in range(_FULL, len(_DETAILS)):
        for place, present in enumerate(levels):
            if present == level - 1 and (more := sizes[place][level] - sizes[place][present]) <= max(room, 0):
                levels[place], room = level, room - more
    return [forms[place][level] for place, level in enumerate(levels)]


def _forms(match: Match, question: str) -> list[Json]:
    """A decision at each level of detail. One record may be a megabyte."""
    shape, bearing = decision_json.match(match), _bearing(match.node.constraints, question)
    forms = [_cut(shape, _DETAILS[0], bearing)]
    for detail in _DETAILS[1:]:
        forms.append(_cut(shape, detail, bearing) if forms[-1].get("truncated") else forms[-1])
    return forms


def _bearing(constraints: Sequence[str], question: str) -> list[int]:
    """The places of the constraints that share words with a question, best first. A word that few have counts more."""
    asked = _terms(question[:_QUESTION_CHARACTERS])
    shared = [asked.intersection(words.terms(text[:2_000])) for text in constraints]
    counts = Counter(term for terms in shared for term in terms)
    scores = {place: sum(1 / counts[term] for term in terms) for place, terms in enumerate(shared) if terms}
    return sorted(scores, key=lambda place: -scores[place])


@lru_cache(1)
def _terms(question: str) -> frozenset[str]:
    from sidecar.search import topics  # with numpy, which a command that only lists findings needn't wait for

    return frozenset(term for term in words.terms(question) if not topics.is_workaday(term))


def _cut(shape: Json, detail: _Detail, bearing: list[int]) -> Json:
    every = shape["constraints"]
    if sum(len(text) + 3 for text in every) <= detail.all_within:
        constraints = every
    else:
        others = [place for place in range(min(len(every), detail.constraints - 1)) if place not in bearing]
        constraints = tuple(shorten(every[at], 2 * detail.prose) for at in (*bearing, *others)[: detail.constraints])
    lengths = dict.fromkeys(("scope", "rationale", "passage"), detail.prose)
    lengths |= dict.fromkeys(("decision", "appliesWhen", "reason"), 2 * detail.prose)
    cut: Json = {name: shorten(shape[name], length) for name, length in lengths.items() if name in shape}
    if "files" in shape:
        cut["files"] = tuple(shorten(file, 2 * detail.prose) for file in shape["files"][: detail.items])
    cut["replaces"] = shape["replaces"][: 5 * detail.items]
    compact = shape | cut | {"constraints": constraints}
    return compact | filled(moreConstraints=len(every) - len(constraints) or None, truncated=compact != shape)


def size(value: object) -> int:
    return len(msgspec.json.encode(value).decode())


def _first_within(shapes: list[Json], room: int) -> list[Json]:
    """At least one."""
    totals = accumulate(size(shape) + 1 for shape in shapes)
    return shapes[: max(sum(total <= room for total in totals), 1)]


def first_findings(found: Sequence[Finding]) -> list[Finding]:
    """Those that block are the last to be left out."""
    return sorted(found, key=lambda finding: not finding.blocks)[:MOST_FINDINGS]


def findings(found: Sequence[Finding], room: int | None = None) -> Json:
    kept = list(map(lint_json.finding, first_findings(found)))
    if room:
        kept = _first_within(list(map(_short_finding, kept)), room)
    return {"findings": kept, **filled(omittedFindings=len(found) - len(kept) or None)}


def _short_finding(shape: Json) -> Json:
    """A fix that was cut would be a wrong one, so a long one is left out."""
    lengths = {"message": 400, "rationale": 150, "path": 300}
    short = shape | {name: shorten(shape[name], length) for name, length in lengths.items() if name in shape}
    return {name: value for name, value in short.items() if name != "fix" or len(value) <= 200}
