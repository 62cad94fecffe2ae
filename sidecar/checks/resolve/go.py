"""Go's packages, through `go.mod`, its local `replace` lines, and `go.work`."""

import re
from collections.abc import Iterator

from sidecar.checks.reading import Tree
from sidecar.checks.resolve.configs import note_unreadable
from sidecar.checks.resolve.places import OUTSIDE, child, is_under, joined, nearest, per_tree, upwards


@per_tree
def resolve(tree: Tree, folder: str, package: str) -> tuple[str, ...]:
    """A package's files, less its tests. One that is yet to be written gets a likely name."""
    if package.startswith("."):
        place = joined(folder, package)
    else:
        modules = _modules(tree, nearest(tree, folder, "go.mod") or "")
        if not (module := next(filter(modules.__contains__, upwards(joined("", package))), "")):
            return ()
        place = joined(modules[module], "." + package[len(module) :])
    if place == OUTSIDE:
        return ()
    names = sorted(name for name in tree.entries(place) if name.endswith(".go") and not name.endswith("_test.go"))
    namesake = place.rpartition("/")[2] + ".go"
    return tuple(child(place, name) for name in sorted(names, key=namesake.__ne__) or [namesake])


def _directives(tree: Tree, path: str) -> Iterator[tuple[str, list[str]]]:
    """Each line's verb and words. A line within `verb ( ... )` takes the block's."""
    block = ""
    for line in (tree.text(path) or "").splitlines() if tree.is_file(path) else ():
        found = re.findall(r'"[^"]*"|`[^`]*`|[()]|[^\s()]+', line.partition("//")[0])
        if not (words := [word.strip('"`') for word in found]):
            continue
        if words[-1] in ("(", ")") and len(words) <= 2:
            block = words[0] if words[-1] == "(" else ""
        elif block:
            yield block, words
        elif arguments := [word for word in words[1:] if word not in ("(", ")")]:
            yield words[0], arguments


@per_tree
def _modules(tree: Tree, folder: str) -> dict[str, str]:
    """The folder of each module that code in `folder` can name. OUTSIDE for one that is downloaded."""
    required: list[str] = []
    local: dict[str, str] = {}
    for above in reversed(list(upwards(folder))):
        for verb, words in _directives_in(tree, above):
            if verb == "module":
                local[words[0]] = above
            elif verb == "require":
                required.append(words[0])
            elif verb == "use":
                used = joined(above, words[0])
                local |= {named[0]: used for other, named in _directives_in(tree, used) if other == "module"}
            elif verb == "replace" and words[-2:-1] == ["=>"] and words[-1].startswith("."):
                local[words[0]] = joined(above, words[-1])
    downloaded = (one for one in required if not _is_nested(tree, local, one))
    return dict.fromkeys(downloaded, OUTSIDE) | local


def _is_nested(tree: Tree, local: dict[str, str], module: str) -> bool:
    """Whether a required module is one of the repository's own, in the folder that its name implies."""
    places = (joined(local[one], "." + module[len(one) :]) for one in local if is_under(module, one))
    return any(tree.is_file(child(place, "go.mod")) for place in places)


@per_tree
def _directives_in(tree: Tree, folder: str) -> list[tuple[str, list[str]]]:
    found = [one for name in ("go.mod", "go.work") for one in _directives(tree, child(folder, name))]
    if tree.is_file(path := child(folder, "go.mod")) and all(verb != "module" for verb, _ in found):
        note_unreadable(tree, path)
    return found
