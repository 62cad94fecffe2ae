"""What an ADR decides: a short why, and its rules."""

import re

from sidecar.formats.adr import options
from sidecar.formats.adr.outline import Part, is_prose
from sidecar.formats.adr.summary import CHARACTERS, GIVES_REASON, about, opening
from sidecar.formats.markdown import plain, sentences

_MOST_LOOSE_RULES = 12
_RULE = re.compile(
    r"\b(MUST|SHALL|NEVER|DO NOT|DON['’]T|SHOULD NOT)\b|^(DO|Do not|Don['’]t|Never|Always|Avoid) "
    r"|\b(must|shall) (not|never)\b|\b(is|are) (forbidden|prohibited|banned)\b|^We (will not|won't|will never) "
    r"|^(All|Every|Each|Any|New|We) [^,;:]{0,80}\b(must|shall)\b|禁止する|てはならない"
)
_NEGATIVE = re.compile(r"\W*(do not|don['’]t|never|no|avoid|must not)\b", re.IGNORECASE)


def _decided(outline: list[Part], limit: int) -> str:
    """A proposal has no decision, and its summary says what it proposes."""
    summaries = (part for part in outline if plain(part.heading.text).lower() in ("summary", "abstract"))
    summary = [block for part in summaries if not part.parent for block in part.blocks]
    decided = options.spelled_out(outline, opening(about(outline, "decision"), limit))
    is_caption = decided.endswith(" …") and decided[0].isascii() and len(decided.split()) < 5
    return opening(summary, limit) if not decided or is_caption else decided


def rationale(outline: list[Part]) -> str:
    """What was decided and why, short enough for a hover. Context is labelled, as it often tells of the old way."""
    decided = _decided(outline, CHARACTERS)
    if GIVES_REASON.search(decided):
        return decided
    if why := opening(about(outline, "rationale"), CHARACTERS // 2):
        decided = _decided(outline, CHARACTERS // 2) or opening(filter(is_prose, outline[0].blocks), CHARACTERS // 2)
    elif len(decided) < CHARACTERS // 2 and (why := opening(about(outline, "context"), CHARACTERS - len(decided) - 11)):
        why = f"Context: {why}"
    if decided and why:
        return decided + (" " if decided[-1] in ".!?。…" else ". ") + why
    parts = (part for part in outline if part.subject not in ("status", "options", "rejected", "links"))
    prose = (block for part in parts for block in part.blocks if is_prose(block) or block.kind == "other")
    return decided or why or opening(prose)


def constraints(outline: list[Part]) -> tuple[str, ...]:
    """Everything listed as a do or a don't, after the sentences of the decision that are worded as rules."""
    listed, loose = [], []
    for part in outline:
        if part.is_in_options or part.subject not in ("decision", "rules", "do", "dont"):
            continue
        for block in part.blocks:
            text = plain(block.text)
            if block.kind == "item" and block.level == 1 and part.topic in ("rules", "do", "dont") and text:
                listed.append(f"Don't: {text}" if part.topic == "dont" and not _NEGATIVE.match(text) else text)
            else:
                loose += [s for s in sentences(text) if len(s) < 400 and _RULE.search(s) and not s.endswith(":")]
    return tuple(dict.fromkeys(loose[:_MOST_LOOSE_RULES] + listed))
