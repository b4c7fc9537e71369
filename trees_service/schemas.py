"""JSON Schemas for every request and reply: `python -m trees_service.schemas FOLDER`."""

import sys
from pathlib import Path
from typing import Any, Literal, NotRequired

import orjson
from pydantic import ConfigDict, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from typing_extensions import TypedDict, is_typeddict

from trees_service import about
from trees_service.exact.contract import (
    adaboost_request,
    boosting_request,
    ensemble_requests,
    exercise_request,
    grading_replies,
    grading_requests,
    replies,
    requests,
)
from trees_service.exact.contract.column_requests import COLUMNS_REQUESTS
from trees_service.protocol import limits
from trees_service.service import OPERATIONS
from trees_service.table.contract import replies as table_replies
from trees_service.table.contract import requests as table_requests

_CONTRACTS = (
    requests,
    ensemble_requests,
    boosting_request,
    adaboost_request,
    exercise_request,
    grading_requests,
    replies,
    grading_replies,
    table_requests,
    table_replies,
    about,
)

_REQUEST_ID = {
    "description": "Chosen by the caller, and echoed in every message that answers the request.",
    "anyOf": [{"type": "string", "maxLength": limits.ID_LENGTH}, {"type": "integer"}],
}
_IGNORED = {
    "description": "With `requestId`: JSON Pointers to the keys that had no effect, if any.",
    "type": "array",
    "items": {"type": "string"},
}


class ErrorReply(TypedDict):
    """The reply to a request that could not be answered."""

    error: str
    """What is wrong, for a person."""
    code: NotRequired[
        Literal[
            "invalid_json",
            "invalid_request",
            "unknown_operation",
            "limit_exceeded",
            "numeric_overflow",
            "invalid_table",
            "not_installed",
            "internal_error",
        ]
    ]
    """The kind of fault. Always present with `requestId`."""
    path: NotRequired[str]
    """A JSON Pointer to the fault, empty for the whole request. Present with `code`."""
    hint: NotRequired[str]
    """With `code`: the cause, where the reference's message hides it."""


class ChunkPosition(TypedDict):
    """A place in a run of pieces."""

    index: int
    """From 0."""
    count: int
    """The number of pieces."""


class ChunkMessage(TypedDict):
    """Under native framing, one piece of a reply that is too long for a browser."""

    chunk: ChunkPosition
    """Which piece this is."""
    text: str
    """The pieces' texts, joined, are the reply's JSON."""


class ProgressCount(TypedDict):
    """A count of steps."""

    done: int
    """Steps finished."""
    total: int
    """Steps in all."""


class ProgressMessage(TypedDict):
    """Sent before the reply to a request whose `progress` is true."""

    progress: ProgressCount
    """How far the work has come."""


class _Generator(GenerateJsonSchema):
    """Shows fields as callers meet them: see `fields.required` and `validation.optional`."""

    def field_is_required(self, field: Any, total: bool) -> bool:
        schema = field["schema"]
        checked = schema.get("validate_default") and schema.get("default", ...) is None
        return bool(checked) or super().field_is_required(field, total)

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        described = super().default_schema(schema)
        return {key: value for key, value in described.items() if value is not None}

    def typed_dict_schema(self, schema: Any) -> JsonSchemaValue:
        """Adds the descriptions of inherited keys, which pydantic does not look for."""
        described = super().typed_dict_schema(schema)
        for base in filter(is_typeddict, schema["cls"].__orig_bases__):
            for key, inherited in _schema(base)["properties"].items():
                if key in described["properties"]:
                    described["properties"][key].setdefault("description", inherited["description"])
        return described

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _schema(shape: Any, **envelope: Any) -> dict[str, Any]:
    # A config cannot be given to a TypedDict itself, but reaches one through a container.
    adapter = TypeAdapter(list[shape], config=ConfigDict(use_attribute_docstrings=True))
    definitions = adapter.json_schema(schema_generator=_Generator)["$defs"]
    schema = {"$schema": _Generator.schema_dialect, **definitions.pop(shape.__name__)}
    schema["properties"] = {"requestId": _REQUEST_ID, **envelope, **schema["properties"]}
    return schema | ({"$defs": definitions} if definitions else {})


def _shape(operation: str, suffix: str) -> Any:
    name = operation.capitalize() + suffix
    return next(getattr(module, name) for module in _CONTRACTS if hasattr(module, name))


def _request_schema(name: str, model: Any) -> dict[str, Any]:
    operation = {"description": "What to do.", "type": "string", "const": name}
    schema = _schema(model, operation=operation)
    if name != "tree":
        schema["required"] = ["operation", *schema.get("required", [])]
    return schema


def _either_form(name: str, by_rows: dict[str, Any], by_columns: dict[str, Any]) -> dict[str, Any]:
    """One schema for a request that takes its data as `rows` or as named columns."""
    definitions = by_rows.pop("$defs") | by_columns.pop("$defs")
    # Without this, a faulty request by columns would pass as one with unknown keys.
    by_rows["dependentRequired"] = {"table": ["rows"]}
    forms = {form["title"]: form for form in (by_rows, by_columns)}
    for form in forms.values():
        del form["$schema"]
    return {
        "$schema": _Generator.schema_dialect,
        "title": f"Any{name.capitalize()}Request",
        "description": by_rows["description"],
        "anyOf": [{"$ref": f"#/$defs/{title}"} for title in forms],
        "$defs": forms | definitions,
    }


def schema_files() -> dict[str, bytes]:
    """Each schema's file name and content."""
    schemas = {
        "error.reply": _schema(ErrorReply),
        "chunk.message": _schema(ChunkMessage),
        "progress.message": _schema(ProgressMessage),
    }
    for name, entry in OPERATIONS.items():
        request, reply = _request_schema(name, _shape(name, "Request")), _shape(name, "Reply")
        if name in COLUMNS_REQUESTS:
            request = _either_form(name, request, _request_schema(name, COLUMNS_REQUESTS[name]))
        schemas[f"{name}.request"] = request
        ignored = {"ignored": _IGNORED} if entry.reference or name == "adaboost" else {}
        schemas[f"{name}.reply"] = _schema(reply, **ignored)
    style = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
    return {f"{name}.json": orjson.dumps(schema, option=style) for name, schema in schemas.items()}


if __name__ == "__main__":
    for file_name, content in schema_files().items():
        Path(sys.argv[1], file_name).write_bytes(content)
