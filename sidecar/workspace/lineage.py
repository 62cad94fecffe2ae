"""Supersession, worked out from the successors that bind. No record stores it for another."""

from collections.abc import Collection, Iterable

from sidecar.model.records import IN_FORCE


class Lineage:
    def __init__(self, claims: Iterable[tuple[str, str, str]], elsewhere: Collection[str]) -> None:
        """A claim is a node's key, a key in its `supersedes`, and the status that the node was given."""
        self.successors: dict[str, list[str]] = {}
        """Every node that names one, whatever its status and standing."""
        binding = set()
        for new, old, status in claims:
            self.successors.setdefault(old, []).append(new)
            if (status in IN_FORCE or status == "superseded") and new not in elsewhere:
                binding.add((new, old))
        self._binding = {(new, old) for new, old in binding if (old, new) not in binding}  # or neither would stand
        self.superseded = {old for _, old in self._binding}

    def later(self, key: str) -> list[str]:
        """The nodes that replace one, and those that replace them in turn."""
        found, seen = [key], {key}
        for old in found:
            for new in self.successors.get(old, ()):
                if new not in seen and (new, old) in self._binding:
                    found.append(new)
                    seen.add(new)
        return found[1:]
