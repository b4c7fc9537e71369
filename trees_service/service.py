"""One request to one reply: the table of operations, and the envelope that they all share."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

from trees_service import errors, limits

Progress = Callable[[int, int], None]

# Each operation is the function of that name in its module, which is imported on first use.
OPERATIONS = {
    "tree": "exact.operations",
    "bootstrap": "exact.operations",
    "bagging": "exact.operations",
    "boosting": "exact.operations",
    "split": "exact.grading",
    "compare": "table.comparison",
    "stability": "table.stability",
    "tune": "table.tuning",
    "fit": "table.fitting",
    "predict": "table.prediction",
    "describe": "about",
    "shutdown": "about",
}
REFERENCE_OPERATIONS = ("tree", "bootstrap", "bagging", "boosting")
ECHOED_INTEGERS = range(-(2**63), 2**64)  # what orjson can write
ENVELOPE_KEYS = ("operation", "requestId")


class Call:
    """What an operation receives: its own keys, and two ways to report beside its reply."""

    def __init__(self, body: dict[str, Any], progress: Progress | None) -> None:
        self.body = body
        self.progress = progress
        self.ignored: list[str] = []


def dispatch(request: Mapping[str, Any], progress: Progress | None = None) -> dict[str, Any]:
    """Answer a request as the loop would. Raises a ServiceError where the loop sends an error.

    If the request asks for progress, `progress` is called with the steps done and their total.
    """
    from trees_service.wire import codec

    try:
        reply, _ = answer(dict(request) if isinstance(request, Mapping) else request, 0, progress)
    except UnicodeEncodeError:
        raise errors.InvalidJson(codec.LONE_SURROGATE) from None
    return codec.plain_copy(reply)


def answer(
    request: object, size: int = 0, progress: Progress | None = None
) -> tuple[dict[str, Any], list[str]]:
    """The reply, which the caller must not change, and the paths of keys that had no effect.

    `size` is the length of the request in bytes, if it came as bytes.
    """
    if not isinstance(request, dict):
        raise errors.InvalidRequest("A request must be a JSON object.")
    tag = request_tag(request)
    if "requestId" in request and not tag:
        raise errors.InvalidRequest(
            f"requestId must be a 64-bit integer or a string of at most {limits.ID_LENGTH} "
            "characters.",
            "/requestId",
        )
    name = request.get("operation", "tree")
    if not isinstance(name, str) or name not in OPERATIONS:
        raise errors.UnknownOperation("Unknown operation.", "/operation", bare=True)
    if OPERATIONS[name].startswith("exact"):
        probing = "probes" in request and name not in ("bootstrap", "split")
        most = limits.REQUEST_BYTES_WITH_PROBES if probing else limits.REQUEST_BYTES
        if size > most:
            raise errors.LimitExceeded(f"A {name} request is limited to {most // limits.MIB} MiB.")

    call = Call({key: request[key] for key in request if key not in ENVELOPE_KEYS}, progress)
    try:
        reply = getattr(import_module(f"trees_service.{OPERATIONS[name]}"), name)(call)
    except errors.ServiceError as error:
        error.bare &= name in REFERENCE_OPERATIONS
        raise
    if tag:
        reply = tag | reply | ({"ignored": call.ignored} if call.ignored else {})
    return reply, call.ignored


def whole(value: Any) -> Any:
    """JSON has one kind of number, so 3.0 is an integer."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def request_tag(request: object) -> dict[str, Any]:
    """`{"requestId": …}` if the request has an id that can be echoed, else nothing."""
    value = whole(request.get("requestId")) if isinstance(request, dict) else None
    is_integer = type(value) is int and value in ECHOED_INTEGERS
    is_text = isinstance(value, str) and len(value) <= limits.ID_LENGTH
    return {"requestId": value} if is_integer or is_text else {}


def error_reply(error: errors.ServiceError, tag: dict[str, Any]) -> dict[str, Any]:
    if error.bare and not tag:
        return {"error": error.message}
    return tag | {"error": error.message, "code": error.code, "path": error.path}
