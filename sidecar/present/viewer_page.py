"""The viewer as one HTML file that fetches no script or style, wherever it is shown: served, in an editor, or saved."""

import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from html import escape
from importlib.resources import files

import msgspec

_MODULES = """
    dom rows source store address words search reports article layout camera canvas sidebar timeline
    findings boundaries folders overview detail connection shade keys main
"""
"""Each comes after those that it imports."""


def _asset(*path: str) -> str:
    return files("sidecar").joinpath("viewer", "page", *path).read_text(encoding="utf-8")


@cache
def _parts() -> dict[str, str]:
    # An inline module can't import another, so they are joined into one, which needs no build step.
    modules = "\n".join(_asset(f"{name}.js") for name in _MODULES.split())
    return {
        "style": "".join(_asset(f"{name}.css") for name in ("style", "graph", "overview", "detail", "narrow")),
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
    return _filled("index.html", {"policy": policy(connects="graph" not in data), "data": embedded})


def _filled(template: str, values: dict[str, str]) -> str:
    return re.sub(r"\{\{(\w+)}}", lambda found: (_parts() | values)[found[1]], _asset(template))


def empty(focus: str = "", *, team: bool = False) -> str:
    """The viewer with no data in it. It asks its host, which passes each question to `feed.answer`.

    On a `team` server it also asks for `workspaces`.
    """
    return render({"focus": focus, "team": team})


def refusal(message: str) -> str:
    """What a browser shows in place of the viewer."""
    text = re.sub("`([^`]+)`", r"<code>\1</code>", escape(message))
    return _filled("refusal.html", {"policy": policy(connects=False), "message": text})
