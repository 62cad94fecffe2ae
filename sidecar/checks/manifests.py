"""The packages that a manifest lists, and where. Lock files are left alone: what they hold is not anyone's choice.

The readers follow each format's layout. A finding needs a line and a column, which tomllib, tomlkit and json don't
give, and they refuse the half-typed file that an editor sends.
"""

import re
from collections.abc import Callable, Iterator
from typing import TypeAlias

from sidecar.checks.source import Selector, Source, blanked, span

Listed: TypeAlias = tuple[str, int, int]
"""A package, and the offsets of its name."""

_REQUIREMENT = r"[A-Za-z0-9][\w.-]*+(?=[ \t]*+(?:$|[\[(<>=!~;@#\\]|--))"
_TOML_TOKEN = (
    r'(?s)#[^\n]*|"""(?:\\.|[^\\])*?(?:"""|\Z)|"(?>\\.|[^"\\\n])*+"?'
    r"|'''.*?(?:'''|\Z)|'[^'\n]*+'?|[\w-]+|[][{}=,\n]"
)
_PYTHON_LISTS = (
    r"project/(?:dependencies|optional-dependencies/[^/]+)|build-system/requires|dependency-groups/[^/]+"
    r"|tool/(?:uv/dev-dependencies|pdm/dev-dependencies/[^/]+|hatch/envs/[^/]+/(?:extra-)?dependencies)"
)
_PYTHON_TABLES = r"(?:tool/poetry/(?:group/[^/]+/)?(?:dev-)?dependencies|(?:dev-)?packages)"
_SETUP_LISTS = "install_requires|setup_requires|tests_require|extras_require"
_LISTED_STRING: Selector = {
    "kind": "string_content",
    "inside": {"kind": "string", "inside": {"any": [{"kind": "list"}, {"kind": "tuple"}]}},
}
_CARGO_TABLES = r"(?:workspace/|target/[^/]+/)?(?:dev[-_]|build[-_])?dependencies"
_DEEPEST_KEY = 8


def _named(found: re.Match[str], group: int = 0) -> Listed:
    return found[group], *found.span(group)


def _without(comment: str, text: str) -> str:
    return blanked(text, (found.span() for found in re.finditer(comment, text)))


def _requirements(text: str) -> Iterator[Listed]:
    for found in re.finditer(rf"(?m)^[ \t]*+(?:({_REQUIREMENT})|[^#\s].*?\S[#&]egg=([\w.-]+))", text):
        yield _named(found, 1 if found[1] else 2)


def _requirement_in(text: str, start: int) -> Iterator[Listed]:
    """The package that a string such as `requests>=2` names. `start` is the string's offset."""
    if name := re.match(rf"\s*({_REQUIREMENT})", text):
        yield name[1], start + name.start(1), start + name.end(1)


def _setup_py(text: str) -> Iterator[Listed]:
    """The strings listed in `install_requires` and its like, or in a variable that is given for one."""
    source = Source("setup.py", text)
    given = source.find({"kind": "keyword_argument", "has": {"field": "name", "regex": f"^({_SETUP_LISTS})$"}})
    variables = {name.text() for argument in given for name in argument.find_all(kind="identifier")}
    assignments = source.nodes(["assignment", "augmented_assignment"])
    given += [one for one in assignments if (left := one.field("left")) and left.text().partition("[")[0] in variables]
    strings = (string for one in given for string in one.find_all(**_LISTED_STRING))
    for start, end in sorted(set(map(span, strings))):
        yield from _requirement_in(source.text[start:end], start)


def _setup_cfg(text: str) -> Iterator[Listed]:
    section = ""
    for entry in re.finditer(r"(?m)^(?:\[(.*)]|([\w.-]++)[ \t]*+[=:](.*+(?>\n(?:[ \t#].*+)?$)*+))", text):
        section = entry[1] or section
        if entry[2] and (section == "options.extras_require" or re.fullmatch(_SETUP_LISTS, entry[2])):
            for package, start, end in _requirements(entry[3]):
                yield package, entry.start(3) + start, entry.start(3) + end


def _toml(text: str) -> Iterator[tuple[str, bool, Listed]]:
    """Each key, and each string value: the keys above it (joined by `/`), whether it is a key, and its text."""
    path: list[str] = []
    opened: list[tuple[str, int]] = []
    table, in_key, in_header = 0, True, False
    for token in re.finditer(_TOML_TOKEN, text):
        word = token[0]
        if word == "[" and in_key and not opened:
            path, in_header = [], True
        elif word == "\n" and not opened:
            table = len(path) if in_header else table
            path, in_key, in_header = path[:table], True, False
        elif word in ("[", "{"):
            opened.append((word, len(path)))
            in_key = word == "{"
        elif word in ("]", "}", ",") and opened:
            bracket, depth = opened[-1] if word == "," else opened.pop()
            path, in_key = path[:depth], word == "," and bracket == "{"
        elif word == "=":
            in_key = False
        elif word[0] not in "#\n]}," and len(path) < _DEEPEST_KEY:
            start = token.start() + len(word) - len(word.lstrip("\"'"))
            word = word.strip("\"'")
            yield "/".join(path), in_key, (word, start, start + len(word))
            path += [word] if in_key else []


def _pyproject(text: str) -> Iterator[Listed]:
    for path, is_key, (word, start, end) in _toml(text):
        if is_key and word != "python" and re.fullmatch(_PYTHON_TABLES, path):
            yield word, start, end
        elif not is_key and re.fullmatch(_PYTHON_LISTS, path):
            yield from _requirement_in(word, start)


def _cargo(text: str) -> Iterator[Listed]:
    for path, is_key, listed in _toml(text):
        if re.fullmatch(_CARGO_TABLES if is_key else f"{_CARGO_TABLES}/[^/]+/package", path):
            yield listed


def _json(text: str) -> Iterator[Listed]:
    depth, section, key = 0, "", None
    for token in re.finditer(r'"((?>\\.|[^"\\\n])*+)"?(\s*:)?|[][{}]', text):
        if token[1] is None:
            depth += 1 if token[0] in "[{" else -1
        elif depth == 1:
            section = token[1]
        elif depth == 2 and re.fullmatch("(?:d|(?:dev|peer|optional)D)ependencies|require(?:-dev)?", section):
            if token[2]:
                yield (key := _named(token, 1))
            elif key and (alias := re.match("npm:(@?[^@]+)", token[1])):
                yield alias[1], key[1], key[2]


def _go_mod(text: str) -> Iterator[Listed]:
    block = ""
    for line in re.finditer(r'(?m)^[ \t]*+(?:(\w+)[ \t]*\(|(\))|(?:(\w+)[ \t]+)?"?([^\s"]++)"?[ \t]+v\d(.*))', text):
        if line[1] or line[2]:
            block = line[1] or ""
        elif (line[3] or block) == "require" and not re.search(r"//\s*indirect", line[5]):
            yield _named(line, 4)


def _pom(text: str) -> Iterator[Listed]:
    text = _without(r"(?s)<!--.*?(?:-->|\Z)|<exclusions>.*?(?:</exclusions>|\Z)", text)
    for entry in re.finditer(r"(?s)<dependency>.*?(?:</dependency>|\Z)", text):
        group, artifact = (
            re.compile(rf"<{tag}>\s*+([^<\s]+)").search(text, *entry.span()) for tag in ("groupId", "artifactId")
        )
        if group and artifact:
            yield f"{group[1]}:{artifact[1]}", *artifact.span(1)


_COORDINATES = (
    r"""["']([\w.-]++):([\w.-]++)[:@"']"""
    r"""|\bgroup\s*[:=]\s*["']([\w.-]++)["']\s*,\s*name\s*[:=]\s*["']([\w.-]++)["']"""
)


def _gradle(text: str) -> Iterator[Listed]:
    text = _without(r"""(?<![^\s;)])(?:/\*(?s:.*?)(?:\*/|\Z)|//.*|#.*)|\b(?:exclude|substitute|because)\b.*""", text)
    for found in re.finditer(_COORDINATES, text):
        group = 1 if found[1] else 3
        yield f"{found[group]}:{found[group + 1]}", found.start(group), found.end(group + 1)


def _msbuild(text: str) -> Iterator[Listed]:
    text = _without(r"(?s)<!--.*?(?:-->|\Z)", text)
    for found in re.finditer(r"""<Package(?:Reference|Version)\s[^<>]*?\bInclude\s*=\s*["']([^"'<>]+)""", text):
        yield _named(found, 1)


_MANIFESTS: dict[str, tuple[str, Callable[[str], Iterator[Listed]]]] = {
    r"pyproject\.toml|pipfile": ("python", _pyproject),
    r"(?:[\w.-]*[-_.])?requirements(?:[-_.][\w.-]*|/[\w.-]+)?\.(?:txt|in)": ("python", _requirements),
    r"setup\.py": ("python", _setup_py),
    r"setup\.cfg": ("python", _setup_cfg),
    r"package\.json": ("npm", _json),
    r"composer\.json": ("php", _json),
    r"go\.mod": ("go", _go_mod),
    r"cargo\.toml": ("rust", _cargo),
    r"pom\.xml": ("jvm", _pom),
    r"[^/]+\.(?:gradle|gradle\.kts|versions\.toml)": ("jvm", _gradle),
    r"[^/]+\.(?:csproj|fsproj|vbproj|props)": ("dotnet", _msbuild),
}
_ENDINGS = (
    *(".toml", "pipfile", ".txt", ".in", "setup.py", "setup.cfg", ".json"),
    *(".mod", ".xml", ".gradle", ".kts", "proj", ".props"),
)
"""Rules out most files before any expression is compiled."""


def manifest_of(path: str) -> tuple[str, Callable[[str], Iterator[Listed]]] | None:
    """If a file is a manifest, its ecosystem and its reader."""
    if not (path := path.lower()).endswith(_ENDINGS):
        return None
    return next((found for name, found in _MANIFESTS.items() if re.search(f"(?:^|/)(?:{name})$", path)), None)
