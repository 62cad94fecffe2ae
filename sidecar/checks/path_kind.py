"""The `path` kind: how files must be named, and where they may be."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from sidecar.checks.hits import Hit
from sidecar.checks.kinds import Kind
from sidecar.checks.reading import Tree
from sidecar.checks.regexes import compiled, matches_anything
from sidecar.checks.rule import Rule
from sidecar.checks.source import Source
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check
from sidecar.model.wording import storable


class _Path(Kind):
    def fields(self, check: Check) -> str:
        return "match example allowed"

    def validated(self, check: Check, files: tuple[str, ...]) -> Check:
        if check.match.startswith("*") or "**" in check.match:
            raise InvalidError(r"A path check's `match` is RE2, not a glob. Write `\.test\.ts$` for `*.test.ts`.")
        if check.match.startswith(("^/", "^./", r"^\./")):
            raise InvalidError("Paths are given from the repository's root, with no leading slash, as in `^src/`.")
        if check.bans_files and not files:
            raise InvalidError("No path matches `^$`, so it would ban every file. Name the banned ones in `files`.")
        expression = compiled(check.match)
        if matches_anything(check.match):
            raise InvalidError(f"Every path matches `{check.match[:200]}`, so the check could never fire.")
        if check.example and expression.search(check.example.strip()):
            raise InvalidError("The check doesn't fire on its `example` path. Give a path that is right as `allowed`.")
        if not all(expression.search(path.strip()) for path in check.allowed.splitlines() if path.strip()):
            raise InvalidError(f"The path check `{check.match[:200]}` fires on its `allowed` path.")
        return check

    def examples(self, check: Check, files: tuple[str, ...]) -> list[str]:
        return []

    def found(self, source: Source, rules: Sequence[Rule], tree: Tree) -> Iterator[tuple[Rule, Hit]]:
        for rule in rules:
            path = storable(rule.seen(source.path))
            with suppress(InvalidError):  # reported once, against its decision
                if not compiled(rule.check.match).search(path):
                    yield rule, Hit(rule.check, *source.line_at(0), path.rpartition("/")[2])

    def complaint(self, check: Check) -> str:
        if check.bans_files:
            return "This file is not allowed here."
        return f"This file's path must match `{check.match[:120]}`."


KIND = _Path()
