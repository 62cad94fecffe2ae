"""The names by which a project imports itself, just as it does a library."""

import posixpath
import re

from sidecar.relevance import sources
from sidecar.workspace.project import Project

_TOML_NAME = r"""(?m)^\[(?:project|package|tool\.poetry)\][^\[]*?^name\s*=\s*["']([^"'\n]+)"""
_JSON_NAME = r'"name"\s*:\s*"([^"\n]+)"'
_DECLARED = {
    ".py": ("pyproject.toml", _TOML_NAME),
    ".rs": ("Cargo.toml", _TOML_NAME),
    ".go": ("go.mod", r"(?m)^module\s+(\S+)"),
    ".php": ("composer.json", _JSON_NAME),
}


class OwnNames:
    """As seen from one file: the repository's name, and those in the manifests above the file."""

    def __init__(self, project: Project, path: str) -> None:
        self._project = project
        manifest, pattern = _DECLARED.get(posixpath.splitext(path)[1], ("package.json", _JSON_NAME))
        folders = path.split("/")[:-1]
        above = ("/".join([*folders[:depth], manifest]) for depth in range(len(folders) + 1))
        found = (re.search(pattern, sources.opening(project, one)) for one in above)
        self._declared = [name[1] for name in found if name]
        owners = [name.removeprefix("@").partition("/")[0] for name in self._declared]
        self._names = {_folded(name) for name in (project.name, *self._declared, *owners)}

    def has_module(self, module: str) -> bool:
        top = re.split(r"[./:]", module)[0]
        if any(f"{module}/".startswith(f"{name}/") for name in self._declared):
            return True
        return any(sources.exists(self._project, f"{folder}{top}/__init__.py") for folder in ("", "src/"))

    def has_name(self, name: str) -> bool:
        return _folded(name) in self._names


def _folded(name: str) -> str:
    return re.sub("[-_]", "", name.lower())
