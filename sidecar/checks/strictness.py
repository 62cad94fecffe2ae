"""Whether an edited check still fires on all that it did. What can't be shown to do so is taken not to."""

import re
from contextlib import suppress

from sidecar.checks import globs, packages, reach
from sidecar.checks.kinds import kind_of
from sidecar.checks.languages import language_named, language_of
from sidecar.checks.rulebook import Rulebook
from sidecar.checks.source import Source
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check

_STRENGTH = ("info", "warning", "error")
_TOKEN = re.compile(r"(?s)\\[pPx]\{[^}]*}|\\x..|\\.|\[\^?\]?(?:\[:\w+:]|\\.|[^]])*]|\((?:\?:)?|[*+?]\??|\{[\d,]+}\??|.")
_MOST_CHOICES = 500

Choice = tuple[str, ...]


def looser_fields(old: Check, new: Check) -> list[str]:
    """The fields in which `new` lets more through. The files that they cover are compared in `reach`."""
    named = language_named(old.language)
    holds = {
        "kind": old.kind == new.kind,
        "match": old.kind != new.kind or old.match == new.match or _matches_more(old, new),
        "rule": new.rule == old.rule or not new.rule,
        "language": not new.language
        or bool(named and (now := language_named(new.language)) and named.answers_to(now.name)),
        "unless": not new.unless or bool(old.unless and regex_includes(old.unless, new.unless)),
        "contains": not old.contains or bool(new.contains and regex_includes(old.contains, new.contains)),
        "layers": _keeps_layers(old.layers, new.layers),
        "allow": reach.includes(old.allow, new.allow),
        "ignore_types": old.ignore_types or not new.ignore_types,
        "waivable": old.waivable or not new.waivable,
        "severity": _STRENGTH.index(new.severity) >= _STRENGTH.index(old.severity),
    }
    return [name for name, held in holds.items() if not held]


def _matches_more(old: Check, new: Check) -> bool:
    match old.kind:
        case "regex":
            return regex_includes(new.match, old.match)
        case "require" | "path":
            return regex_includes(old.match, new.match)
        case "depends":
            return reach.includes((new.match,), (old.match,)) and not _holds_importers(new, old)
        case "import":
            return _import_includes(new, old)
        case "pattern":
            return _pattern_includes(new, old)
    return False


def _import_includes(wide: Check, narrow: Check) -> bool:
    """A module includes those within it, except in Go's standard library: `crypto` leaves `crypto/md5` allowed."""
    name = narrow.match.removesuffix("$")
    if wide.match.endswith("*"):
        return name.startswith(wide.match.rstrip("*"))
    if name.startswith(f"{wide.match}/") and wide.language in ("", "go"):
        return packages.is_imported("go", wide.match, name)
    return name == wide.match or bool(re.match(re.escape(wide.match) + r"(?:[./\\]|::)\w", name))


def _holds_importers(new: Check, old: Check) -> bool:
    """Files that are both in `match` may import each other, so a wider one can free those that it takes in."""
    return not old.files or any(globs.matches((new.match,), path) for glob in old.files for path in reach.samples(glob))


def _keeps_layers(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    """A layer may be added or widened, unless it takes files from another."""

    def forebear(layer: str) -> str:
        return layer if layer in old else next((one for one in dropped if reach.includes((layer,), (one,))), "")

    def overlap(layer: str, other: str) -> bool:
        pairs = ((layer, other), (other, layer))
        return any(globs.matches((one,), path) for one, glob in pairs for path in reach.samples(glob))

    dropped = [layer for layer in old if layer not in new]
    return list(filter(None, map(forebear, new))) == list(old) and not any(
        overlap(layer, other) for layer in new if layer not in old for other in old if other != forebear(layer)
    )


def _pattern_includes(wide: Check, narrow: Check) -> bool:
    """The wider pattern must fire on the other's own text, whatever fills its holes."""
    if not (wide.match and narrow.match):
        return False
    named = re.sub(r"(?<!\$)\$([A-Z_][A-Z0-9_]*)", r"any\1", narrow.match)
    texts = {re.sub(r"\$\$\$\w*", filling, named) for filling in ("", "any1", "any1, any2, any3")}
    check = Check("pattern", wide.match, narrow.language)
    books = [Rulebook.of_check(one) for one in (Check("pattern", narrow.match, narrow.language), check)]
    with suppress(InvalidError):
        paths = [path for path in kind_of("pattern").examples(check, narrow.files) if language_of(path)]
        sources = [Source(path, text + end) for path in paths for text in texts for end in ("", ";")]
        fired = [source for source in sources if books[0].judged(source)]
        return bool(fired) and all(books[1].judged(source) for source in fired)
    return False


def regex_includes(wide: str, narrow: str) -> bool:
    """Whether `wide` is found wherever `narrow` is: each of the latter's choices must hold one of the former's."""
    if wide == narrow:
        return True
    (flags, wide), (own_flags, narrow) = map(_flags_apart, (wide, narrow))
    if flags != own_flags and (flags != own_flags | {"i"} or re.search(r"\[\^|\\P", wide)):
        return False
    if any(re.search(r"\(\?(?!:)|\\Q", one) for one in (wide, narrow)):
        return wide == narrow
    wides, narrows = (_choices(_TOKEN.findall(one)[::-1]) for one in (wide, narrow))
    return bool(wides and narrows) and all(
        any(choice[at : at + len(part)] == part for part in wides for at in range(len(choice) - len(part) + 1))
        for choice in narrows
    )


def _flags_apart(expression: str) -> tuple[set[str], str]:
    found = re.match(r"\(\?([imsU]+)\)", expression)
    return (set(found[1]), expression[found.end() :]) if found else (set(), expression)


def _choices(tokens: list[str], depth: int = 0) -> list[Choice]:
    """An expression with its groups multiplied out, from its tokens in reverse. Empty if that would be too much."""
    done: list[Choice] = []
    current: list[Choice] = [()]
    while tokens and (token := tokens.pop()) != ")":
        if token == "|":
            done, current = done + current, [()]
            continue
        if depth > 20 or not (options := _choices(tokens, depth + 1) if token[0] == "(" else [(token,)]):
            return []
        if tokens and (tokens[-1][0] in "*+?" or (len(tokens[-1]) > 1 and tokens[-1][0] == "{")):
            repeat = tokens.pop()
            options = [*options, ()] if repeat == "?" else [(repr(options) + repeat,)]
        if len(done) + len(current) * len(options) > _MOST_CHOICES:
            return []
        current = [start + option for start in current for option in options]
    return done + current
