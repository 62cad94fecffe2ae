"""Finding the few rules that could apply to a file, so that the work doesn't grow as files times checks."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from sidecar.checks import globs
from sidecar.checks.rule import Rule, module_spellings
from sidecar.checks.source import words

_CUT_WORDS = re.compile(r"[A-Za-z0-9]*(?:[*?]|\\.|\[[^/]*])+[A-Za-z0-9]*")


class WordIndex:
    """Rules, each with words that must all be present. A rule is filed under the rarest of its words."""

    def __init__(self, needs: Iterable[tuple[frozenset[bytes], Rule]]) -> None:
        needs = list(needs)
        uses = Counter(word for needed, _ in needs for word in needed)
        self._always = [rule for needed, rule in needs if not needed]
        self._filed: dict[bytes, list[tuple[frozenset[bytes], Rule]]] = defaultdict(list)
        for needed, rule in needs:
            if needed:
                self._filed[min(needed, key=lambda word: (uses[word], -len(word), word))].append((needed, rule))

    def candidates(self, present: Callable[[], frozenset[bytes]]) -> Iterator[Rule]:
        """A rule may come more than once."""
        yield from self._always
        if self._filed:
            found = present()
            for word in self._filed.keys() & found if len(found) < len(self._filed) else found & self._filed.keys():
                yield from (rule for needed, rule in self._filed[word] if needed <= found)


class PathIndex:
    def __init__(self, rules: Iterable[Rule]) -> None:
        scopes = ((rule, rule.globs or rule.parts if rule.folder is None else ()) for rule in rules)
        self._index = WordIndex((needed, rule) for rule, scope in scopes for needed in _path_words(scope))

    def covering(self, path: str) -> Iterator[Rule]:
        """A rule may come more than once."""
        likely = self._index.candidates(lambda: words(module_spellings(path)[-1]))
        return (rule for rule in likely if rule.covers(path))


@lru_cache(maxsize=16384)
def _path_words(patterns: tuple[str, ...]) -> set[frozenset[bytes]]:
    """A path that matches holds all the words of one of these."""
    spellings = (one for pattern in patterns for one in globs.expanded(pattern.partition("::")[0].strip()))
    return {words(_whole_words(one)) for one in spellings if not one.startswith("!")} or {frozenset()}


def _whole_words(glob: str) -> str:
    return "/".join("" if "[" in part or "\\" in part else _CUT_WORDS.sub(" ", part) for part in glob[:500].split("/"))
