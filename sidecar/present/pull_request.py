"""A change's page for its reviewer, in Markdown. It stays within the 65,536 characters of a comment on GitHub."""

import re
from collections.abc import Iterator, Sequence

from sidecar.model.inline import escape
from sidecar.model.records import Check, Node
from sidecar.model.results import Finding
from sidecar.model.weakening import Weakening
from sidecar.model.wording import counted, line
from sidecar.present.weakening_text import places
from sidecar.service.agents.pull_request import Page

_MOST_ITEMS = 15
_SECTION_BYTES = 12_000
_MOST_PLACES = 5


def markdown(page: Page) -> Iterator[str]:
    """Nothing at all where there is nothing to say."""
    by_decision: dict[str, list[Finding]] = {}
    for finding in page.findings:
        by_decision.setdefault(finding.id, []).append(finding)
    yield from _section("New violations", [_violations(some, page.sources) for some in by_decision.values()])
    yield from _section("Weakened", list(map(weakened, page.weakened)))
    yield from _section("Decisions added", list(map(_added, page.added)))
    yield from _section("Checks added or changed", [_new_checks(*pair) for pair in page.new_checks])
    yield from _section("Decisions to check by eye", [_unchecked(*pair) for pair in page.unchecked])
    yield from _section("Not checked", [f"- {_text(notice)}" for notice in page.notices])


def _section(title: str, items: Sequence[str]) -> Iterator[str]:
    kept, room = [], _SECTION_BYTES
    for item in items[:_MOST_ITEMS]:
        if (room := room - len(item.encode())) < 0:
            break
        kept.append(item)
    if more := len(items) - len(kept):
        kept.append(f"- and {more:,} more")
    yield from (f"### {title}", "", *kept, "") if kept else ()


def _text(words: str, limit: int = 300) -> str:
    """Anyone's words. Outside code, a zero-width space keeps a host from reading `@name` or `#12` as a reference."""
    pieces = r"(\\.|`[^`]+`)|(?<!\w)[@!](?=\w)|#(?=\d)"
    return re.sub(pieces, lambda found: found[1] or found[0] + "\u200b", escape(line(words, limit)))


def _code(words: str, limit: int = 200) -> str:
    words = line(words, limit) or " "
    fence = "`" * (max(map(len, re.findall("`+", words)), default=0) + 1)
    return f"{fence} {words} {fence}" if "`" in words else f"`{words}`"


def _named(id: str, words: str) -> str:
    return f"- {_code(id, 80)} {_text(words)}"


def _more(count: int) -> str:
    return f" and {count:,} more" if count > 0 else ""


def _violations(some: list[Finding], sources: dict[str, str]) -> str:
    grounds = some[0].grounds or "This can't be used as it stands."
    source = f" ({_code(path)})" if (path := sources.get(some[0].id)) else ""
    lines = [f"- {_code(some[0].id, 80)} {_text(grounds, 700)}{source}"]
    lines += [f"  - {_code(f'{one.path}:{one.line}')} {_text(one.what, 200)}" for one in some[:_MOST_PLACES]]
    return "\n".join(lines + ([f"  -{_more(len(some) - _MOST_PLACES)}"] if some[_MOST_PLACES:] else []))


def weakened(one: Weakening) -> str:
    place = f" ({_code(f'{one.path}:{one.line}' if one.line > 1 else one.path)})" if one.path else ""
    lines = [_named(one.id, one.title), f"  - {_text(one.message)}{place}"]
    if one.before:
        lines += [f"  - Before: {_code(one.before)}", f"  - After: {_code(one.after)}"]
    if one.lets_pass:
        first, more = places(one)
        lines += [
            f"  - Lets {counted(len(one.lets_pass), 'violation')} pass: {', '.join(map(_code, first))}{_more(more)}"
        ]
    return "\n".join(lines)


def _added(node: Node) -> str:
    checks = [check for check in node.checks if not check.derived]
    lines = [_named(node.id, node.title) + (f" ({_text(node.caveat, 60)})" if node.caveat else "")]
    lines += [f"  - Why: {_text(node.rationale)}"] if node.rationale else []
    return "\n".join(lines + (_checks(node, checks) or ["  - No check"]))


def _new_checks(node: Node, checks: Sequence[Check]) -> str:
    return "\n".join([_named(node.id, node.title), *_checks(node, checks)])


def _checks(node: Node, checks: Sequence[Check]) -> list[str]:
    lines = []
    for check in checks[:_MOST_PLACES]:
        files = ", ".join(check.files or node.files)
        lines.append(
            f"  - Check ({check.severity}): {check.kind} {_code(check.summary)}{files and f' in {_code(files)}'}"
        )
    if checks[_MOST_PLACES:]:
        lines.append(f"  -{_more(len(checks) - _MOST_PLACES)}")
    return lines


def _unchecked(node: Node, paths: Sequence[str]) -> str:
    return f"{_named(node.id, node.title)}: {', '.join(map(_code, paths[:3]))}{_more(len(paths) - 3)}"
