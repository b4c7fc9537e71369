"""JSON to plain data and back."""

from typing import Any

import orjson
from pydantic_core import from_json

from trees_service.protocol import limits
from trees_service.protocol.errors import InvalidJson, LimitExceeded

# A request, or the ServiceError of a frame that held none; and its size in bytes.
Incoming = tuple[Any, int]

BYTE_ORDER_MARK = b"\xef\xbb\xbf"
LONE_SURROGATE = "Invalid encoding: a string holds a lone surrogate, which has no UTF-8 form."


class UnfinishedJson(InvalidJson):
    """The document is sound so far, but stops early."""


def decode(frame: bytes) -> Any:
    """Read one document.

    pydantic's parser is used because it reads NaN, 1e400 and very long integers, so that the
    field which holds one can refuse it by name. orjson would refuse the frame, or round.
    """
    try:
        return from_json(frame.removeprefix(BYTE_ORDER_MARK), cache_strings="keys")
    except ValueError as error:
        problem = str(error)
    if frame.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in frame[:2]:
        raise InvalidJson("The request looks like UTF-16. Its encoding must be UTF-8.")
    if problem.startswith("EOF"):
        raise UnfinishedJson(f"Invalid JSON: the request is unfinished ({problem}).")
    if problem.startswith("recursion limit"):
        raise InvalidJson(f"Invalid JSON: nesting is limited to {limits.NESTING} levels.")
    if "surrogate" in problem or "hex escape" in problem:
        raise InvalidJson(LONE_SURROGATE)
    try:
        frame.decode()
    except UnicodeDecodeError as error:
        raise InvalidJson(f"Invalid encoding: byte {error.start} is not valid UTF-8.") from None
    raise InvalidJson(f"Invalid JSON: {problem}.")


def decode_frame(frame: bytes | None) -> Incoming:
    """The request and its size. None stands for a frame that was too long to keep."""
    if frame is None:
        return LimitExceeded(f"A frame is limited to {limits.FRAME_BYTES // limits.MIB} MiB."), 0
    try:
        return decode(frame), len(frame)
    except InvalidJson as error:
        return error.with_traceback(None), len(frame)


def encode(message: object) -> bytes:
    """Write one document. The message must hold no NaN or infinity, which orjson makes null."""
    return orjson.dumps(message, option=orjson.OPT_SERIALIZE_NUMPY)


def plain_copy(message: dict[str, Any]) -> dict[str, Any]:
    """What a reader of the message would get: plain data that shares nothing."""
    try:
        copy: dict[str, Any] = orjson.loads(encode(message))
    except orjson.JSONEncodeError as error:  # Python callers can send what no frame could hold
        raise InvalidJson(f"The request holds something that JSON cannot: {error}.") from None
    return copy
