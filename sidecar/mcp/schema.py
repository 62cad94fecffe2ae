"""Input schemas that every client accepts: flat, with no references and no unions."""

from typing import Any

from sidecar.mcp.tool import ToolArguments
from sidecar.present.shapes import Json

_KEPT = ("type", "description", "enum", "minimum", "maximum", "required")


def input_schema(arguments: type[ToolArguments]) -> Json:
    full = arguments.model_json_schema()
    schema = _flat(full, full.get("$defs", {}))
    fields = schema["properties"]
    names = arguments.shown or [name for name in fields if name != "agent"]
    required = [*schema.get("required", ()), *arguments.required]
    return {
        "type": "object",
        "properties": {name: fields[arguments.field_for(name)] for name in names},
        **({"required": required} if required else {}),
    }


def _flat(schema: Json, definitions: Json) -> Json:
    if "$ref" in schema:
        inner = definitions[schema["$ref"].rpartition("/")[2]]
        return {name: value for name, value in _flat(inner, definitions).items() if name != "description"}
    flat: dict[str, Any] = _flat(schema["anyOf"][0], definitions) if "anyOf" in schema else {}
    flat |= {name: schema[name] for name in _KEPT if name in schema}
    if schema.get("default") not in (None, "", [], False):
        flat["default"] = schema["default"]
    if "items" in schema:
        flat["items"] = _flat(schema["items"], definitions)
    if "properties" in schema:
        flat["properties"] = {name: _flat(field, definitions) for name, field in schema["properties"].items()}
    return flat
