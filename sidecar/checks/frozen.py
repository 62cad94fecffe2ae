"""The `frozen` kind: a committed file may not change."""

from sidecar.checks.kinds import Kind
from sidecar.checks.rule import Rule
from sidecar.checks.source import Source, Span
from sidecar.checks.symbol_spans import governed
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check


class _Frozen(Kind):
    def fields(self, check: Check) -> str:
        return "unless"

    def validated(self, check: Check, files: tuple[str, ...]) -> Check:
        if not files:
            raise InvalidError("A frozen check needs `files`, its own or the decision's. `**` freezes everything.")
        if check.match.strip():
            raise InvalidError("A frozen check takes no `match`. Name what is frozen in `files`.")
        return check


KIND = _Frozen()


def first_change(rule: Rule, old: Source, new: Source) -> Span | None:
    """The first line that differs within what a rule covers. With `unless`, matching and blank lines don't count."""
    before, after = (_counted_lines(rule, source) for source in (old, new))
    is_new = rule.check.kind == "frozen" and not governed(old, rule)
    if is_new or [text for _, text in before] == [text for _, text in after]:
        return None
    differing = (at for (_, was), (at, now) in zip(before, after, strict=False) if was != now)
    return new.line_at(next(differing, after[min(len(before), len(after) - 1)][0] if after else 0))


def _counted_lines(rule: Rule, source: Source) -> list[tuple[int, str]]:
    """Each with its offset."""
    lines = []
    for start, end in governed(source, rule):
        for text in source.text[start:end].split("\n"):
            lines.append((start, text))
            start += len(text) + 1
    if not rule.check.unless:
        return lines
    from sidecar.checks.regexes import compiled

    return [(at, text) for at, text in lines if text.strip() and not compiled(rule.check.unless).search(text)]
