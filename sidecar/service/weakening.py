"""The exceptions that a project has made to its checks: its waivers, and what has been weakened since a revision."""

from collections.abc import Sequence

from msgspec.structs import replace

from sidecar.model.weakening import Weakening as Weakening
from sidecar.relevance import waivers as in_files
from sidecar.relevance import weakening
from sidecar.relevance.rules import Rules
from sidecar.relevance.waivers import Placed as Placed
from sidecar.repo import blame
from sidecar.workspace.project import Project


def since(project: Project, revision: str = "", *, staged: bool = False) -> list[Weakening]:
    """What the working tree or the index has weakened since HEAD left a revision. By default, since HEAD."""
    return weakening.since(project.snapshot(), revision, staged=staged)


def waivers(project: Project, paths: Sequence[str] = (), *, authors: bool = True) -> list[Placed]:
    """Those in some files and folders, or all. `authors` asks git about each file that has any."""
    rules = Rules(project.snapshot())
    tree, found = rules.tree(), list[Placed]()
    for path in in_files.marked_files(tree, [project.relative(one) for one in paths]):
        some = in_files.in_text(rules, tree, path, tree.text(path) or "")
        lines = {one.line for one in some}
        known = blame.of_lines(project.checkout, path, lines) if some and authors and project.checkout else {}
        for one in some:
            author, date = known.get(one.line, ("", ""))
            found.append(replace(one, path=path.encode(errors="replace").decode(), author=author, date=date))
    return found
