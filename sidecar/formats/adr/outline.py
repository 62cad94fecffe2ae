"""An ADR's parts: its headings, what each is about, and the labelled values at its top."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sidecar.formats import markdown
from sidecar.formats.adr.status import status_of
from sidecar.formats.markdown import Block, plain, without_comments
from sidecar.model.records import Role, Section

# The first pattern to match the start of a heading names its topic.
_TOPICS = {
    "status": r"(current |decision |adr |document |record |approval )?(status|state|stage|estado|statut|stato"
    r"|durum|stav|tila|statusz|állapot|situação|trạng thái|สถานะ|وضعیت|الحالة|סטטוס|κατάσταση|стан"
    r"|ステータス|状態|状态|狀態|상태|статус)( of th(is|e) (decision|adr|record|document))?$",
    "date": r"(decision |creation )?(date|datum|fecha|data|日付|日期|날짜|дата)$|(created|decided)( on| at)?$|決定日$"
    r"|결정일$"
    r"|date (accepted|decided|created|started|de (la )?décision)$|création$",
    "started": r"start[- ]date$",
    "superseded_by": r"(super[sc]ee?ded|replaced|obsoleted) by$",
    "supersedes": r"(super[sc]ee?des|replaces|obsoletes)$",
    "rules": r"do'?s (and|&|/) don'?t'?s|(rules|guidelines|guardrails|invariants)$",
    "dont": r"(don'?t'?s?|do not|never|must not|forbidden|prohibited|禁止事項)$",
    "do": r"(do'?s?|always|must)$",
    "rejected": r"(\w+ ){0,2}(rejected|discarded|dismissed)( (alternative|option|approach|solution|idea)\w*\b.*)?$"
    r"|(other |considered |evaluated )?alternati(ves?|vas|ven)($| considered| analysis| evaluated| options| approaches"
    r"| solutions| consideradas| \(| and )|other (options|approaches)|却下|不採用|採用しなかった|(検討した)?代替案"
    r"|备选方案|替代方案|(검토한 |고려한 )?대안",
    "options": r"((considered|evaluated|possible|available|candidate) )(options|solutions|approaches)|options?$"
    r"|(options|solutions|approaches) (considered|evaluated|analysis)|pros and cons of|(検討した)?選択肢|検討した[案候]"
    r"|betrachtete optionen|opciones|opções|options envisagées",
    "context": r"context|background|problem|motivation|(decision )?drivers|forces|issue$|kontext|背景|課題|コンテキスト"
    r"|文脈|上下文|배경|맥락|컨텍스트|контекст",
    "rationale": r"(decision )?(rationale|reasons?|reasoning|justification)\b|why( this( \w+)?| it matters)?$"
    r"|argument$|原因$|begründung|grund$|razonamiento|motivazione|motivo$|justificaci"
    r"|justificativa|理由|根拠|근거|이유|обоснование",
    "decision": r"(the |our |final |proposed |architectur\w+ )?(decisions?|solution|proposal|resolution)"
    r"($|:| outcome| made| summary| record| and | \(| \d| [-—–])|outcome$|chosen\b|((\w+ )?choice|what|decided)$"
    r"|entscheidung"
    r"|décision|decisión"
    r"|recommendation$|(recommended|selected|preferred) (option|approach|solution)$"
    r"|decisão|decisione|決定|决策|决定|결정|решение",
    "consequences": r"(\w+ )?(consequences?|implications)|trade-?offs|konsequenzen|conséquences|consecuencias"
    r"|consequências|結果|影響|后果|影响|결과|последствия",
    "links": r"links?$|references?$|related|see also|more information|relations|関連|参考",
}
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("status", "date", "supersedes", "superseded_by"), "status"),
    **dict.fromkeys(("decision", "rationale", "rules", "do", "dont"), "decision"),
    **dict.fromkeys(("options", "rejected"), "options"),
    "context": "context",
    "consequences": "consequences",
}
_PATTERNS = {topic: re.compile(pattern) for topic, pattern in _TOPICS.items()}
_LABELLED = re.compile(r"[^\w\[`]{0,8}(\w[\w '’/()-]{0,30}?)[*_ ]{0,3}[:：](?:[*_]{1,2}(?= |$))?(?!//)(.*)")
_BOLD_LABEL = re.compile(r"\*\*([^*\n]{1,40})\*\*(.*)", re.DOTALL)
_BOLD_WORD = re.compile(r"(?i)\*\*(status|date)\*\*[ —–-]+(.*)")
_BARE_LABELS = ("status", "status:", "**status**", "context", "decision", "reason", "rationale", "consequences")
LABEL_LEVEL = 7


@dataclass
class Part:
    """A heading, or a label that stands for one, and the blocks up to the next."""

    heading: Block
    topic: str = ""
    parent: "Part | None" = None
    blocks: list[Block] = field(default_factory=list)
    children: "list[Part]" = field(default_factory=list)

    @property
    def subject(self) -> str:
        """Its own topic, or that of the part that it is in."""
        return self.topic or (self.parent.subject if self.parent else "")

    @property
    def outermost(self) -> "Part":
        return self.parent.outermost if self.parent else self

    @property
    def is_in_options(self) -> bool:
        return bool(self.parent and (self.parent.topic in ("options", "rejected") or self.parent.is_in_options))

    def all_blocks(self) -> Iterator[Block]:
        yield from self.blocks
        for child in self.children:
            yield from child.all_blocks()


def topic_of(heading: str) -> str:
    text = plain(heading[:200]).lower().replace("’", "'")
    text = re.sub(r"^[\W\d_]+|^[ivx]+\. ", "", text).rstrip(":：.?!✅❌ ")
    return next((topic for topic, pattern in _PATTERNS.items() if pattern.match(text)), "")


def parts(blocks: list[Block]) -> list[Part]:
    """The first part is what comes before any heading."""
    found = [current := Part(Block("heading", 0, 0))]
    for block in blocks:
        heading, rest = (block, None) if block.kind == "heading" else _as_heading(block)
        if heading:
            parent: Part | None = current
            while parent and not 0 < parent.heading.level < heading.level:
                parent = parent.parent
            found.append(current := Part(heading, topic_of(heading.text), parent, [rest] if rest else []))
            if parent:
                parent.children.append(current)
            continue
        ends_list = block.kind == "paragraph" and not block.level and current.blocks and current.blocks[-1].level
        if ends_list and current.heading.level == LABEL_LEVEL and current.parent:
            current = current.parent
        current.blocks.append(block)
    return found


def with_opening_as_decision(outline: list[Part]) -> list[Part]:
    """An entry of a log often states its decision first, under no label."""
    lead, *rest = outline
    if any(part.topic == "decision" for part in rest):
        return outline
    return [Part(lead.heading, "decision", blocks=[block for block in lead.blocks if not _is_metadata(block)]), *rest]


def _as_heading(block: Block) -> tuple[Block | None, Block | None]:
    """`**Decision:** Use X` is a heading and a paragraph."""
    if block.kind == "paragraph" and not block.level:
        if block.text.lower() in _BARE_LABELS:  # text that has lost its markup
            return Block("heading", block.start, block.start, block.text, LABEL_LEVEL), None
        found = _BOLD_LABEL.match(block.text) or re.fullmatch(r"([^\n:]{1,40}:)()", block.text)
        if found and topic_of(found[1]) not in ("", "date", "status"):
            rest = re.sub(r"^[:：.]?\s*", "", found[2])
            if not rest or (re.search("[:：.]", found[1][-1] + found[2][:1]) and not _is_metadata(block)):
                heading = Block("heading", block.start, block.start, found[1], LABEL_LEVEL)
                return heading, Block("paragraph", block.start, block.end, rest) if rest else None
    return None, None


def _is_metadata(block: Block) -> bool:
    return any(_ROLES.get(topic_of(label)) == "status" for label, _ in labelled(block))


def labelled(block: Block) -> list[tuple[str, str]]:
    """The `Status: Accepted` pairs of a paragraph, an item, or a table that runs either way."""
    if block.kind == "table":
        header, *rows = block.rows
        across = len(header) > 2 or (len(rows) == 1 and all(map(topic_of, header[1:])))
        if across:
            return list(zip(header, rows[-1], strict=False)) if rows else []
        is_legend = len(rows) > 1 and topic_of(header[0]) == "status" and not status_of(header[-1])
        return [] if is_legend else [(row[0], row[-1]) for row in block.rows]
    if block.text.startswith("|"):  # a table with no rule under its header
        first, _, rest = block.text.partition("\n")
        return [
            pair for table in markdown.blocks(f"{first}\n|-|\n{rest}")[:1] if table.rows for pair in labelled(table)
        ]
    pairs: list[tuple[str, list[str]]] = []
    text = re.sub(r"^Status\n", "Status: ", without_comments(block.text))
    for line in re.split(r"\n|<br ?/?>| [|·•/] (?=\*\*|\w+:)| (?=\*\*\w+(?::\*\*|\*\*:))", text):
        if found := _label_and_value(line):
            pairs.append((found[1], [found[2]]))
        elif pairs:
            pairs[-1][1].append(line)
    return [(label, "\n".join(lines).strip()) for label, lines in pairs]


def _label_and_value(line: str) -> re.Match[str] | None:
    return _LABELLED.match(line) or _BOLD_WORD.match(line)


def is_prose(block: Block) -> bool:
    """False for the lines of metadata at the top of a record."""
    return block.kind in ("paragraph", "item") and not _label_and_value(block.text) and bool(plain(block.text))


def sections(lines: list[str], outline: list[Part]) -> tuple[Section, ...]:
    """The whole text, cut at its main headings and wherever a lesser one changes the role."""
    lead, *rest = outline
    metadata = [block for block in lead.blocks if _is_metadata(block)]
    prose = next((block for block in lead.blocks if is_prose(block) and not block.level), None)
    cuts: list[tuple[int, int, str, Role]] = [(0, 0, "", "other")]
    if metadata and (not prose or metadata[0].start < prose.start):
        cuts = [(0, 0, "", "status"), *([(prose.start, prose.start, "", cuts[0][3])] if prose else [])]
    for part in rest:
        role = "options" if part.is_in_options else _ROLES.get(part.subject, "other")
        if part.heading.level == LABEL_LEVEL:
            if not part.parent:
                cuts.append((part.heading.start, part.heading.start, "", role))
        elif not part.parent or role != cuts[-1][3]:
            cuts.append((part.heading.start, part.heading.end, plain(part.heading.text), role))
    ends = [cut[0] for cut in cuts[1:]] + [len(lines)]
    found = (
        Section(heading, "\n".join(lines[start:end]).strip("\n").rstrip(), role)
        for (_, start, heading, role), end in zip(cuts, ends, strict=True)
    )
    return tuple(section for section in found if section.heading or section.text)
