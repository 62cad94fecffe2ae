"""Comparing the files that globs cover, those that don't exist yet included."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from sidecar.checks import globs
from sidecar.checks.languages import language_named
from sidecar.checks.rule import IMPORT_KINDS, Rule

ANY = "\x01" * 9
"""Stands for any name, since only a wildcard matches it."""


def samples(glob: str, name: str = ANY) -> list[str]:
    """Paths that stand for all that a glob matches. `name` is for a file whose name it leaves open."""
    found = []
    for one in globs.expanded(glob.partition("::")[0].strip().removeprefix("!")):
        parts = [part for part in one.split("/") if part not in ("", ".")]
        if not parts:
            continue
        if "/" not in one.rstrip("/") and "*" in one:
            parts.insert(0, "**")
        if one.endswith("/") or not re.search(r"[.*]", parts[-1]):
            parts.append("**")
        if parts[-1] in ("*", "**"):
            parts[-1:] = ["**", name]
        for folders in ([], [ANY, ANY]):
            path = "/".join(piece for part in parts for piece in (folders if part == "**" else [part]))
            found.append(re.sub(r"\*+", ANY, path).replace("?", ANY[0]))
    return list(dict.fromkeys(found))


def includes(wide: tuple[str, ...], narrow: tuple[str, ...]) -> bool:
    paths = (path for glob in (*wide, *narrow) for path in samples(glob))
    return all(globs.matches(wide, path) for path in paths if globs.matches(narrow, path))


def probes(old: Rule, others: Sequence[Rule]) -> Iterator[tuple[str, str]]:
    """The paths at which some rules could cover less than `old`, each with the glob that it comes from."""
    language = language_named(old.check.language)
    name = ANY + language.sample.removeprefix("example") if language else ANY
    covered = [(path, glob) for glob in old.globs or ("**",) for path in samples(glob, name)]
    taken_back = [(path, glob) for glob in old.exclude if glob.startswith("!") for path in samples(glob, name)]
    yield from covered + taken_back
    left_out = {glob for new in others for glob in (*new.exclude, *(one for one in new.globs if one.startswith("!")))}
    for glob in sorted(left_out - {*old.exclude}):
        for spared in samples(globs.without_captures((glob,))[0], name):
            yield spared, glob
            for path, _ in covered:
                folder, file = posixpath.split(path)
                ends = (
                    spared,
                    f"{spared}/{file}",
                    posixpath.join(posixpath.dirname(spared), file),
                    posixpath.splitext(spared)[0] + posixpath.splitext(file)[1],
                )
                yield from ((posixpath.join(top, end), glob) for top in ("", folder) for end in ends)


def covers_as_much(new: Rule, old: Rule, path: str) -> bool:
    """Whether a rule covers all of a file that another does, down to its symbols."""
    if not new.covers(path):
        return False
    within, had = (set(globs.symbols_for(one.files, path)) for one in (new, old))
    spared, were = (set(globs.symbols_for(one.exclude, path)) for one in (new, old))
    return (not within or new.check.kind in IMPORT_KINDS or bool(had and had <= within)) and spared <= were
