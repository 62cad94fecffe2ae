"""The exceptions that a project has made to its checks in its files."""

from collections.abc import Sequence

from msgspec.structs import replace

from sidecar.model.wording import storable
from sidecar.relevance import waivers as in_files
from sidecar.relevance.rules import Rules
from sidecar.relevance.waivers import Placed as Placed
from sidecar.repo import blame
from sidecar.workspace.project import Project


def listing(project: Project, paths: Sequence[str] = (), *, authors: bool = True) -> list[Placed]:
    """Those in some files and folders, or all. `authors` asks git about each file that has any."""
    rules = Rules(project.snapshot())
    tree, found = rules.tree(), list[Placed]()
    for path in in_files.marked_files(tree, [project.relative(one) for one in paths]):
        some = in_files.in_text(rules, tree, path, tree.text(path) or "")
        lines = {one.line for one in some}
        known = blame.of_lines(project.checkout, path, lines) if some and authors and project.checkout else {}
        for one in some:
            author, date = known.get(one.line, ("", ""))
            found.append(replace(one, path=storable(path), author=author, date=date))
    return found
