"""The `import` kind: which files it is for, and what it refuses."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from sidecar.checks import import_checks
from sidecar.checks.hits import Hit
from sidecar.checks.kinds import ALWAYS, Clues, Kind
from sidecar.checks.languages import LANGUAGES, Language, language_named
from sidecar.checks.manifests import manifest_of
from sidecar.checks.reading import Tree
from sidecar.checks.source import Source
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check

_MANIFESTS = "pyproject.toml requirements.txt package.json go.mod Cargo.toml pom.xml build.gradle composer.json"


class _Import(Kind):
    def fields(self, check: Check) -> str:
        return "match unless fix example allowed ignore_types"

    def validated(self, check: Check, files: tuple[str, ...]) -> Check:
        match = check.match.strip()
        if not re.fullmatch(r"[\w@#~$./:\\+-]+\*{0,2}", match) or not re.search(r"\w", match):
            raise InvalidError(
                f"`{match[:200]}` is not a module or package. Give one name, such as requests, with no version."
            )
        return replace(check, match=match)

    def examples(self, check: Check, files: tuple[str, ...]) -> list[str]:
        return [*(one.sample for one in LANGUAGES if one.ecosystem), *_MANIFESTS.split()]

    def suits(self, check: Check, language: Language | None, ecosystem: str) -> bool:
        if ecosystem:
            named = language_named(check.language)
            return not check.language or bool(named and named.ecosystem == ecosystem)
        return bool(language and language.ecosystem) and super().suits(check, language, ecosystem)

    def clues(self, check: Check, language: Language | None, ecosystem: str) -> Clues:
        return import_checks.clues(language.ecosystem, check.match) if language and not ecosystem else ALWAYS

    def hits(self, source: Source, checks: Sequence[Check], tree: Tree) -> Iterator[Hit]:
        yield from import_checks.in_manifest(source, checks) if manifest_of(source.path) else ()
        if source.language:  # setup.py is both
            yield from import_checks.in_code(source, source.language.ecosystem, checks)


KIND = _Import()
