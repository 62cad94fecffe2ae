"""A fault at a known place in a file."""

from sidecar.model.errors import InvalidError


class LineError(InvalidError):
    def __init__(self, message: str, line: int = 1) -> None:
        super().__init__(message)
        self.line = line


class KeyedError(InvalidError):
    """A fault in data that was read from YAML. `keys` lead to it from the top, with a number for an item of a list."""

    def __init__(self, message: str, *keys: str | int) -> None:
        super().__init__(message)
        self.keys = keys
