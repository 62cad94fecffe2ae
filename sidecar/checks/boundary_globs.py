"""Refusing a `depends`, `layers` or `independent` check that can't fire, with the spelling that would."""

import re
from functools import lru_cache

from msgspec.structs import replace

from sidecar.checks import globs
from sidecar.checks.languages import language_of
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check

_ASSETS = r"\.(?:png|jpe?g|gif|webp|ico|woff2?|wasm|csv|sass|pyx|node)$"


def validated(check: Check, files: tuple[str, ...]) -> Check:
    check = replace(check, allow=tuple(map(_glob, check.allow)))
    if check.kind == "layers":
        return _layers(check)
    match = _glob(check.match)
    if match.startswith("!"):
        raise InvalidError(f"`{match}` takes files back and names none. Use `**` as `match`, with them in `allow`.")
    if _same(match) in map(_same, check.allow):
        raise InvalidError(f"`allow` holds all of `{match}`, so the check could never fire.")
    if check.kind == "independent":
        match = _folders(match)
    elif all(_holds(match, one) for one in files or ("**",) if not one.startswith("!")) and not is_allow_list(
        match, check.files
    ):
        raise InvalidError(
            f"Files in `{match}` may import each other, and the check covers no others. Put the importing files in "
            "the check's `files`, and either the forbidden ones in `match` or the only permitted ones in `allow`. "
            "To keep folders apart, use the independent kind."
        )
    return replace(check, match=match)


@lru_cache(maxsize=1024)
def is_allow_list(match: str, files: tuple[str, ...]) -> bool:
    """Whether a `depends` check says that one part of `match` may import only `allow` from the rest of it."""
    importers = [one for one in files if not one.startswith("!")]
    return bool(importers) and all(_holds(match, one) and _same(one) != _same(match) for one in importers)


def _same(glob: str) -> str:
    return glob.removeprefix("./").removesuffix("/**").strip("/")


def _holds(outer: str, inner: str) -> bool:
    return outer == "**" or f"{_same(inner)}/".startswith(f"{_same(outer)}/")


def _layers(check: Check) -> Check:
    if check.match:
        raise InvalidError("A layers check takes no `match`. List the layers' globs in `layers`, top first.")
    layers = tuple(map(_glob, check.layers))
    if len(layers) < 2:
        raise InvalidError('A layers check needs two or more globs in `layers`, top first: ["src/ui/", "src/db/"].')
    names = list(map(_same, layers))
    if repeated := next((layer for layer, name in zip(layers, names, strict=True) if names.count(name) > 1), None):
        raise InvalidError(f"`{repeated}` is in `layers` twice. A file belongs to one layer.")
    return replace(check, layers=layers)


def _folders(match: str) -> str:
    folders = re.sub(r"(?:/\*\*(?:/\*)?|/)$", "", match)
    if "/" in folders and not re.search(r"[*?[{]", folders):
        raise InvalidError(f"`{match}` is one folder. To keep the folders within it apart, write `{folders}/*`.")
    if "/" not in folders and len(globs.expanded(folders)) == 1 and "*" not in folders:
        raise InvalidError(f"`{match}` is one name. To keep the folders within it apart, write `**/{folders}/*`.")
    return folders if "/" in folders or "/" not in match.rstrip("/") else f"/{folders}"


def _glob(written: str) -> str:
    glob = written.strip()
    if not glob.strip("!./"):
        raise InvalidError(f"{written!r} names no files. Give a glob from the repository's root, such as `src/db/`.")
    if problem := _foreign(glob.removeprefix("!")):
        raise InvalidError(f"`{glob[:200]}` {problem}")
    return glob


def _foreign(glob: str) -> str:
    """What is wrong with a name that is spelt for another tool. Empty for a glob."""
    if re.search(r"\s[|:]\s", glob):
        joined = ",".join(_path(name) for name in re.split(r"\s+[|:]\s+", glob))
        return f"lists modules as import-linter does. Write `**/{{{joined}}}/`; the independent kind keeps them apart."
    if re.search(r"^\^|\$$|\||\\\.|\[\^/]|/\.[*+]|\.\+", glob):
        return f"is a regular expression. Write a glob, such as `{_unexpressed(glob)}`."
    if "\\" in glob and not re.search(r"\\[][*?]", glob):
        return "has backslashes. Write `{}`.".format(glob.replace("\\", "/"))
    if glob.endswith("/..."):
        return f"is Go's spelling. Write `{glob.removeprefix('./').removesuffix('...')}`, from the repository's root."
    if "::" in glob:
        if "/" in glob or language_of(glob.partition("::")[0]):
            return f"names a symbol, and imports lead to files. Write `{glob.partition('::')[0]}`."
        return f"is a Rust path. Name its files: `**/{glob.removeprefix('crate::').replace('::', '/').rstrip('/*')}/`."
    if re.match(r"(?:\.\.|[@~#]|\$lib)/|[@#][\w-]+(?:/|$)", glob):
        return "is how an import is spelt. Name the files that it leads to, from the repository's root: `src/db/`."
    if hosted := re.match(r"[\w-]+\.(?:com|org|io|dev|net)/(?:[^/]+/[^/]+/)?(.*)", glob):
        return f"is an import path. Name its folder, `{hosted[1].strip('/')}/`. For a library, use the import kind."
    is_file = language_of(glob) or re.search(_ASSETS, glob) or re.match(r"\*[\w.-]|\.\w", glob)
    if "/" not in glob and "." in glob and (".." in glob or not is_file) and not re.search(r"\.\{", glob):
        folder = f"**/{_path(glob)}" + ("" if glob.endswith(".*") else "/")
        return f"is a dotted name. Name its files: `{folder}`. A folder whose own name has dots needs a `/` after it."
    return ""


def _path(dotted: str) -> str:
    """For import-linter's `shop.db` and ArchUnit's `com.shop..db..`."""
    return re.sub(r"\(\*\)", "*", dotted).strip(".").replace("..", "/**/").replace(".", "/")


def _unexpressed(expression: str) -> str:
    glob = re.sub(r"\(?\[\^/][*+]\)?", "*", expression.strip("^$"))
    glob = re.sub(r"\((?:\?:)?([^()]*\|[^()]*)\)", r"{\1}", re.sub(r"(?<!\\)\.[*+]", "**", glob))
    glob = glob if "|" not in glob or "{" in glob else f"{{{glob}}}"
    return glob.replace("|", ",").replace("\\", "").replace("^", "")
