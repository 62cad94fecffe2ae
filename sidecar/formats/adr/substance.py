"""What an ADR decides: a short why, its rules, and the options that it turned down."""

import re
from collections.abc import Iterable
from dataclasses import replace

from sidecar.formats.adr.names import words
from sidecar.formats.adr.outline import LABEL_LEVEL, Part, is_prose
from sidecar.formats.markdown import Block, plain, sentences
from sidecar.model.records import Alternative

_SUMMARY_CHARACTERS = 400
_MOST_LOOSE_RULES = 12
_GIVES_REASON = re.compile(r"\b(because|since|so that|in order to|to avoid)\b|ため", re.IGNORECASE)
_RULE = re.compile(
    r"\b(MUST|SHALL|NEVER|DO NOT|DON['’]T|SHOULD NOT)\b|^(DO|Do not|Don['’]t|Never|Always|Avoid) "
    r"|\b(must|shall) (not|never)\b|\b(is|are) (forbidden|prohibited|banned)\b|^We (will not|won't|will never) "
    r"|^(All|Every|Each|Any|New|We) [^,;:]{0,80}\b(must|shall)\b|禁止する|てはならない"
)
_NEGATIVE = re.compile(r"\W*(do not|don['’]t|never|no|avoid|must not)\b", re.IGNORECASE)
_LABEL = re.compile(
    r"(?:(?:option|alternative|approach|solution|案|選択肢|方案) ?(?:([a-z]|\d\d?)\b)?|\(?([a-z]|\d\d?)(?=[.:)] ))"
    r" ?[-.:)：—–]+ ?",
    re.IGNORECASE,
)
_CHOSEN = re.compile(
    r"(?:[(（\[—–:.-] ?|^)(chosen|selected|accepted|adopted|preferred|recommended|this (adr|decision)|採用)"
    r"( option| approach)?( ?[)）\].:,]|$)|\((chosen|selected|recommended) [^()]*\)|[✅✓✔]",
    re.IGNORECASE,
)
_SAYS_CHOSEN = re.compile(r"[.—] (Chosen|Selected|Adopted|This is the chosen \w+)[.:,]")
_TURNED_DOWN = re.compile(r"\b(rejected|discarded|not chosen|ruled out)\b|却下|不採用|❌", re.IGNORECASE)
_VERDICT = re.compile(r"^(?:why )?rejected(?:[:.,]| [—–-]| because|,? since) +(?!of )(\w(?=[a-z]* )|)", re.IGNORECASE)
_AGAINST = re.compile(r"\W*(bad|cons?|downsides?|disadvantages?|drawbacks?|why not)\b", re.IGNORECASE)
_IN_FAVOUR = re.compile(r"\W*(good, because|(good|pros?|advantages?|benefits?)[*_]*(:|$))", re.IGNORECASE)
_NOT_AN_OPTION = re.compile(
    r"(pros?|cons?|good|bad|neutral|summary|comparison|conclusion|evaluation|notes?|(dis)?advantages|比較)\b", re.I
)


def _summary(blocks: Iterable[Block], limit: int) -> str:
    """The opening sentences. A line that introduces a list brings the first of its items."""
    text = ""
    for block in blocks:
        if block.kind not in ("paragraph", "item") or block.level > 1:
            continue
        is_enough = len(text) > limit // 3 or _GIVES_REASON.search(text)
        if is_enough and block.kind == "paragraph" and not text.endswith((":", "because")):
            break
        for sentence in sentences(plain(block.text[: limit * 10])):
            if len(text) + len(sentence) >= limit:
                return text.rstrip(":：") or sentence[: limit - 1].rsplit(" ", 1)[0] + "…"
            text += (" " if text.endswith((*".!?:。：", "because")) else "; ") + sentence if text else sentence
    return text.rstrip(":：")


def _about(outline: list[Part], topic: str) -> list[Block]:
    """The blocks on a topic. Those of its own section come before those under a heading or label in another."""
    own: list[Block] = []
    elsewhere: list[Block] = []
    for part in outline:
        if part.subject == topic and not part.is_in_options:
            (own if part.outermost.topic == topic else elsewhere).extend(part.blocks)
    return sorted(own, key=lambda block: block.start) + elsewhere


def _label_and_name(option: str) -> tuple[str, str]:
    """`Option B: Redis` is `b` and `Redis`."""
    found = _LABEL.match(option)
    return ((found[1] or found[2] or "").lower(), option[found.end() :]) if found else ("", option)


def _decided(outline: list[Part], limit: int) -> str:
    """The decision's opening, with a bare `Chosen option: B` spelled out. Failing that, the option marked as chosen."""
    text = _summary(_about(outline, "decision"), limit)
    bare = re.match(r"(?i)chosen option: (?:option )?([a-z]|\d)(?=[;,]|\.?$)", text)
    if text and not bare:
        return text
    for option in (option for part in outline if part.topic == "options" for option in _options(part)):
        label, name = _label_and_name(option.option)
        if name and (label == bare[1].lower() if bare else _CHOSEN.search(name)):
            return f"Chosen option: {name.rstrip('.')}{text[bare.end() :] if bare else ''}"
    return text


def rationale(outline: list[Part]) -> str:
    """What was decided and why, short enough for a hover."""
    decided = _decided(outline, _SUMMARY_CHARACTERS)
    if _GIVES_REASON.search(decided):
        return decided
    if why := _summary(_about(outline, "rationale"), _SUMMARY_CHARACTERS // 2):
        decided = _decided(outline, _SUMMARY_CHARACTERS // 2)
    elif len(decided) < _SUMMARY_CHARACTERS // 2:
        why = _summary(_about(outline, "context"), _SUMMARY_CHARACTERS - len(decided) - 2)
    if decided and why:
        return decided + (" " if decided[-1] in ".!?。…" else ". ") + why
    prose = (block for part in outline if part.subject != "status" for block in part.blocks if is_prose(block))
    return decided or why or _summary(prose, _SUMMARY_CHARACTERS)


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


def alternatives(outline: list[Part], title: str) -> tuple[Alternative, ...]:
    """Where a list includes the chosen option and we can't tell which it is, only those marked as rejected count."""
    decided = _summary(_about(outline, "decision"), _SUMMARY_CHARACTERS)
    found: dict[str, Alternative] = {}
    taken: set[str] = set()
    for part in outline:
        if part.topic not in ("options", "rejected") or (part.parent and part.parent.topic == part.topic):
            continue
        options = [option for option in _options(part) if option.option and not _NOT_AN_OPTION.match(option.option)]
        chosen = set(filter(_is_marked_chosen, options))
        chosen = chosen or _named_in(options, decided, title, surely=part.topic == "rejected")
        for option in options:
            name = _label_and_name(option.option)[1]
            name = re.sub(r"(?i) ?[(（](rejected|却下|不採用)[)）]$", "", name).rstrip(".:： ")
            key = " ".join(words(name))
            if option in chosen:
                taken.add(key)
            elif chosen or part.topic == "rejected" or _TURNED_DOWN.search(option.option + option.reason):
                reason = _VERDICT.sub(lambda verdict: verdict[1].upper(), option.reason)
                reason = _summary([Block("paragraph", 0, 0, reason)], 300)
                found[key] = Alternative(name, reason or found.get(key, option).reason)
    return tuple(option for key, option in found.items() if key and key not in taken)


def _is_marked_chosen(option: Alternative) -> bool:
    return bool(_CHOSEN.search(option.option) or _CHOSEN.match(option.reason) or _SAYS_CHOSEN.search(option.reason))


def _options(part: Part) -> list[Alternative]:
    if headed := [child for child in part.children if child.heading.level < LABEL_LEVEL and not child.topic]:
        return [Alternative(plain(child.heading.text), _objection(child)) for child in headed]
    leads = [block for block in part.blocks if block.kind == "paragraph" and not block.level]
    if bold := [block for block in leads if block.text.startswith("**") and not block.text.endswith(":**")]:
        return [_named_and_explained(block.text) for block in bold]
    items = [block for block in part.blocks if block.kind == "item" and block.level == 1]
    if items and leads and leads[0].start < items[0].start:  # after prose, a list may be of one option's flaws
        introduced = re.search(r"(?i)options|alternatives|approaches|considered", leads[0].text)
        items = [item for item in items if item.text.startswith("**") or (introduced and len(leads) == 1)]
    tables = [block.rows[1:] for block in part.blocks if block.kind == "table" and _lists_options(block)]
    rows = [Alternative(plain(row[0]), plain(row[-1])) for table in tables for row in table]
    return [_named_and_explained(item.text) for item in items] or rows


def _lists_options(table: Block) -> bool:
    return bool(re.search(r"(?i)option|alternative|approach|案|選択肢", table.rows[0][0]))


def _named_and_explained(text: str) -> Alternative:
    bold = re.match(r"\*\*(.+?)\*\*(.*)", text, re.DOTALL)
    if bold and not _LABEL.fullmatch(plain(bold[1]).rstrip(":：") + ":"):
        name, reason = plain(bold[1]), plain(bold[2])
    else:
        text = plain(text)
        label = _LABEL.match(text)
        cut = re.compile(r" [—–-]{1,2} |: |(?<=[^.]{3})\. |。").search(text, label.end() if label else 0)
        name, reason = (text[: cut.start()], text[cut.end() :]) if cut else (text, "")
    return Alternative(name[:200], reason.lstrip("—–-:：.,; "))


def _objection(option: Part) -> str:
    """Its verdict, or else its cons, or else whatever is said of it but its pros."""
    verdicts, cons, rest = [], [], []
    for part in (option, *option.children):
        label = "" if part is option else part.heading.text
        for block in part.blocks if part is option else part.all_blocks():
            if len(block.text) <= 20 and (_AGAINST.match(block.text) or _IN_FAVOUR.match(block.text)):
                label = block.text
            elif len(block.text) > 20 and (_TURNED_DOWN.search(block.text) or _AGAINST.match(block.text)):
                verdicts.append(block)
            elif _AGAINST.match(label):
                cons.append(replace(block, level=min(block.level, 1)))
            elif not (_IN_FAVOUR.match(label) or _IN_FAVOUR.match(block.text)):
                rest.append(block)
    return _summary(verdicts or cons or rest, 300)


def _named_in(options: list[Alternative], decided: str, title: str, *, surely: bool) -> set[Alternative]:
    """The options that the decision picks, by label or in its own words. `surely` asks for all of the words."""
    choice = re.split(r"(?i)\b(?:because|instead of|rather than|over|not)\b", "".join(sentences(decided)[:1]))[0]
    labels = {label.lower() for label in re.findall(r"(?i)(?:option|alternative|approach|案) ?\W?(\w\d?)\b", choice)}
    labels |= {label.lower() for label in re.findall(r"\b([A-Z])(?:[:)]|\.?$)", choice)}
    said = set(words(f"{choice} {re.split(r'(?i) (?:instead of|rather than|over|not|vs) ', title)[0]}"))
    shares = {}
    for option in options:
        label, name = _label_and_name(option.option)
        quoted = any(f"{mark}{option.option}{mark}" in decided.partition("because")[0] for mark in "\"'")
        if quoted or label in labels:
            return {option}
        own = set(words(re.split(r" \(| [—–-]{1,2} ", name)[0])) - {"a", "an", "the", "use", "using"}
        shares[option] = (len(own & said) / len(own), len(own)) if own else (0, 0)
    best = max(shares.values(), default=(0, 0))
    return {option for option, share in shares.items() if share == best and best[0] >= (1 if surely else 0.6)}
