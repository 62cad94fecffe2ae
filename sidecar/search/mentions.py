"""Whether a decision's text names a file, or a symbol or library that the file uses."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from itertools import filterfalse, islice

from sidecar.checks import manifests, packages
from sidecar.checks.package_names import IMPORTED_AS
from sidecar.model.records import Node, Value
from sidecar.search import words
from sidecar.search.outline import Outline
from sidecar.search.overlap import Vocabulary

_MOST_STATEMENT = 4_000
_MOST_PLACES = 200
_COMMON = 0.12
"""A name in a larger share of files than this is used for more than what a decision says of it."""
_NAME = re.compile(r"[@$]?\w+(?:(?:[-./]|::)\w+)*/?", re.ASCII)
_QUOTED = re.compile(r"`[^`\n]{1,200}`")
_CODE_SPELLING = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|\w\w(?:\.|::)[A-Za-z_]\w")
_SUBJECT = re.compile(r" (?:is|are|must|should|may|can|has|never|always|only|stays|owns)\b")
_CHOOSING = re.compile(r"(?i)\b(?:use|uses|using|prefer|adopt|import|avoid|ban|instead of) (?:the )?$")
_AS_LIBRARY = re.compile(r"(?i) (?:library|package|module|crate|gem)\b")
_IN_EVERY_FOLDER = ("index", "__init__", "mod", "main", "lib", "types", "utils", "page", "route", "layout", "readme")
_EVERYDAY = frozenset(
    """
    api app array assert async auth base build bytes cache calendar cli client cmd code collections com common
    components config console constants context copy core coverage crate crypto csv data database date db debug
    decimal domain email encoding enum env error errors events file files flag format functions google hash helpers
    history hooks html http https image internal io java javax json lib list locale log logging main math mock model
    models module net next node numbers open operator org os package path pkg platform process queue random request
    requests resource retry router runtime schedule schema secrets security select self server service services
    settings shared signal socket sort sql src ssl statistics std store stream string strings super sync sys system
    test testing tests text time token tools trace types typing ui url user users util utils uuid validator warnings
    web xml yaml
    """.split()  # noqa: SIM905
)
"""Names of modules that a sentence is as likely to hold as ordinary words."""


class Mention(Value, frozen=True):
    reason: str
    lines: tuple[int, ...] = ()
    """Where the file has what is named, the best place first. Empty for the file itself."""
    term: str = ""
    """The name in the index. Empty for the file itself."""
    in_passing: bool = False
    """Named somewhere in a long text, or a name that many files have."""
    is_library: bool = False


class _Word(Value, frozen=True):
    text: str
    before: str
    after: str
    quoted: bool
    """In backticks. A plain word counts only if it has them to itself."""

    @property
    def is_code(self) -> bool:
        is_called = self.after.startswith("(") and not self.after.startswith("(s)")  # "our application(s)"
        return self.quoted or is_called or bool(_CODE_SPELLING.search(self.text))

    @property
    def is_proper_noun(self) -> bool:
        """A capital at the start of a sentence proves nothing: `Store` is a verb there, unless it is the subject."""
        starts_sentence = self.before.rstrip(" -*")[-1:] in ".:;!?\n"
        return self.text.istitle() and (not starts_sentence or bool(_SUBJECT.match(self.after)))


class Mentions:
    def __init__(
        self,
        outline: Outline,
        vocabulary: Vocabulary,
        is_own_module: Callable[[str], bool],
        is_own_name: Callable[[str], bool],
    ) -> None:
        self._is_own_module, self._is_own_name = is_own_module, is_own_name
        self._outline = outline
        self._source = outline.source
        self._vocabulary = vocabulary
        self._defined = {symbol.name.rpartition(".")[2]: symbol for symbol in reversed(outline.symbols)}
        self._compounds = {terms[-1]: name for name in self._defined if len(terms := words.terms_of(name)) > 2}

    @cached_property
    def _libraries(self) -> tuple[str, dict[str, list[int]]]:
        """The ecosystem, and the lines that import or list each module that isn't the file's own."""
        found: dict[str, list[int]] = {}
        if manifest := manifests.manifest_of(self._source.path):
            for name, start, _ in manifest[1](self._source.text):
                found.setdefault(name, []).append(self._source.position(start)[0])
            return manifest[0], found
        own = ("", "@", "~", "crate", "super", "self", *self._source.path.split("/")[:-1])
        for one in self._outline.imports:
            if re.split(r"[./:]", one.module)[0] not in own and not self._is_own_module(one.module):
                found.setdefault(one.module, []).append(one.line)
        return self._source.ecosystem, found

    @cached_property
    def _by_library_name(self) -> dict[str, list[int]]:
        ecosystem, modules = self._libraries
        path = "/" + self._source.path.lower()
        found: dict[str, list[int]] = {}
        for module, lines in modules.items():
            parts = packages.parts(ecosystem, module)
            if ecosystem in ("go", "jvm", "dotnet", "php"):  # named by owner first, as in github.com/spf13/cobra
                names = {*parts[: -1 if ecosystem != "go" and len(parts) > 1 else None], module.lower()}
                # org.apache.james.core, in a file under org/apache/james/, starts with the project's own name.
                names -= {part for n, part in enumerate(parts, 1) if f"/{'/'.join(parts[:n])}/" in path}
            else:
                names = {parts[0].removeprefix("@"), "/".join(parts[:2]), ".".join(parts[:2])}
            for name in filterfalse(self._is_own_name, names):
                found.setdefault(name, []).extend(lines)
        for package, names_in_code in IMPORTED_AS.get(ecosystem, {}).items():
            for name in found.keys() & names_in_code.split():
                found[package] = found[name]
        return found

    def library_terms(self) -> list[str]:
        """The file may not hold these itself: `PIL` is imported, and Pillow is decided on."""
        return [term for name in self._by_library_name for term in words.terms(name)[-1:]]

    def of(self, node: Node, shared: Iterable[str], *, is_long: bool) -> list[Mention]:
        """`shared` is the terms that the decision and the file both have, the most telling first."""
        rule, reasons = [node.title], []
        if not (is_long and node.sections):
            rule += [*node.constraints, node.applies_when, *(option.option for option in node.rejected)]
            rule += [section.text for section in node.sections if section.role == "decision"]
            reasons += [node.rationale, node.context, node.symptom]
        return [
            *self._in_statement("\n".join(rule), is_rule=True),
            *self._in_statement("\n".join(reasons), is_rule=False),
            *self._in_body(node.body, shared),
        ]

    def _in_statement(self, text: str, *, is_rule: bool) -> Iterator[Mention]:
        for word in _words(text[:_MOST_STATEMENT], self._by_library_name):
            term = "".join(words.terms(word.text)[-1:])
            spread = self._vocabulary.spread(term)
            if self._is_this_file(word.text):
                yield Mention("names this file")
            elif is_rule and self._is_folder_above(word.text):
                yield Mention(f"names the folder {word.text}", term=term)
            elif lines := self._imported(word):
                yield Mention(
                    f"names the library {word.text}", lines, term, spread > _COMMON or not is_rule, is_library=True
                )
            elif lines := self._used(word):
                # Many classes have an `__init__` or a `render`, so a method counts only where its name is rare.
                is_defined = word.text in self._defined
                is_top_level = is_defined and self._defined[word.text].name == word.text
                counts = (is_top_level and (is_rule or word.is_code)) or ((is_rule or is_defined) and spread <= _COMMON)
                yield Mention(f"names {word.text}", lines, term, not counts)

    def _in_body(self, text: str, shared: Iterable[str]) -> Iterator[Mention]:
        """A document names much in passing, so only the file and what it defines are looked for."""
        names = list(filter(self._is_this_file, _NAME.findall(text))) if self._outline.name in text else []
        if names:
            yield Mention("names this file", in_passing=not any("/" in name for name in names))
        for term in shared:
            if (name := self._compounds.get(term)) and _whole(name).search(text):
                yield Mention(f"names {name}", (self._defined[name].line,), term, in_passing=True)

    def _is_this_file(self, name: str) -> bool:
        path = "/" + self._source.path
        if "/" in name:
            return path.endswith("/" + name) or path.rpartition(".")[0].endswith("/" + name)
        if name == self._outline.name:
            is_distinct = name.partition(".")[0].lower() not in _IN_EVERY_FOLDER or path.count("/") == 1
            return is_distinct and ("." in name or name != name.lower())
        return "." in name and path.endswith("/" + name.replace(".", "/") + ".py")

    def _is_folder_above(self, name: str) -> bool:
        return "/" in name and name != "src/" and f"/{name.rstrip('/')}/" in "/" + self._source.path

    def _imported(self, word: _Word) -> tuple[int, ...]:
        name = word.text.lower()
        lines = self._by_library_name.get(name) or self._by_library_name.get(name.replace("-", "_"))
        if not lines and "-" in name:  # google-cloud-storage is imported as google.cloud.storage
            dotted = name.replace("-", ".") + "."
            lines = [
                line for module, at in self._libraries[1].items() if f"{module}.".startswith(dotted) for line in at
            ]
        if not lines or name in words.STOP_WORDS:
            return ()
        if name in _EVERYDAY and not (word.quoted or _CHOOSING.search(word.before) or _AS_LIBRARY.match(word.after)):
            return ()
        return *sorted(lines), *self._lines_of(word.text, self._source.code)

    def _used(self, word: _Word) -> tuple[int, ...]:
        """Where a name is defined, then where it is used, then where it is imported."""
        name = word.text
        if len(name) < 3 or self._outline.is_prose:
            return ()
        symbol = self._defined.get(re.split(r"\.|::", name)[-1])
        defined = (symbol.line,) if symbol and symbol.answers_to(name) else ()
        is_in_code = bool(self._source.language and self._source.language.is_code)
        may_be_in_strings = "_" in name or (word.quoted and not name.isalpha())  # a table, a variable or a header
        if not may_be_in_strings and not (is_in_code and (word.is_code or (defined and word.is_proper_noun))):
            return ()
        if name not in self._source.text:  # spares blanking the comments and strings
            return defined
        lines = self._lines_of(name, self._source.code)
        if may_be_in_strings and not lines:
            lines = self._lines_of(name, self._source.text)
        return *defined, *sorted(lines, key=self._outline.import_lines.__contains__)

    def _lines_of(self, name: str, text: str) -> list[int]:
        return [self._source.position(use.start())[0] for use in islice(_whole(name).finditer(text), _MOST_PLACES)]


def _words(text: str, libraries: Collection[str]) -> Iterator[_Word]:
    """The words that could be names. Most are plain prose, and are passed over."""
    quoted = [found.span() for found in _QUOTED.finditer(text)]
    for found in _NAME.finditer(text):
        start, end = found.span()
        if (
            found[0].isalpha()
            and found[0].islower()
            and found[0] not in libraries
            and text[end : end + 1] not in ("`", "(")
        ):
            continue
        within = next((text[first:last] for first, last in quoted if first < start < last), "")
        is_quoted = within.strip("`()") == found[0] if found[0].isalpha() else bool(within)
        yield _Word(found[0], text[max(start - 20, 0) : start], text[end : end + 20], is_quoted)


def _whole(name: str) -> re.Pattern[str]:
    escaped = re.escape(name)  # a pattern that starts with its literal is searched for many times faster
    return re.compile(rf"{escaped}(?<!\w{escaped})(?!\w)", re.ASCII)
