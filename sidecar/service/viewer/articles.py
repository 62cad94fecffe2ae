"""An ADR's text, with what its links and images stand for."""

import posixpath
import re
from base64 import b64encode
from contextlib import suppress
from functools import partial
from urllib.parse import quote, unquote

from sidecar.disk.files import inside
from sidecar.formats import article
from sidecar.formats.article import Element as Element
from sidecar.model.errors import RefusedError
from sidecar.model.limits import MB
from sidecar.model.query import DECISIONS
from sidecar.model.records import Node
from sidecar.relevance.lint import is_ignored
from sidecar.repo import identity
from sidecar.workspace.cache import cached
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

IMAGE_BYTES = 8 * MB
"""For all the images of one record."""
_IMAGES = {"svg": "svg+xml", "jpg": "jpeg"} | {name: name for name in ("png", "jpeg", "gif", "webp", "avif")}
_OUTSIDE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_NOT_A_PATH = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
_PAGE_SUFFIX = re.compile(r"(?i)(/readme|/index)?\.(mdx?|markdown|rst|adoc|asciidoc|html)$")
_LINE = re.compile(r"L(\d{1,9})\b")
_CODE_HOSTS = ("github.com/", "gitlab.com/")


def of(snapshot: Snapshot, node: Node) -> Element | None:
    """Only a record with sections is known to be Markdown: elsewhere `__init__` and `*.py` mean what they say."""
    if not node.sections:
        return None
    return article.parse(node.body, partial(_link, snapshot, node), _Images(snapshot.project, node).locate)


def repository_file(project: Project, path: str) -> str:
    """A path, if it names a file that is in the repository now."""
    with suppress(RefusedError, OSError, ValueError):
        if project.root and inside(project.root, path).is_file():
            return path
    return ""


@cached
def code_host(project: Project) -> str:
    """What goes before a file's path to show it on the web, where that is known."""
    origin = identity.origin(project.checkout) if project.checkout else ""
    return f"https://{quote(origin)}/blob/HEAD/" if origin.startswith(_CODE_HOSTS) else ""


def on_the_web(project: Project, path: str, fragment: str) -> str:
    """Empty if the code host is unknown. A host renders Markdown, and has line numbers only in its plain view."""
    query = "?plain=1" if _LINE.match(fragment) and _PAGE_SUFFIX.search(path) else ""
    return code_host(project) and code_host(project) + quote(path) + query + (fragment and f"#{quote(fragment)}")


def _path(node: Node, address: str) -> str:
    """From the repository's root. Empty for an address that leads elsewhere."""
    if _NOT_A_PATH.match(address):
        return ""
    if not (written := unquote(re.split("[?#]", address)[0])):
        return node.path
    path = posixpath.normpath(posixpath.join(posixpath.dirname(node.path), written)).lstrip("/")
    return "" if path.partition("/")[0] == ".." else path


@cached
def _by_page(snapshot: Snapshot) -> dict[str, list[Node]]:
    """By path with no suffix, as a site that is built from the records spells its links."""
    found: dict[str, list[Node]] = {}
    for node in snapshot.filed.values() if snapshot.project.root else snapshot.each(DECISIONS):
        if node.path and node.is_decision:
            found.setdefault(_PAGE_SUFFIX.sub("", node.path), []).append(node)
    return found


def _record(snapshot: Snapshot, path: str, fragment: str) -> Node | None:
    """In a log of many records, the fragment says which: by its id, its title or one of its lines."""
    found = _by_page(snapshot).get(_PAGE_SUFFIX.sub("", path), [])
    if found and not found[0].entry:
        return next((node for node in found if node.path == path), found[0])
    if line := _LINE.match(fragment):
        return max((node for node in found if node.line <= int(line[1])), key=lambda node: node.line, default=None)
    said = _words(fragment)
    by_id = (node for node in found if said[: len(entry := _words(node.entry))] == entry)
    by_title = (node for node in found if (title := "".join(_words(node.title))) and "".join(said).endswith(title))
    return next(by_id, None) or next(by_title, None)


def _words(text: str) -> list[str]:
    """`D-012` and `d12` have the same."""
    return [word.lstrip("0") for word in re.findall(r"\d+|[^\W\d_]+", text.lower())]


def _has_heading(node: Node, fragment: str) -> bool:
    """Entries of a log repeat their headings, so a code host numbers them: `rationale`, `rationale-1`."""
    names = _words(fragment), _words(re.sub(r"-\d+$", "", fragment))
    return any(_words(heading) in names for heading in re.findall(r"(?m)^#+ (.+)", node.body))


def _link(snapshot: Snapshot, node: Node, address: str) -> dict[str, str]:
    """`node` is a decision, `fragment` a heading, `file` a path in the repository, and `href` a place on the web."""
    project, fragment = snapshot.project, unquote(address.partition("#")[2])
    if _OUTSIDE.match(address):
        own = code_host(project).removesuffix("HEAD/")
        path = address[len(own) :].partition("/")[2] if own and address.lower().startswith(own) else ""
        other = _record(snapshot, _path(node, f"/{path}"), fragment) if path else None
        return {"node": other.change_id, "fragment": fragment, "href": address} if other else {"href": address}
    path = _path(node, address)
    itself = node if path == node.path and _has_heading(node, fragment) else None
    if other := _record(snapshot, path, fragment) or itself:
        return {"node": other.change_id, "fragment": fragment}
    if not path:
        return {}
    on_web = {"href": on_the_web(project, path, fragment)}
    return {"file" if repository_file(project, path) else "missing": path} | (on_web if code_host(project) else {})


class _Images:
    """A record's own images go into the page. One from elsewhere is never fetched, and becomes a link."""

    def __init__(self, project: Project, node: Node) -> None:
        self._project, self._node, self._room = project, node, IMAGE_BYTES

    def locate(self, address: str) -> dict[str, str]:
        if _OUTSIDE.match(address):
            return {"href": address}
        root, path = self._project.root, repository_file(self._project, _path(self._node, address))
        if not (root and path):
            return {}
        file = inside(root, path)
        kind = _IMAGES.get(file.suffix[1:].lower())
        with suppress(OSError):
            # What git ignores is this machine's alone, and must not end up in an exported page.
            if (
                kind
                and file.stat().st_size <= self._room
                and not is_ignored(self._project, str(file.relative_to(root)))
            ):
                data = file.read_bytes()
                self._room -= len(data)
                return {"src": f"data:image/{kind};base64,{b64encode(data).decode()}"}
        return {"file": path}
