"""The rules in a text that was written for coding agents."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sidecar.formats import markdown
from sidecar.formats.markdown import Block, plain

_LONGEST_SENTENCE = 400
"""A longer one is a table or an index that happens to hold a word like `must`."""
_IMPERATIVE = re.compile(
    r"(?i)(?:\w+: )?(?:always|never|avoid|prefer|use|keep|only|no|do not|don['’]t|ensure|make sure|follow|put"
    r"|place|write|name|run|add|import|return|throw|raise|log|validate|treat|require|document|test|commit|define"
    r"|wrap|store) "
)
_OBLIGING = re.compile(r"(?i)\b(?:must|never|always|should|shall|forbidden|prohibited|not allowed|do not|don['’]t)\b")
_NEGATIVE = re.compile(r"(?i)\b(?:never|avoid|not|don['’]ts?|forbidden|prohibited|banned|anti-?patterns?)\b")
_NEGATION = re.compile(r"(?i)\W*(never|avoid|do not|don['’]t)s?( use| do)?\W*")
_RULES_HEADING = re.compile(r"(?i)\b(?:rule|convention|style|guideline|standard|constraint|gotcha)s?\b|\balways\b")
_FILLER = re.compile(r"(?i)for|the|general|important|critical|key|rules?|conventions?|guidelines?|do|dos|\d+")


@dataclass(frozen=True)
class Rule:
    text: str
    title: str
    """The sentence of it that binds."""
    line: int
    topic: str


def read(body: str, first_line: int, *, all_rules: bool) -> tuple[list[Rule], list[int]]:
    """The rules, and the lines of the passages with none. With `all_rules`, any item under a heading is one."""
    found, passed = [], []
    for line, text, topic in _passages(markdown.blocks(body), all_rules):
        sentences = markdown.sentences(text)
        title = next(filter(_is_rule, sentences), "".join(sentences[:1]))
        if title and len(title) <= _LONGEST_SENTENCE:
            found.append(Rule(text, title, first_line + line, topic))
        else:
            passed.append(first_line + line)
    return found, passed


def _passages(blocks: list[Block], all_rules: bool) -> Iterator[tuple[int, str, str]]:
    """Each passage's line, its words as a rule (empty if it is none), and its topic."""
    topic = ""
    topics: dict[int, str] = {}
    lead_ins: dict[int, str] = {}
    """By depth: -1 for the heading, 0 for a paragraph, and more for an item."""
    listed = any(block.kind == "item" for block in blocks)
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block.kind == "heading":
            lead_ins = {-1: plain(block.text).strip(" :") if block.level > 1 else ""}
            topics = {level: name for level, name in topics.items() if level < block.level}
            topics[block.level] = _topic(lead_ins[-1])
            topic = next(filter(None, reversed(topics.values())), "")
        elif block.kind == "table":
            yield from ((line, text, topic) for line, text in enumerate(_rows(block), block.start + 2))
        elif block.kind != "other":
            lead_ins = {depth: words for depth, words in lead_ins.items() if depth < block.level}
            depth = max(lead_ins, default=-1)
            lead_in = lead_ins.get(depth, "") if block.kind == "item" else ""
            introduces = following and following.kind == "item" and following.level > block.level
            # A file with no list often has one rule to a line.
            lines = block.text.split("\n")
            lines = lines if not listed and all(map(_is_rule, lines)) else [block.text]
            for line, written in enumerate(lines, block.start):
                words = re.sub(r"^\[[ xX]] ", "", plain(written))
                if introduces and (words.endswith(":") or _NEGATION.fullmatch(words)):
                    lead_ins[block.level] = _as_rule(words, lead_in, False, is_heading=depth < 0) or words
                elif not re.fullmatch(r"(@\S+ ?)+", words):
                    is_whole = not words.endswith(":") or words.count(" ") > 3
                    rule = _as_rule(words.rstrip(":"), lead_in, all_rules, is_heading=depth < 0) if is_whole else ""
                    yield line, rule, topic


def _topic(heading: str) -> str:
    """A scope, which also makes the handle. "Testing rules (summary)" gives Testing, and "Never do these" nothing."""
    words = re.sub(r"\([^()]*\)|[^\w&/-]", " ", heading[:200]).split()
    return "" if _is_rule(f"{heading} ") else " ".join(word for word in words if not _FILLER.fullmatch(word))[:40]


def _is_rule(words: str) -> bool:
    is_how_to = re.match(r"(?i)run [^:`]*: `", words)  # "Run jobs: `make jobs`"
    return bool((_IMPERATIVE.match(words) and not is_how_to) or _OBLIGING.search(words))


def _as_rule(words: str, lead_in: str, all_rules: bool, *, is_heading: bool) -> str:
    """An item is only half a sentence under "Every handler must:", and says the opposite of itself under "Never:"."""
    forbids = re.match(r"(?i)(never|avoid|do not|don['’]t|no) ", words)
    if (negation := _NEGATION.fullmatch(lead_in)) and not forbids:
        verb = negation[1].capitalize() + (" use" if negation[2] == " use" else "")
        return f"{verb} {words[:1].lower()}{words[1:]}" if words[1:2].islower() else f"{verb} {words}"
    opening = "".join(markdown.sentences(lead_in)[-1:]).rstrip(":")
    is_negative = _NEGATIVE.search(opening) and not re.search(r"(?i)\bdo'?s\b|\band\b|/|&", opening)
    if not forbids and not _OBLIGING.search(words) and (is_negative or (not is_heading and _is_rule(f"{opening} "))):
        return f"{opening}: {words}" if _is_rule(f"{opening} ") or _is_rule(words) or all_rules else ""
    under_rules = all_rules or _RULES_HEADING.search(lead_in)
    return words if _is_rule(words) or (lead_in and under_rules and words.count(" ") > 1) else ""


def _rows(table: Block) -> Iterator[str]:
    """A row is a rule if its column says so, or a cell is worded as one. The other cells follow, under their names."""
    header, *rows = ([plain(cell) for cell in row] for row in table.rows)
    forbidding = [n for n, name in enumerate(header) if _NEGATION.fullmatch(name)]
    ruling = [n for n, name in enumerate(header) if _RULES_HEADING.fullmatch(name)]
    for row in rows:
        worded = [n for n, cell in enumerate(row) if _OBLIGING.search(cell) and cell.count(" ") > 1]
        stated = [n for n in ruling if _is_rule(row[n]) or (not worded and row[n].count(" ") > 2)]
        main = next((n for n in (*forbidding, *stated, *worded) if re.search(r"\w", row[n])), None)
        if main is None:
            yield ""
            continue
        rule = _as_rule(row[main], header[main], True, is_heading=True) if main in forbidding else row[main]
        # A first column such as `Area` says what the rule is about.
        has_subject = main > 0 and not forbidding and re.search(r"[^\W\d]{2}", row[0]) and len(row[0]) < 60
        rule = f"{row[0]}: {rule}" if has_subject else rule
        others = [n for n, cell in enumerate(row) if n != main and re.search(r"\w\w", cell) and (n or not has_subject)]
        sentences = [rule, *(": ".join(filter(None, [header[n][:1].upper() + header[n][1:], row[n]])) for n in others)]
        yield " ".join(one if one.endswith((".", "!", "?")) else f"{one}." for one in sentences)
