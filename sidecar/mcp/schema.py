"""Input schemas that every client accepts: flat, with no references and no unions."""

from collections.abc import Iterable
from typing import Any

from sidecar.mcp.tool import AnyTool, ToolArguments
from sidecar.present.shapes import Json

_KEPT = ("type", "description", "enum", "minimum", "maximum", "required")

_SPELT_OUT_FIRST = ("record_decision", "update_decision")
_OUTLINE = 2
"""How many of an object's fields are named again, in a tool after the one that lists them all."""


def listed_schemas(tools: Iterable[AnyTool], *, has_checkout: bool) -> dict[str, Json]:
    """The schemas for `tools/list`, by tool. An agent carries them all the time, so each field is explained once."""
    explained: dict[str, str] = {}

    def brief(tool: AnyTool, field: Json) -> Json:
        field = {key: value for key, value in field.items() if key not in ("minimum", "maximum", "default")}
        first = explained.setdefault(repr(field), tool.name)
        if first == tool.name:
            return field
        if fields := field.get("items", {}).get("properties"):
            outline = {key: {"type": fields[key]["type"]} for key in list(fields)[:_OUTLINE]}
            items = {"type": "object", "properties": outline}
            return {"type": "array", "description": f"More fields in {first}", "items": items}
        return {key: value for key, value in field.items() if key in ("type", "items")}

    schemas = {}
    for tool in sorted(tools, key=lambda tool: tool.name not in _SPELT_OUT_FIRST):
        schema = input_schema(tool.arguments)
        unlisted = {*tool.arguments.unlisted, *(["branch"] if tool.writes and has_checkout else [])}
        fields = {name: brief(tool, field) for name, field in schema["properties"].items() if name not in unlisted}
        schemas[tool.name] = schema | {"properties": fields}
    return schemas


def input_schema(arguments: type[ToolArguments]) -> Json:
    """Every argument that the manual gives."""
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
    if schema.get("default") not in (None, "", [], {}, False):
        flat["default"] = schema["default"]
    if "items" in schema:
        flat["items"] = _flat(schema["items"], definitions)
    if "properties" in schema:
        flat["properties"] = {name: _flat(field, definitions) for name, field in schema["properties"].items()}
    return flat
