"""The code cells of a Jupyter notebook, as one text that knows where each of its parts is in the file."""

import json
import re
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate
from typing import Any

from sidecar.checks.languages import language_named
from sidecar.checks.source import Source

_STRING = re.compile(r'"(?>[^"\\]++|\\.)*+"')
_CHARACTER = re.compile(r"(?i)\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|.")
_MAGIC = re.compile(r"(?m)^([ \t]*)(?:%(?:time|timeit|prun)[ \t]+(?=\w)|(?:%%?[A-Za-z]|![^=]).*)")
_OTHER_LANGUAGE = re.compile(r"\s*%%(?!time|capture|prun|debug)")


class Cells:
    def __init__(self, file: Source) -> None:
        """Raises ValueError if the file is not a notebook."""
        self._file = file
        strings: list[tuple[str, int, int]] = []
        try:
            data = json.loads(_numbered(file.text, strings))
            notebook = _resolved(data, strings)
            language = notebook.get("metadata", {}).get("kernelspec", {}).get("language", ("python",))[0]
            cells = [cell.get("source", []) for cell in notebook["cells"] if cell["cell_type"][0] == "code"]
            texts, self._places = [], []
            for cell in cells:
                parts = cell if isinstance(cell, list) else [cell]
                if parts and not _OTHER_LANGUAGE.match(parts[0][0]):
                    texts += [text.replace("\r", " ") for text, _, _ in parts] + ["\n"]
                    self._places += [(start, end) for _, start, end in parts] + [(parts[-1][2], parts[-1][2])]
            self._starts = list(accumulate(map(len, texts), initial=0))[:-1]
            code = _MAGIC.sub(_without_magic, "".join(texts))
            self.code = Source(file.path, code, language_named(language))
        except (LookupError, TypeError, AttributeError, RecursionError) as error:
            raise ValueError("not a notebook") from error
        self._offsets = lru_cache(maxsize=4)(self._offsets_of)

    def _offsets_of(self, part: int) -> list[int]:
        start, end = self._places[part]
        return [*(found.start() for found in _CHARACTER.finditer(self._file.text, start, end)), end]

    def in_file(self, position: tuple[int, int]) -> tuple[int, int]:
        """Where a line and column of the code is in the notebook's JSON."""
        offset = self.code.offset(position)
        if (part := bisect_right(self._starts, offset) - 1) < 0:
            return 1, 1
        offsets = self._offsets(part)
        return self._file.position(offsets[min(offset - self._starts[part], len(offsets) - 1)])

    def holds(self, position: tuple[int, int]) -> bool:
        """Whether a place in the JSON is within a code cell's text."""
        offset = self._file.offset(position)
        part = bisect_right(self._places, (offset, len(self._file.text))) - 1
        return part >= 0 and offset < self._places[part][1]


def _without_magic(found: re.Match[str]) -> str:
    """`_` and `;` keep the block and its indent whole."""
    size = len(found[0]) - len(found[1])
    return found[1] + ("_;" if found[0].endswith((" ", "\t")) else "_").ljust(size)[:size]


def _numbered(text: str, strings: list[tuple[str, int, int]]) -> str:
    """JSON with each string replaced by its number in a list, since the parser tells no positions."""

    def number(found: re.Match[str]) -> str:
        strings.append((json.loads(found[0]), found.start() + 1, found.end() - 1))
        return f'"{len(strings) - 1}"'

    return _STRING.sub(number, text)


def _resolved(data: Any, strings: list[tuple[str, int, int]]) -> Any:
    """Keys as text, and every other string with its offsets."""
    if isinstance(data, dict):
        return {strings[int(key)][0]: _resolved(value, strings) for key, value in data.items()}
    if isinstance(data, list):
        return [_resolved(item, strings) for item in data]
    return strings[int(data)] if isinstance(data, str) else data


@lru_cache(maxsize=2)
def cells_of(source: Source) -> Cells | None:
    """None for a file that can't be read as a notebook."""
    try:
        return Cells(source)
    except ValueError:
        return None
