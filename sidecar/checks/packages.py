"""How each ecosystem names things: whether an import, or a line of a manifest, is the package that a check means."""

import re
from functools import lru_cache
from typing import TypeAlias

from sidecar.checks.package_names import GO_STANDARD, IMPORTED_AS, PYTHON_NAMESPACES

Name: TypeAlias = tuple[str, ...]
"""The parts of a module's name, in lower case."""

_SEPARATORS = {"python": ".", "jvm": ".", "dotnet": ".", "rust": "::", "php": "\\"}
_SUFFIXES = {"npm": r"\.[cm]?js$", "ruby": r"\.rb$", "c": r"\.h(?:pp|xx|h)?$"}


def separator(ecosystem: str) -> str:
    return _SEPARATORS.get(ecosystem, "/")


@lru_cache(maxsize=16384)
def parts(ecosystem: str, module: str) -> Name:
    text = module.lower()
    if ecosystem == "npm":  # Node's and Deno's prefixes, and Deno's versions
        text = re.sub(r"^(?:node|npm|jsr):|(?<=\w)@[^/]*", "", text)
    elif ecosystem in ("python", "rust"):
        text = text.replace("-", "_")
    elif ecosystem == "php":
        text = text.lstrip("\\")
    return tuple(text.split(separator(ecosystem)))


def _bare(match: str) -> str:
    """Without the mark that includes submodules, or that leaves them out."""
    return match.strip().lower().rstrip("*$").rstrip("/.:\\") or match


def stem(match: str) -> str:
    """What names start with, for a wildcard within a name, as in `node:*` or `eslint-plugin-*`. Otherwise nothing."""
    start = match.rstrip("*").lower()
    return "" if not match.endswith("*") or start.endswith(("/", ".", "\\", "::")) else start


@lru_cache(maxsize=4096)
def modules(ecosystem: str, match: str) -> tuple[Name, ...]:
    """The names by which code imports what a check names."""
    match = _bare(match)
    spellings = [match]
    if known := IMPORTED_AS.get(ecosystem, {}).get(_package(ecosystem, match)):
        spellings = [*known.split(), match]
    elif ecosystem == "python" and match.partition("-")[0] in PYTHON_NAMESPACES:
        spellings.append(match.replace("-", "."))
    elif ecosystem == "jvm" and ":" in match:
        spellings = [_java_package(*match.split(":")[:2])]
    elif ecosystem == "jvm":
        # An artifact alone, such as guava, or a group that ends in its artifact's name.
        artifact = match.rpartition(".")[2]
        keys = (key for key in IMPORTED_AS["jvm"] if key == f"{match}:{artifact}" or key.endswith(f":{match}"))
        spellings += [name for key in keys for name in IMPORTED_AS["jvm"][key].split()]
    elif ecosystem == "php" and re.fullmatch(r"[\w-]+/[\w-]+", match):
        spellings += _php_namespaces(*match.split("/"))
    elif ecosystem == "ruby":
        spellings += [match.replace("-", other) for other in ("/", "_", "")]
    return tuple(dict.fromkeys(parts(ecosystem, spelling) for spelling in spellings))


def guessed_python_module(match: str) -> str:
    """The module that is assumed for a name that can only be a package's. Empty if there is nothing to guess."""
    is_package = re.fullmatch(r"\w+(?:-\w+)+", match) and len(names := modules("python", match)) == 1
    return ".".join(names[0]) if is_package else ""


def _java_package(group: str, artifact: str) -> str:
    """By convention, `org.mockito:mockito-core` holds `org.mockito`, and `io.ktor:ktor-client` `io.ktor.client`."""
    own = [word for word in artifact.split("-") if word not in (*group.split("."), "core", "api", "all", "java")]
    return ".".join([group.replace("-", "_"), *own])


def _php_namespaces(vendor: str, name: str) -> list[str]:
    """By convention, `psr/http-message` holds `Psr\\Http\\Message`, and `symfony/yaml` `Symfony\\Component\\Yaml`."""
    vendor = "symfony\\component" if vendor == "symfony" else vendor.replace("-", "")
    return ["\\".join([vendor, name.replace("-", joint)]) for joint in ("", "\\")]


def _package(ecosystem: str, name: str) -> str:
    """The spelling by which the ecosystem's registry compares packages."""
    if ecosystem == "jvm":
        return ":".join(name.lower().split(":")[:2])
    if ecosystem in ("python", "rust"):
        return re.sub(r"[-_.]+", "-", name.lower())
    return name.lower()


def _within(name: Name, outer: Name) -> bool:
    return name[: len(outer)] == outer


def _go_nicknames(path: str) -> list[str]:
    """People call `github.com/gorilla/mux` gorilla/mux or mux, and `go.uber.org/zap` zap."""
    host, _, rest = path.partition("/")
    if "." not in host:
        return []
    names = [rest, rest.partition("/")[2]] if host in ("github.com", "gitlab.com", "bitbucket.org") else [rest]
    return [name for name in names if not re.fullmatch(GO_STANDARD, name.partition("/")[0])]


def _is_exact(ecosystem: str, match: str) -> bool:
    """In Go's standard library, a package below another is no part of it, and often replaces it: `log/slog`."""
    if ecosystem == "go" and not match.endswith(("*", "/")) and re.fullmatch(GO_STANDARD, match.partition("/")[0]):
        return True
    return match.endswith("$")


def _ends_in_item(ecosystem: str, module: str) -> bool:
    """Where an import names a class, and not a package."""
    return ecosystem in ("jvm", "rust", "php") and module.rpartition(separator(ecosystem))[2][:1].isupper()


@lru_cache(maxsize=65536)
def is_imported(ecosystem: str, match: str, module: str, *, is_member: bool = False) -> bool:
    """Whether importing `module` imports what a check names, or a part of it."""
    if start := stem(match):
        return _package(ecosystem, module).startswith(_package(ecosystem, start))
    written = [module, re.sub(_SUFFIXES[ecosystem], "", module)] if ecosystem in _SUFFIXES else [module]
    written += _go_nicknames(module) if ecosystem == "go" else []
    if _is_exact(ecosystem, match):
        written += [module.rpartition(separator(ecosystem))[0]] if is_member or _ends_in_item(ecosystem, module) else []
        return any(parts(ecosystem, one) in modules(ecosystem, match) for one in written)
    return any(_within(parts(ecosystem, one), name) for one in written for name in modules(ecosystem, match))


def is_listed(ecosystem: str, match: str, package: str) -> bool:
    """Whether depending on `package` breaks a check. A ban on one module of a package leaves the package allowed."""
    if stem(match) or (ecosystem == "go" and match.endswith("$")):
        return is_imported(ecosystem, match, package)
    if match.endswith("$"):  # its submodules are allowed
        return False
    if _package(ecosystem, package) == _package(ecosystem, _bare(match)):
        return True
    if ecosystem == "go":
        return is_imported(ecosystem, match, package)
    if ecosystem == "jvm":
        group, _, artifact = package.lower().partition(":")
        if ":" in match:
            return False
        if _bare(match) == artifact or _within(parts(ecosystem, group), parts(ecosystem, _bare(match))):
            return True
    # A package that shares its import name with another (psycopg2-binary) provides the same module.
    return any(_within(own, name) for own in modules(ecosystem, package) for name in modules(ecosystem, match))
