"""The `paths` and `baseUrl` that apply to a file, through `extends` and `references`."""

from msgspec import field
from msgspec.structs import replace

from sidecar.checks import globs
from sidecar.checks.reading import Tree
from sidecar.checks.resolve.configs import config, note_unreadable, strings, table
from sidecar.checks.resolve.places import child, joined, parent, per_tree, upwards
from sidecar.checks.resolve.script_packages import exported, package_of
from sidecar.model.records import Value

_NAMES = ("tsconfig.json", "jsconfig.json", "tsconfig.base.json")
_MOST_CONFIGS = 64


class Settings(Value, frozen=True):
    """Paths are from the repository's root."""

    base_url: str | None = None
    paths: dict[str, list[str]] = field(default_factory=dict)
    include: tuple[str, ...] | None = None
    files: tuple[str, ...] | None = None
    exclude: tuple[str, ...] = ()


def config_for(tree: Tree, path: str) -> str | None:
    """The nearest config that includes a file. For a file that none includes, the nearest that maps any name."""
    candidates = _candidates(tree, parent(path))
    if len(candidates) < 2:
        return next(iter(candidates), None)
    including = (one for one in candidates if _includes(settings(tree, one), parent(one), path))
    mapping = (one for one in candidates if settings(tree, one).paths or settings(tree, one).base_url is not None)
    return next(including, None) or next(mapping, None)


@per_tree
def _candidates(tree: Tree, folder: str) -> list[str]:
    found = []
    for above in upwards(folder):
        for path in (child(above, name) for name in _NAMES if name in tree.entries(above)):
            listed = config(tree, path).get("references")
            for reference in listed if isinstance(listed, list) else ():
                for named in (joined(above, one) for one in strings(table(reference).get("path"))):
                    # A folder's own tsconfig.json is met on the way up from the files within it.
                    found += [named] if tree.is_file(named) and named.rpartition("/")[2] not in _NAMES else []
            found.append(path)
    return list(dict.fromkeys(found))


def _includes(own: Settings, folder: str, path: str) -> bool:
    if own.files is not None and path in own.files:
        return True
    if own.include is None:
        return own.files is None and path.startswith(child(folder, "")) and not globs.matches(own.exclude, path)
    return globs.matches(own.include, path) and not globs.matches(own.exclude, path)


@per_tree
def settings(tree: Tree, path: str) -> Settings:
    found, paths, paths_folder = Settings(), {}, ""

    def placed(folder: str, value: str) -> str:
        start, variable, rest = value.partition("${configDir}")
        return joined(parent(path), "." + rest) if variable and not start else joined(folder, value)

    for one in reversed(_chain(tree, path)):
        own, folder = config(tree, one), parent(one)
        options = table(own, "compilerOptions")
        if "baseUrl" in options:
            found = replace(found, base_url=next((placed(folder, url) for url in strings(options["baseUrl"])), None))
        if "paths" in options:
            paths, paths_folder = table(options, "paths"), folder
        if "files" in own:
            found = replace(found, files=tuple(placed(folder, name) for name in strings(own["files"])))
        for key in ("include", "exclude") & own.keys():
            found = replace(found, **{key: tuple("/" + (placed(folder, glob) or "**") for glob in strings(own[key]))})
    base = paths_folder if found.base_url is None else found.base_url
    return replace(found, paths={key: [placed(base, one) for one in strings(value)] for key, value in paths.items()})


def _chain(tree: Tree, path: str) -> list[str]:
    """A config and all that it extends, each before those that it overrides. A cycle is followed once."""
    chain: list[str] = []
    waiting = [path]
    while waiting and len(chain) < _MOST_CONFIGS:
        if (one := waiting.pop()) not in chain:
            chain.append(one)
            bases = (_base(tree, one, name) for name in strings(config(tree, one).get("extends")))
            waiting += filter(None, bases)
    return chain


def _base(tree: Tree, path: str, name: str) -> str | None:
    folder = parent(path)
    if name.startswith((".", "/")):
        stems = [joined(folder, name)]
    elif package := package_of(tree, folder, name):
        stems = [joined(*package), exported(tree, *package)]
    else:
        stems = [joined(above, f"node_modules/{name}") for above in upwards(folder)]
    paths = (stem + ending for stem in stems for ending in ("", ".json", "/tsconfig.json"))
    found = next(filter(tree.is_file, paths), None)
    # An installed package's config is often absent, and holds no paths of this project.
    if not found and name.startswith((".", "/")) and "node_modules/" not in name:
        note_unreadable(tree, f"{name[:200]}, which {path} extends,")
    return found
