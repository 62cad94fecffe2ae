"""The parts of a file that a rule covers, where its globs name symbols."""

from sidecar.checks import globs
from sidecar.checks.hits import Hit
from sidecar.checks.rule import IMPORT_KINDS, Rule
from sidecar.checks.source import Source, Span


def _symbol_spans(source: Source, rule: Rule, anchors: tuple[str, ...]) -> list[Span] | None:
    """Where the symbols that anchors name are. None if the anchors are not limited to symbols."""
    names = any("::" in anchor for anchor in anchors) and globs.symbols_for(anchors, rule.seen(source.path))
    if not names or not (source.language and source.language.definitions):
        return None
    from sidecar.checks.syntax import symbols_in

    return [source.line_span(s.line, s.end_line) for s in symbols_in(source) if any(map(s.answers_to, names))]


def in_symbols(source: Source, rule: Rule, hit: Hit) -> bool:
    """A symbol uses the imports of its whole file."""
    within = None if rule.check.kind in IMPORT_KINDS else _symbol_spans(source, rule, rule.globs)
    spared = _symbol_spans(source, rule, rule.exclude) or ()
    return (within is None or any(start <= hit.start <= end for start, end in within)) and not any(
        start <= hit.start <= end for start, end in spared
    )


def governed(source: Source, rule: Rule) -> list[Span]:
    spans = _symbol_spans(source, rule, rule.globs)
    return [(0, len(source.text))] if spans is None else spans
