"""The options that a record weighs, and those that it says were turned down."""

import re
from dataclasses import replace

from sidecar.formats.adr.names import words
from sidecar.formats.adr.outline import LABEL_LEVEL, Part
from sidecar.formats.adr.summary import about, opening
from sidecar.formats.markdown import Block, plain, sentences
from sidecar.model.records import Alternative

_LABEL = re.compile(
    r"(?:(?:option|alternative|approach|solution|案|選択肢|方案) ?(?:([a-z]|\d\d?[a-z]?)\b)?"
    r"|\(?([a-z]|\d\d?)(?=[.:)] )) ?[-.:)：—–]+ ?",
    re.IGNORECASE,
)
_CHOSEN = re.compile(
    r"(?:[(（\[—–:.-] ?|^)(chosen|selected|accepted|adopted|preferred|recommended|this (adr|decision)|採用)"
    r"( option| approach)?( ?[()）\].:,]|$)|\((chosen|selected|recommended) [^()]*\)|[✅✓✔]"
    r"|\bthis (adr|rfc|proposal|decision) (proposes|chooses|adopts)|\((current |our |the )?(proposal|proposed"
    r"|choice)\)",
    re.IGNORECASE,
)
_SAYS_CHOSEN = re.compile(r"[.—] (Chosen|Selected|Adopted|This is the chosen \w+)[.:,]")
_PUT_OFF = re.compile(r"(?im)(^|[(—–] ?)(deferred|postponed|planned|not (yet )?rejected|kept|retained|暂缓)\b")
_TURNED_DOWN = re.compile(r"\b(rejected|discarded|not chosen|ruled out)\b|却下|不採用|拒绝|❌", re.IGNORECASE)
_VERDICT = re.compile(r"^(?:why )?rejected(?:[:.,]| [—–-]| because|,? since) +(?!of )(\w(?=[a-z]* )|)", re.IGNORECASE)
_AGAINST = re.compile(r"\W*(bad|cons?|downsides?|disadvantages?|drawbacks?|why not)\b", re.IGNORECASE)
_IN_FAVOUR = re.compile(r"\W*(good, because|(good|pros?|advantages?|benefits?)[*_]*(:|$))", re.IGNORECASE)
_NOT_AN_OPTION = re.compile(
    r"(pros?|cons?|good|bad|neutral|summary|comparison|conclusion|evaluation|notes?|(dis)?advantages|比較"
    r"|none|n/a|other \w+ mentions)\b",
    re.I,
)


def _label_and_name(option: str) -> tuple[str, str]:
    """`Option B: Redis` is `b` and `Redis`."""
    found = _LABEL.match(option)
    return ((found[1] or found[2] or "").lower(), option[found.end() :]) if found else ("", option)


def spelled_out(outline: list[Part], decided: str) -> str:
    """A decision's opening, with a bare `Option B` named. With no opening, the option that is marked as chosen."""
    bare = re.match(r"(?i)chosen option: (?:option )?([a-z]|\d)(?=[;,]|\.?$)", decided)
    passing = re.search(r"(?i)\boption `?([a-z]|\d)\b[`)]?(?! ?[-:(—–.] ?\w)", decided[:80])
    for option in (option for part in outline if part.topic == "options" for option in _options(part)):
        label, name = _label_and_name(option.option)
        name = name.rstrip(".:")
        if name and ((bare and label == bare[1].lower()) or (not decided and _CHOSEN.search(name))):
            return f"Chosen option: {name}{decided[bare.end() :] if bare else ''}"
        if name and passing and label == passing[1].lower() and name.lower() not in decided.lower():
            return f"{decided[: passing.end()]} ({name[:80]}){decided[passing.end() :]}"
    return decided


def rejected(outline: list[Part], title: str) -> tuple[Alternative, ...]:
    """The options that are marked as rejected, listed as alternatives, or listed beside one that is plainly chosen."""
    decided = opening(about(outline, "decision"))
    found: dict[str, Alternative] = {}
    taken: set[str] = set()
    for part in outline:
        if part.topic not in ("options", "rejected") or (part.parent and part.parent.topic == part.topic):
            continue
        options = [option for option in _options(part) if option.option and not _NOT_AN_OPTION.match(option.option)]
        chosen = set(filter(_is_marked_chosen, options))
        chosen = chosen or _named_in(options, decided, title)
        only_explains = bool(found) and "pros and cons" in part.heading.text.lower()
        for option in options:
            name = _label_and_name(option.option)[1]
            name = re.sub(r"(?i) ?([(（]|[—–-] )(rejected|却下|不採用)[)）]?$", "", name).rstrip(".:： ")
            key = " ".join(words(name))
            is_said = _TURNED_DOWN.search(f"{option.option} {option.reason}")
            if option in chosen or (not is_said and any(_is_variant(option, one) for one in chosen)):
                taken.add(key)
            elif (only_explains and key not in found) or (not is_said and _PUT_OFF.search(f"{name}\n{option.reason}")):
                continue
            elif chosen or is_said or _lists_only_rejected(part, option):
                reason = _VERDICT.sub(lambda verdict: verdict[1].upper(), option.reason)
                reason = opening([Block("paragraph", 0, 0, reason)], 300)
                found[key] = Alternative(name, reason or found.get(key, option).reason)
    return tuple(option for key, option in found.items() if key and key not in taken)


def _is_variant(one: Alternative, other: Alternative) -> bool:
    """To choose option 3a is to choose option 3, and to choose 3 leaves 3a open."""
    short, long = sorted((_label_and_name(option.option)[0] for option in (one, other)), key=len)
    return short.isdigit() and long[:-1] == short and long[-1].isalpha()


def _lists_only_rejected(part: Part, option: Alternative) -> bool:
    """Under a bare `Alternatives`, a subheading may be any topic, so it needs a label or something said against it."""
    if part.topic != "rejected":
        return False
    if _TURNED_DOWN.search(heading := part.heading.text) or re.search(r"(?i)considered|evaluated|検討", heading):
        return True
    return not _headed(part) or bool(_LABEL.match(option.option) or _AGAINST.match(option.reason))


def _headed(part: Part) -> list[Part]:
    """After a list of the options, subheadings that name none of them are about something else."""
    headed = [child for child in part.children if child.heading.level < LABEL_LEVEL and not child.topic]
    items = [set(words(plain(block.text))[:12]) for block in part.blocks if block.kind == "item" and block.level == 1]
    names = [plain(child.heading.text) for child in headed]
    is_named = any(_LABEL.match(name) or set(words(name)) <= item for name in names[:30] for item in items[:30])
    return headed if len(items) < 2 or is_named else []


def _is_marked_chosen(option: Alternative) -> bool:
    return bool(_CHOSEN.search(option.option) or _CHOSEN.match(option.reason) or _SAYS_CHOSEN.search(option.reason))


def _options(part: Part) -> list[Alternative]:
    if headed := _headed(part):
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
    items = [item for item in items if not re.fullmatch(r"(?i)(when|for|if|on|in) [^*]*:", item.text.strip())]
    return [_named_and_explained(item.text) for item in items] or rows


def _lists_options(table: Block) -> bool:
    return bool(re.search(r"(?i)option|alternative|approach|案|選択肢", table.rows[0][0]))


def _named_and_explained(text: str) -> Alternative:
    bold = re.match(r"\*\*(.+?)\*\*(.*)", text, re.DOTALL)
    if bold and not _LABEL.fullmatch(plain(bold[1]).rstrip(":：") + ":"):
        name, reason = plain(bold[1]), plain(bold[2])
    else:
        text = plain(_with_name_set_off(text))
        label = _LABEL.match(text)
        cut = re.compile(r" [—–-]{1,2} |: |：|(?<=[^.]{3})\. |。").search(text, label.end() if label else 0)
        name, reason = (text[: cut.start()], text[cut.end() :]) if cut else (text, "")
    return Alternative(name[:200] if "~" not in name[:1] else "", reason.lstrip("—–-:：.,; "))


def _with_name_set_off(text: str) -> str:
    """A labelled first line is a name if it was ended by choice: the next sentence's first word would have fitted."""
    first, *rest = text.split("\n")
    is_name = rest and rest[0][:1].isupper() and first[-1:].isalnum() and _LABEL.match(plain(first))
    is_short = rest and len(f"{first} {rest[0].partition(' ')[0]}") < max(60, *map(len, rest))
    return f"{first}: " + "\n".join(rest) if is_name and is_short else text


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
    return opening((block for block in verdicts or cons or rest if block.kind != "table"), 300)


def _named_in(options: list[Alternative], decided: str, title: str) -> set[Alternative]:
    """The options that the decision picks, by label or in all of their words."""
    choice = re.split(r"(?i)\b(?:because|instead of|rather than|over|not)\b", "".join(sentences(decided)[:1]))[0]
    labels = {
        label.lower()
        for label in re.findall(r"(?i)(?:option|alternative|approach|案) ?\W?(\d\d?[a-z]|\w\d?)\b", choice)
    }
    labels |= {label.lower() for label in re.findall(r"\b([A-Z])(?:[:)]|\.?$)", choice)}
    said = set(words(f"{choice} {re.split(r'(?i) (?:instead of|rather than|over|not|vs) ', title)[0]}"))
    found = {}
    for option in options:
        label, name = _label_and_name(option.option)
        quoted = (f"{mark}{option.option}{mark}".lower() for mark in "\"'")
        if label in labels or any(text in decided.partition("because")[0].lower() for text in quoted):
            return {option}
        found[option] = set(words(re.split(r" \(| [—–-]{1,2} ", name)[0])) - {"a", "an", "the", "use", "using"}
    named = {option for option, own in found.items() if own and own <= said}
    rest = said.difference(*(found[option] for option in named))
    # "Replace X with Y" names X in full, and may name the option Y only in part.
    return named and named | {option for option, own in found.items() if own & rest and 2 * len(own & said) >= len(own)}
