"""The `import` kind: which files it is for, and what it refuses."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from sidecar.checks import import_checks, packages
from sidecar.checks.hits import Hit
from sidecar.checks.kinds import ALWAYS, Clues, Kind
from sidecar.checks.languages import LANGUAGES, Language, language_named, language_of
from sidecar.checks.manifests import manifest_of
from sidecar.checks.reading import Tree
from sidecar.checks.source import Source
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check

_MANIFESTS = "pyproject.toml requirements.txt package.json go.mod Cargo.toml pom.xml build.gradle composer.json"
_GLOBALS = r"console\.(?:log|warn|error|debug|info)$|process\.(?:env|exit)\b|(?:JSON|Math|Date|System)\.[a-z]"


class _Import(Kind):
    def fields(self, check: Check) -> str:
        return "match unless fix example allowed ignore_types"

    def validated(self, check: Check, files: tuple[str, ...]) -> Check:
        match = re.sub(r"(?<=\w)/\.\.\.$", "/*", check.match.strip())  # Go's way to include subpackages
        if problem := _foreign(match) or _wrong_joint(match, check.language, files):
            raise InvalidError(f"`{match[:200]}` {problem}")
        if not re.fullmatch(r"[\w@#~$./:\\+-]+\*{0,2}", match) or not re.search(r"\w", match):
            raise InvalidError(
                f"`{match[:200]}` is not a module or package. Give one name, such as requests, with no version."
            )
        return replace(check, match=match)

    def examples(self, check: Check, files: tuple[str, ...]) -> list[str]:
        return [*(one.sample for one in LANGUAGES if one.ecosystem), *_MANIFESTS.split()]

    def suits(self, check: Check, language: Language | None, ecosystem: str) -> bool:
        if ecosystem and _bans_listing(check):
            named = language_named(check.language)
            return not check.language or bool(named and named.ecosystem == ecosystem)
        return bool(language and language.ecosystem) and super().suits(check, language, ecosystem)

    def clues(self, check: Check, language: Language | None, ecosystem: str) -> Clues:
        return import_checks.clues(language.ecosystem, check.match) if language and not ecosystem else ALWAYS

    def hits(self, source: Source, checks: Sequence[Check], tree: Tree) -> Iterator[Hit]:
        if manifest_of(source.path):
            yield from import_checks.in_manifest(source, list(filter(_bans_listing, checks)))
        if source.language:  # setup.py is both
            yield from import_checks.in_code(source, tree, source.language.ecosystem, checks)


def _bans_listing(check: Check) -> bool:
    """Code that `except` lets import a package needs it in a manifest. A check may still name a manifest outright."""
    return all(map(manifest_of, check.exclude)) or any(map(manifest_of, check.files))


def _foreign(match: str) -> str:
    """What is wrong with a name that is spelt for another tool, or that no import can hold."""
    if re.fullmatch(r"\.\.[\w.*]+\.\.|\w[\w.*]*\.\.[\w.*]*", match):
        name = match.strip(".")
        folder = name.replace("..", "/**/").replace(".", "/")
        whole = name if ".." not in name and match[0] != "." else "com.shop." + name.rpartition(".")[2]
        return (
            f"is ArchUnit's spelling. Name the package in full, as in `{whole}`, which includes those within it. "
            f"For every folder of that name, use the depends kind with `**/{folder}/`."
        )
    if match in ("$gostd", "$all", "$test"):
        return "is one of depguard's variables. Name each package, and choose the files with `files` and `except`."
    if re.search(r"^\^|\||\\\.|\.\+|\(", match):
        name = re.split(r"[^\w@./:-]", re.sub(r"\\(?=[./])|^[(^]+(?:\?:)?", "", match))[0].rstrip("./")
        return f"is not a name. Write `{name or 'requests'}`, which includes its submodules, with one check for each."
    if re.search(r"\*.*[^*]", match):
        folder = match if "/" in match else match.replace(".", "/")
        return f"has a `*` before its end. For the project's own files, use the depends kind with `{folder}`."
    if re.match(_GLOBALS, match):
        return f"needs no import, so an import check would miss it. Use the pattern kind with `{match}`."
    return ""


def _wrong_joint(match: str, language: str, files: tuple[str, ...]) -> str:
    """A path, where all the files are in a language whose imports have none."""
    named = [language_named(language)] if language else [language_of(glob.partition("::")[0]) for glob in files]
    ecosystems = {one.ecosystem if one else "" for one in named}
    if "/" not in match or len(ecosystems) != 1 or not ecosystems <= {"python", "jvm", "dotnet", "rust"}:
        return ""
    name = match.removeprefix("src/").strip("/*").replace("/", packages.separator(ecosystems.pop()))
    return f"is a path. Write the module's name, such as `{name}`, or use the depends kind."


KIND = _Import()
