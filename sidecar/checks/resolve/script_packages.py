"""The repository's own npm packages: workspaces, local dependencies, and the `exports` and `imports` of each."""

import re
from collections.abc import Iterator

from sidecar.checks import globs
from sidecar.checks.reading import Tree
from sidecar.checks.resolve.configs import Table, config, strings, table
from sidecar.checks.resolve.places import OUTSIDE, child, folders_like, joined, per_tree, upwards
from sidecar.checks.resolve.script_files import file_at, starred

_BUILT = r"^(?:\./)?(?:dist|build|lib|out|esm|cjs)(?:/(?:esm?|cjs|types|src))?/"
_DEPENDENCIES = ("dependencies", "devDependencies", "optionalDependencies")
_PROVIDED = (
    "assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain "
    "events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl "
    "stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib "
    "bun vscode k6 meteor $app $env $service-worker #app #components #imports ~icons @docusaurus @theme @theme-original"
)
"""By Node, by another runtime, or by a framework: SvelteKit, Nuxt, unplugin-icons and Docusaurus."""
_BUILD_FILE = r"(?:package|[jt]sconfig|deno)\.jsonc?|.+\.config\.[cm]?[jt]s"
_NAME = r"[\w@#~$][^\s:!]*"
"""Not a path, nor `node:fs`, `virtual:icons` or a URL, nor a webpack loader."""


def manifest(tree: Tree, folder: str) -> Table:
    return config(tree, child(folder, "package.json"))


def _package_name(module: str) -> str:
    return "/".join(module.split("/")[: 2 if module.startswith("@") else 1])


def package_of(tree: Tree, folder: str, module: str) -> tuple[str, str] | None:
    """The folder of the package that a name starts with, and the rest as `exports` spells it: `.` or `./a`."""
    name = _package_name(module)
    for above in upwards(folder):
        if (found := _known_in(tree, above).get(name)) is not None:
            return None if found == OUTSIDE else (found, "." + module[len(name) :])
    return None


@per_tree
def _known_in(tree: Tree, folder: str) -> dict[str, str]:
    """The packages that a folder's own files make known, by name. OUTSIDE for one that comes from elsewhere."""
    own = manifest(tree, folder)
    listed = strings(own.get("workspaces")) + strings(table(own, "workspaces").get("packages"))
    for name in ("pnpm-workspace.yaml", "lerna.json"):
        listed += strings(config(tree, child(folder, name)).get("packages"))
    left_out = tuple("/" + joined(folder, one[1:]) for one in listed if one.startswith("!"))
    members = [folder] if own.get("exports") else []  # only then can a package import itself by name
    for glob in (each for one in listed if not one.startswith("!") for each in globs.expanded(one)):
        members += [one for one in folders_like(tree, joined(folder, glob)) if not globs.matches(left_out, f"{one}/_")]
    known = {name: member for member in members for name in strings(manifest(tree, member).get("name"))}
    for name, version in (pair for section in _DEPENDENCIES for pair in table(own, section).items()):
        if local := re.match(r"(?:file|link|portal):(.*)|workspace:(\..*)", str(version)):
            path = joined(folder, local[1] or local[2] or "")
            known[name] = path if tree.is_folder(path) else OUTSIDE
        elif str(version).startswith("npm:"):
            known[name] = OUTSIDE
    return known


def exported(tree: Tree, package: str, subpath: str) -> str:
    """The file behind a package's entry point. Where that can't be told, it is still a path within the package."""
    own = manifest(tree, package)
    exports = own.get("exports")
    by_subpath = table(exports) if any(key.startswith(".") for key in table(exports)) else {".": exports}
    targets = mapped(by_subpath, subpath)
    if subpath == ".":
        targets += [one for field in ("source", "module", "main", "types") for one in strings(own.get(field))]
    found = source_of(tree, package, [*targets, f"src/{subpath}", subpath])
    return found or joined(package, "package.json" if subpath == "." else subpath)


def mapped(entries: Table, name: str) -> list[str]:
    """The targets that `exports` or `imports` gives for a name, under any condition."""
    found = starred(list(entries), name)
    return [target.replace("*", found[1]) for target in _leaves(entries[found[0]])] if found else []


def _leaves(value: object) -> Iterator[str]:
    waiting = [value]
    while waiting:
        if isinstance(value := waiting.pop(), str):
            yield value
        else:
            waiting += reversed(value if isinstance(value, list) else list(table(value).values()))


def source_of(tree: Tree, package: str, targets: list[str]) -> str | None:
    """The first target that exists. Sources come before what is built from them, so that a build changes no verdict."""
    unbuilt = [
        re.sub(r"(?:\.d)?\.[cm]?[jt]s$", "", re.sub(_BUILT, "src/", one)) for one in targets if re.match(_BUILT, one)
    ]
    built_last = sorted(targets, key=lambda one: bool(re.match(_BUILT, one)))
    return next(filter(None, (file_at(tree, joined(package, one), False) for one in (*unbuilt, *built_last))), None)


@per_tree
def unknown_name(tree: Tree, folder: str, module: str) -> str:
    """How an import starts, if that is neither a package that is declared or installed, nor built in."""
    name = module[:2] if module.startswith(("@/", "~/", "#/")) else _package_name(module)
    if not re.fullmatch(_NAME, module) or module.partition("/")[0] in _PROVIDED.split():
        return ""
    if not any(_is_project(tree, above) for above in upwards(folder)):
        return ""
    types = "@types/" + name.removeprefix("@").replace("/", "__")
    for above in upwards(folder):
        if {name, types} & _declared(tree, above) or tree.is_folder(child(above, f"node_modules/{name}")):
            return ""
        if child(above, "package.json") in tree.unchecked:
            return ""
    return name


@per_tree
def _is_project(tree: Tree, folder: str) -> bool:
    """Scripts that nothing builds, such as a Python project's static files, have no aliases."""
    return any(re.fullmatch(_BUILD_FILE, name) for name in tree.entries(folder))


@per_tree
def _declared(tree: Tree, folder: str) -> set[str]:
    """A workspace's packages share what any of them has installed."""
    manifests = [manifest(tree, one) for one in {folder, *_known_in(tree, folder).values()}]
    listed = {
        name for own in manifests for section in (*_DEPENDENCIES, "peerDependencies") for name in table(own, section)
    }
    return listed | {*strings(manifest(tree, folder).get("name"))}
