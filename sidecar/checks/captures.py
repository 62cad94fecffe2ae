"""`$NAME` and `$$$DIR` in the `files` of a check, and putting what they caught into its `match` and `contains`."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from sidecar.checks import globs
from sidecar.checks.regexes import compiled
from sidecar.model.wording import storable

_TOKEN = re.compile(rf"{globs.CAPTURE}/?|\*\*/?|\[[^]/]+]|(?s:.)")


def names_in(text: str) -> set[str]:
    return {found[2] for found in re.finditer(globs.CAPTURE, text)}


def captured(patterns: tuple[str, ...], path: str) -> dict[str, str] | None:
    """What the first of some globs that fits a path catches in it."""
    for glob in (one for pattern in patterns if not pattern.startswith("!") for one in globs.expanded(pattern)):
        expression, names = _expression(glob.partition("::")[0].strip())
        if found := expression.fullmatch(storable(path)):
            values = [(name, (value or "").strip("/")) for name, value in zip(names, found.groups(), strict=True)]
            if len(set(values)) == len(set(names)):  # a name that is used twice caught the same both times
                return dict(values)
    return None


@lru_cache(maxsize=1024)
def _expression(glob: str) -> tuple[Any, list[str]]:
    parts, names = ["" if "/" in glob.rstrip("/") else "(?:.*/)?"], []
    for token in _TOKEN.finditer(glob.removeprefix("./").strip("/")):
        text, slash = token[0], "/" if token[0].endswith("/") else ""
        if token[2]:
            names.append(token[2])
            parts.append(f"([^/]+){slash}" if not token[1] else "(.*/)?" if slash else "(.*)")
        elif text.startswith("**"):
            parts.append("(?:.*/)?" if slash else ".*")
        elif len(text) > 1:  # `[id]` is a route's folder as often as a set of letters
            parts.append(f"(?:{escaped(text)}|[^/])")
        else:
            parts.append({"*": "[^/]*", "?": "[^/]"}.get(text) or escaped(text))
    return compiled("".join(parts) + "(?:/.*)?"), names


def escaped(text: str) -> str:
    """For RE2, which refuses a backslash before anything but punctuation."""
    return re.sub(r"[][\\.+*?(){}|^$]", r"\\\g<0>", text)


def filled(template: str, values: Mapping[str, str], escape: Callable[[str], str] = str) -> str:
    """With no folders for `$$$DIR`, its slash goes too."""

    def value(found: re.Match[str]) -> str:
        if found[2] not in values:
            return found[0]
        return escape(values[found[2]]) + found[3] if values[found[2]] else ""

    return re.sub(rf"{globs.CAPTURE}(/?)", value, template)
