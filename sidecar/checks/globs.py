"""Gitignore-style globs, with `{a,b}` too.

pathspec is not used: importing it would add a fifth to the pre-edit hook's time, it has no braces, and it reads the
route folder `[id]` as a set of letters. A test holds the two to the same answers otherwise.
"""

import re
from fnmatch import fnmatchcase
from functools import lru_cache

from sidecar.model.records import Value

_BRACES = re.compile(r"\{([^{},]*,[^{}]*)}")
_SPECIAL = re.compile(r"[*?[\\]")
CAPTURE = r"\$(\$\$)?([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)*)(?![a-z])"
"""In `$NAMETest.java`, the name ends before `Test`."""
_MOST_EXPANSIONS = 256


class _Glob(Value, frozen=True):
    segments: tuple[str, ...]
    prefix: str
    """Every path that matches starts with this."""
    negated: bool
    is_folder: bool
    """It is the prefix, with no wildcard, so every path that starts so matches."""


def matches(patterns: tuple[str, ...], path: str) -> bool:
    """Whether a path from the root is, or is under, one of the patterns. `::Symbol` is ignored; `!` takes back."""
    for glob in _compiled(patterns):
        if path.startswith(glob.prefix) and (glob.is_folder or _fits(glob.segments, path.split("/"))):
            return not glob.negated
    return False


def symbols_for(patterns: tuple[str, ...], path: str) -> tuple[str, ...]:
    """The symbols that the patterns name in a file. Empty if they name none, or the whole file as well."""
    named = tuple(pattern.partition("::")[2] for pattern in patterns if matches((pattern,), path))
    return named if all(named) else ()


@lru_cache(maxsize=4096)
def without_captures(patterns: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(re.sub(CAPTURE, lambda found: "**" if found[1] else "?*", pattern) for pattern in patterns)


def expanded(pattern: str) -> list[str]:
    """A pattern for each choice in braces."""
    done: list[str] = []
    waiting = [pattern]
    while waiting and len(done) + len(waiting) <= _MOST_EXPANSIONS:
        text = waiting.pop()
        if found := _BRACES.search(text):
            waiting += [text[: found.start()] + choice.strip() + text[found.end() :] for choice in found[1].split(",")]
        else:
            done.append(text)
    return done


@lru_cache(maxsize=16384)
def _compiled(patterns: tuple[str, ...]) -> tuple[_Glob, ...]:
    """Last first, because the last pattern that matches decides."""
    globs = []
    for pattern in reversed(patterns):
        text = pattern.partition("::")[0].strip()
        globs += [_glob(one, text.startswith("!")) for one in expanded(text.removeprefix("!")) if one.strip("/")]
    return tuple(globs)


def _glob(text: str, negated: bool) -> _Glob:
    anchored = "/" in text.rstrip("/")
    segments = [part for part in text.split("/") if part not in ("", ".")]
    if text.endswith("/") or segments[-1:] == ["**"]:
        segments.append("*")
    prefix = _SPECIAL.split("/".join(segments), maxsplit=1)[0] if anchored else ""
    return _Glob(
        tuple(segments if anchored else ["**", *segments]),
        prefix,
        negated,
        prefix.endswith("/") and "/".join(segments) == f"{prefix}*",
    )


def _fits(segments: tuple[str, ...], parts: list[str]) -> bool:
    reached = [0]
    for segment in segments:
        if segment == "**":
            reached = list(range(reached[0], len(parts) + 1))
        elif not (reached := [n + 1 for n in reached if n < len(parts) and _same(segment, parts[n])]):
            return False
    return True


def _same(segment: str, name: str) -> bool:
    """A name always matches itself, so the route folder `[id]` needs no escaping."""
    return segment in (name, "*") or (bool(wildcard := _wildcard(segment)) and fnmatchcase(name, wildcard))


@lru_cache(maxsize=16384)
def _wildcard(segment: str) -> str:
    """A segment in fnmatch's dialect, or nothing if it is a plain name."""
    if not _SPECIAL.search(segment):
        return ""
    return re.sub(
        r"\\(.)", lambda found: f"[{found[1]}]" if found[1] in "*?[" else found[1], segment.replace("[^", "[!")
    )
