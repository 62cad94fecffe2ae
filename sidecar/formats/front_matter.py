"""YAML as people write it. Every scalar is text or null, so `no` and `0012` stay as they were written."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, ClassVar

import yaml

from sidecar.formats.errors import LineError

_DEEPEST = 20
_FENCE = re.compile(r"^(?:---|\.\.\.)[ \t]*$\n?", re.MULTILINE)
_WORDS = r"[^\W_][\w./* -]*+(?>:(?! )[\w./* -]*+)*+(?<![ :])"
_SIMPLE = re.compile(_WORDS)
_SIMPLE_ENTRY = re.compile(rf"([a-z_]{{1,40}}):(?: ({_WORDS})| '({_WORDS})'|((?:\n  - {_WORDS})+))\n")
_RESOLVER: Any = yaml.resolver.Resolver()
_SafeLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _Loader(_SafeLoader):  # type: ignore[misc]
    yaml_implicit_resolvers: ClassVar = {
        first: [("tag:yaml.org,2002:null", re.compile("(~|null|Null|NULL|)$"))] for first in ("~", "n", "N", "")
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode) or key.value in seen:
                raise yaml.MarkedYAMLError(problem="a key is repeated, or is not a word", problem_mark=key.start_mark)
            seen.add(key.value)
        return super().construct_mapping(node, deep)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = '"' if re.search("[\x85\u2028\u2029]", text) else "|" if "\n" in text.rstrip("\n") else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, '"' if text.endswith("\n\n") else style)


_Dumper.add_representer(str, _Dumper.represent_text)


def split(text: str) -> tuple[str, str]:
    """A document's front matter, which may be empty, and the rest of it."""
    opening = _FENCE.match(text := text.lstrip("\n"))
    closing = opening and _FENCE.search(text, opening.end())
    return (text[opening.end() : closing.start()], text[closing.end() :]) if opening and closing else ("", text)


def load(text: str, first_line: int = 1) -> dict[str, Any]:
    if simple := _load_simple(text):
        return simple
    try:
        _refuse_bombs(text)
        data = yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:  # a tag such as !!int raises its own
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        message = f"The YAML can't be read: {cause}. Put quotes round a value that starts with * or holds `: `."
        raise LineError(message, first_line + (mark.line if mark else 0)) from None
    if not isinstance(data, dict | None):
        raise LineError("The YAML must be lines of `key: value`.", first_line)
    return {str(key): value for key, value in (data or {}).items()}


def _load_simple(text: str) -> dict[str, Any]:
    """Empty unless it is all simple words and lists of them, as most are. PyYAML takes ten times as long."""
    data: dict[str, Any] = {}
    place = len(text) if "null" in text.lower() else 0
    while (entry := _SIMPLE_ENTRY.match(text, place)) and entry[1] not in data:
        data[entry[1]], place = entry[2] or entry[3] or entry[4].split("\n  - ")[1:], entry.end()
    return data if place == len(text) else {}


def line_of(text: str, keys: Sequence[str | int], meaning: Callable[[str], str]) -> int:
    """The line that some keys lead to, or as far as they do, in YAML that `load` took. `meaning` is as in `rewrite`."""
    node, line = yaml.compose(text, _Loader), 0
    for key in keys:
        if isinstance(node, yaml.MappingNode):
            steps: dict[str | int, Any] = {meaning(name.value): (name, value) for name, value in node.value}
        elif isinstance(node, yaml.SequenceNode):
            steps = dict(enumerate((item, item) for item in node.value if not item.tag.endswith(":null")))
        else:
            break
        if key in steps:
            line, node = steps[key][0].start_mark.line, steps[key][1]
    return line + 1


def _refuse_bombs(text: str) -> None:
    depth = 0
    for event in yaml.parse(text, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _DEEPEST or isinstance(event, yaml.AliasEvent):
            problem = "it is nested too deeply" if depth > _DEEPEST else "aliases (*name) are not allowed"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)  # type: ignore[arg-type]


def dump(data: Mapping[str, Any]) -> str:
    return "".join([_line(key, one) if isinstance(one, str) else _lines(key, one) for key, one in data.items()])


@lru_cache(maxsize=1024)
def _line(key: str, value: str) -> str:
    """Authors, branches and statuses repeat from file to file."""
    return f"{key}: {word}\n" if (word := _simple(value)) else _emitted(key, value)


def _lines(key: str, value: object) -> str:
    words = [isinstance(item, str) and _simple(item) for item in value] if isinstance(value, list) else []
    return f"{key}:\n" + "".join(f"  - {word}\n" for word in words) if words and all(words) else _emitted(key, value)


def _emitted(key: str, value: object) -> str:
    return yaml.dump({key: value}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**6)


@lru_cache(maxsize=16)
def _simple(value: str) -> str:
    """A value of simple words, as it is written. PyYAML's emitter is slow, and libyaml's won't indent lists."""
    if len(value) > 1000 or not _SIMPLE.fullmatch(value):
        return ""
    is_text = _RESOLVER.resolve(yaml.ScalarNode, value, (True, False)) == _RESOLVER.DEFAULT_SCALAR_TAG
    return value if is_text else f"'{value}'"


def rewrite(text: str, before: Mapping[str, Any], after: Mapping[str, Any], meaning: Callable[[str], str]) -> str:
    """`text`, which means `before`, changed to mean `after`. Comments stay, and so do the lines of unchanged keys.

    `meaning` gives the name that those two use for a key as it is written.
    """
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except yaml.YAMLError:  # libyaml allows tabs where this parser doesn't
        return dump(after)
    if not isinstance(root, yaml.MappingNode):
        return text + dump(after)
    if root.flow_style or root.value[0][0].start_mark.column:
        return dump(after)
    bare = list(text)
    tokens: Iterator[Any] = yaml.scan(text, yaml.SafeLoader)
    for token in tokens:
        start, end = token.start_mark.index, token.end_mark.index
        bare[start:end] = " " * (end - start)
    keys = {key.start_mark.index: meaning(key.value) for key, _ in root.value}
    parts = [text[: min(keys)]]
    for (start, key), end in zip(keys.items(), [*list(keys)[1:], len(text)], strict=True):
        if before.get(key) == after.get(key):
            parts.append(text[start:end].removesuffix("\n") + "\n")
        else:
            parts.append(dump({key: after[key]} if key in after else {}))
            parts += [comment + "\n" for comment in re.findall("#.*", "".join(bare[start:end]))]
    return "".join(parts) + dump({key: value for key, value in after.items() if key not in keys.values()})


@lru_cache(maxsize=256)
def normal_key(key: str) -> str:
    """`Superseded-By`, `supersededBy` and `superseded by` are all `superseded_by`."""
    return re.sub(r"[-\s]+|(?<=[a-z])(?=[A-Z])", "_", key.strip()).lower()
