"""What all JSON replies are made of."""

from typing import Any, TypeAlias

import msgspec

Json: TypeAlias = dict[str, Any]


def filled(**fields: Any) -> Json:
    """The fields that have something to say."""
    return {name: value for name, value in fields.items() if value or (value == 0 and value is not False)}


def fields(result: object) -> Json:
    """A result whose JSON is just its fields."""
    shape: Json = msgspec.to_builtins(result)
    return shape
