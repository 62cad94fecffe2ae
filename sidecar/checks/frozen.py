"""The `frozen` kind: a committed file may not change."""

from sidecar.checks.kinds import Kind
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check


class _Frozen(Kind):
    def fields(self, check: Check) -> str:
        return "unless"

    def validated(self, check: Check, files: tuple[str, ...]) -> Check:
        if not files:
            raise InvalidError("A frozen check needs `files`, its own or the decision's. `**` freezes everything.")
        if check.match.strip():
            raise InvalidError("A frozen check takes no `match`. Name what is frozen in `files`.")
        return check


KIND = _Frozen()
