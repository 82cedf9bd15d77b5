"""The models' JSON schemas, in the forms from which generators make working clients."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, models_json_schema

Json = dict[str, Any]

# Without these, generators choose 32 bits.
_FORMATS = {"number": "double", "integer": "int64"}
_NULL = {"type": "null"}


class _Schemas(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def sort(self, value: Json, parent_key: str | None = None) -> Json:
        return value


def schemas_of(models: list[tuple[Any, JsonSchemaMode]]) -> Json:
    """Return the JSON schemas of the models and of all that they refer to, by name."""
    template = "#/components/schemas/{model}"
    _, document = models_json_schema(models, ref_template=template, schema_generator=_Schemas)
    return {name: _portable(schema) for name, schema in document["$defs"].items()}


def _portable(schema: Json) -> Json:
    schema = dict(schema)
    kinds = [kind for kind in _types(schema) if kind != "null"]
    if len(kinds) > 1:  # a format would not reach the members of a list of types
        schema["anyOf"] = [{"type": kind} for kind in schema.pop("type")]
    elif kinds and kinds[0] in _FORMATS:
        schema["format"] = _FORMATS[kinds[0]]

    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = _portable(schema[key])
    for key in ("anyOf", "prefixItems"):
        if key in schema:
            schema[key] = [_portable(each) for each in schema[key]]
    if "properties" in schema:
        schema["properties"] = {key: _portable(each) for key, each in schema["properties"].items()}
    return _without_union_of_gaps(schema)


def _without_union_of_gaps(schema: Json) -> Json:
    """Go's generator names a union's members by their types, and `ArrayOf*float64` is no name.

    Such members are put inside one array, which it takes for a list of anything.
    """
    members = schema.get("anyOf", [])
    with_gaps = [member for member in members if _is_array_with_gaps(member)]
    others = [member for member in members if member not in with_gaps]
    if not with_gaps or (len(with_gaps) == 1 and others == [_NULL]):
        return schema
    array = {"type": "array", "anyOf": with_gaps}
    return schema | ({"anyOf": [*others, array]} if others else array)


def _is_array_with_gaps(schema: Json) -> bool:
    items = schema.get("items")
    return bool(items and ("null" in _types(items) or _is_array_with_gaps(items)))


def _types(schema: Json) -> list[str]:
    types = schema.get("type", [])
    return [types] if isinstance(types, str) else types
