"""What the small models use of orjson, which has no wheel for Pyodide. It is saved as orjson.py."""

from typing import Any

from pydantic_core import PydanticSerializationError, from_json, to_json

OPT_SERIALIZE_NUMPY = 0
JSONEncodeError = PydanticSerializationError
Fragment = loads = from_json


def dumps(value: Any, option: int = 0) -> bytes:
    return to_json(value)
