"""The viewer as one HTML file that fetches no script or style, wherever it is shown: served, in an editor, or saved."""

import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files

import msgspec

_MODULES = "dom rows source store address layout camera canvas timeline sidebar detail main"
"""Each comes after those that it imports."""


def _asset(*path: str) -> str:
    return files("sidecar").joinpath("viewer", "page", *path).read_text(encoding="utf-8")


@cache
def _parts() -> dict[str, str]:
    # An inline module can't import another, so they are joined into one, which needs no build step.
    modules = "\n".join(_asset(f"{name}.js") for name in _MODULES.split())
    return {
        "style": _asset("style.css"),
        "library": re.sub(r"(?m)^//# sourceMappingURL=.*", "", _asset("vendor", "dagre.min.js")),
        "script": re.sub(r"(?m)^import [^;]+;\n|^export ", "", modules),
    }


def policy(*, connects: bool = True) -> str:
    """Only the page's own scripts and style can run, each known by its hash."""
    hashes = {name: f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'" for name, text in _parts().items()}
    connections = "'self'" if connects else "'none'"
    return (
        f"default-src 'none'; script-src {hashes['library']} {hashes['script']}; style-src {hashes['style']}; "
        f"img-src data:; connect-src {connections}; base-uri 'none'; form-action 'none'; "
        "require-trusted-types-for 'script'"
    )


def render(data: dict[str, object]) -> str:
    """The page. With `graph` and `details` in its data, it needs no server."""
    # With no `<` in it, nothing in the data can end its element.
    embedded = msgspec.json.encode(data).decode().replace("<", "\\u003c")
    values = _parts() | {"policy": policy(connects="graph" not in data), "data": embedded}
    return re.sub(r"\{\{(\w+)}}", lambda found: values[found[1]], _asset("index.html"))


def empty(focus: str = "") -> str:
    """The viewer with no data in it. It asks its host, which passes each question to `feed.answer`."""
    return render({"focus": focus} if focus else {})
