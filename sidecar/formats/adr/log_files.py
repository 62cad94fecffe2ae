"""Whether a file is a log of decisions, and what to tell of the parts of it that are not read."""

from collections.abc import Callable
from posixpath import splitext

from sidecar.formats.adr import logs, names
from sidecar.formats.adr.entries import Entry
from sidecar.formats.adr.names import Evidence
from sidecar.formats.markdown import Block, plain


def as_log(path: str, body: str, blocks: list[Block], needed: Evidence) -> logs.Log | None:
    """The less that a file's name says, the more its entries must."""
    if needed == Evidence.DECLARED_LOG:
        log = logs.read(body, blocks, unmarked=True)
        return log if log.entries else None
    is_numbered = bool(names.numbered(names.stem(path))[0])
    if names.is_log(path) and not (is_numbered and needed == Evidence.NONE):
        log = logs.read(body, blocks, unmarked=path.count("/") < 3 and names.stem(path).lower() != "adr")
        is_one_record = log.is_one_record and not any(entry.has_fields or entry.says_decision for entry in log.entries)
        return log if log.entries and not is_one_record else None
    title = next((plain(block.text) for block in blocks if block.kind == "heading"), "")
    is_titled = names.is_title_of_a_log(title) and (not is_numbered or bool(names.day_in(names.stem(path))))
    headings = (block.text.lower() for block in blocks if block.kind == "heading")
    if is_numbered and not is_titled and sum("adr" in heading for heading in headings) < 3:
        return None
    log = logs.read(body, blocks, unmarked=False)
    if needed < Evidence.ENTRIES and log.is_one_record:
        return None
    identified = [entry for entry in log.entries if entry.says_decision and entry.handle]
    if _with_fields(identified) > 1:
        others = [entry for entry in log.entries if entry.has_fields and not (entry.says_decision and entry.handle)]
        return logs.Log(identified, [], is_one_record=False, unnumbered=sorted(others, key=lambda entry: entry.line))
    return log if is_titled and _with_fields(log.entries) > max(len(log.entries) // 2, 1) else None


def _with_fields(found: list[Entry]) -> int:
    return sum(entry.has_fields and entry.form == "heading" for entry in found)


def placing(path: str, text: str, body: str) -> Callable[[int, str], int]:
    """Gives the file's line for a line of the body. Other markups were converted, so there its words are looked for."""
    if names.MARKUPS.get(splitext(path)[1].lower()) == "md":
        return lambda line, _: line + 1 + text.count("\n") - body.count("\n")
    written = "\n".join(" ".join(names.words(line)) for line in text.split("\n"))
    return lambda _, title: written.count("\n", 0, max(written.rfind(" ".join(names.words(title)[:8])), 0)) + 1


def left_out(log: logs.Log, place: Callable[[int, str], int]) -> str:
    by_reason = {
        "have no id, date or decision field": log.passed_over,
        "have no id, unlike the entries beside them": log.unnumbered,
        "are listed, but state no decision yet": log.blank,
    }
    return " ".join(
        f"These {why}, so they are not read as decisions: {_some(found, place)}."
        for why, found in by_reason.items()
        if found
    )


def _some(found: list[Entry], place: Callable[[int, str], int]) -> str:
    named = ", ".join(f"{entry.title[:40]} (line {place(entry.line, entry.title)})" for entry in found[:5])
    return named + (f" and {len(found) - 5} more" if len(found) > 5 else "")
