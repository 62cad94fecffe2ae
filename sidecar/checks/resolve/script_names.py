"""Telling a library's name from an alias that is set where we can't read it, such as in `vite.config.ts`."""

import re

from sidecar.checks.reading import Tree
from sidecar.checks.resolve.configs import table
from sidecar.checks.resolve.places import child, per_tree, upwards
from sidecar.checks.resolve.script_packages import manifest, package_name

_SECTIONS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_PROVIDED = (
    "assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain "
    "events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl "
    "stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib "
    "bun vscode k6 meteor $app $env $service-worker #app #components #imports ~icons"
)
"""By Node, by another runtime, or by a framework: SvelteKit, Nuxt and unplugin-icons."""
_NAME = r"[\w@#~$][^\s:!]*"
"""Not a path, nor `node:fs`, `virtual:icons` or a URL, nor a webpack loader."""


@per_tree
def unknown_name(tree: Tree, folder: str, module: str) -> str:
    """How an import starts, if that is neither a package that is declared or installed, nor built in."""
    name = module[:2] if module.startswith(("@/", "~/", "#/")) else package_name(module)
    if not re.fullmatch(_NAME, module) or name in _PROVIDED.split():
        return ""
    types = "@types/" + name.removeprefix("@").replace("/", "__")
    for above in upwards(folder):
        own = manifest(tree, above)
        declared = (table(own, section) for section in _SECTIONS)
        if any(name in one or types in one for one in declared) or tree.is_folder(child(above, f"node_modules/{name}")):
            return ""
        if name == own.get("name") or child(above, "package.json") in tree.unchecked:
            return ""
    return name
