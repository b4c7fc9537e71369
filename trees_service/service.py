"""One request to one reply or error, for every transport; and the registry of operations."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from trees_service.protocol import errors, limits
from trees_service.protocol.call import Call, Json, Progress
from trees_service.protocol.digits import INTEGERS, whole

if TYPE_CHECKING:
    from types import ModuleType

_ENVELOPE_KEYS = ("operation", "requestId")


class Operation:
    """The function of the operation's name, in the module that `load` imports on first use.

    Its request and reply types (`TreeRequest`, `TreeReply`) and its report are named for it too.
    """

    def __init__(
        self,
        load: Callable[[], ModuleType],
        *,
        reference: bool = False,
        most_bytes: int | None = None,
        takes_probes: bool = False,
        on_tables: bool = False,
    ) -> None:
        self.load = load
        self.reference = reference  # whether the reference script has it
        self.most_bytes = most_bytes  # if less than a frame
        self.takes_probes = takes_probes
        # Such work can be long, and its reply is plain data that shares nothing.
        self.on_tables = on_tables


def _small_models() -> ModuleType:
    from trees_service.exact import operations

    return operations


def _grading() -> ModuleType:
    from trees_service.exact.grading import operations

    return operations


def _tables() -> ModuleType:
    from trees_service.protocol.extra import require_tables

    require_tables()
    from trees_service.table import operations

    return operations


def _about() -> ModuleType:
    from trees_service import about

    return about


_SMALL = limits.REQUEST_BYTES
OPERATIONS = {
    "tree": Operation(_small_models, reference=True, most_bytes=_SMALL, takes_probes=True),
    "bootstrap": Operation(_small_models, reference=True, most_bytes=_SMALL),
    "bagging": Operation(_small_models, reference=True, most_bytes=_SMALL, takes_probes=True),
    "boosting": Operation(_small_models, reference=True, most_bytes=_SMALL, takes_probes=True),
    "adaboost": Operation(_small_models, most_bytes=_SMALL, takes_probes=True),
    "split": Operation(_grading, most_bytes=_SMALL),
    "grade": Operation(_grading),
    "exercise": Operation(_grading, most_bytes=_SMALL),
    "compare": Operation(_tables, on_tables=True),
    "stability": Operation(_tables, on_tables=True),
    "tune": Operation(_tables, on_tables=True),
    "fit": Operation(_tables, on_tables=True),
    "predict": Operation(_tables, on_tables=True),
    "evaluate": Operation(_tables, on_tables=True),
    "explain": Operation(_tables, on_tables=True),
    "describe": Operation(_about),
    "shutdown": Operation(_about),
}


class Exchange:
    """What a transport may want to know of a request, beside the messages that it was given."""

    def __init__(
        self, error: errors.ServiceError | None, ignored: list[str], traceback: str = ""
    ) -> None:
        self.error = error
        self.ignored = ignored  # the paths of keys that had no effect
        self.traceback = traceback  # of a bug


def respond(request: object, size: int, send: Callable[[Json], None]) -> Exchange:
    """Give `send` any progress messages, and then exactly one reply or error.

    `request` and `size` are what `codec.decode_frame` returns. Only an OSError from `send` gets
    through, since nothing more can then be said.
    """
    tag, unsent = _request_tag(request), list[OSError]()

    def deliver(message: Json) -> None:
        try:
            send(message)
        except OSError as error:
            unsent.append(error)
            raise

    def progress(done: int, total: int) -> None:
        deliver(tag | {"progress": {"done": done, "total": total}})

    try:
        if isinstance(request, errors.ServiceError):
            raise request
        reply, ignored = answer(request, size, progress)
        deliver(reply)
    except errors.ServiceError as error:
        send(_error_reply(error, tag))
        return Exchange(error.with_traceback(None), [])
    except Exception as bug:
        if unsent:
            raise
        from traceback import format_exc

        internal = errors.ServiceError(f"Internal error ({type(bug).__name__}). Please report it.")
        send(_error_reply(internal, tag))
        return Exchange(internal, [], format_exc())
    return Exchange(None, ignored)


def dispatch(request: Mapping[str, Any], progress: Progress | None = None) -> dict[str, Any]:
    """Answer a request as the loop would. Raises a ServiceError where the loop sends an error.

    If the request asks for progress, `progress` is called with the steps done and their total.
    """
    return dispatch_read(request, None, progress)


def dispatch_read(request: Mapping[str, Any], cells: Any, progress: Progress | None = None) -> Json:
    """The same, for a request whose table may have been read already, into `cells`."""
    from trees_service.protocol import codec

    try:
        plain = dict(request) if isinstance(request, Mapping) else request
        reply, _ = answer(plain, 0, progress, cells)
    except UnicodeEncodeError:
        raise errors.InvalidJson(codec.LONE_SURROGATE) from None
    on_tables = OPERATIONS[request.get("operation", "tree")].on_tables
    return reply if on_tables else codec.plain_copy(reply)


def answer(
    request: object, size: int = 0, progress: Progress | None = None, cells: Any = None
) -> tuple[Json, list[str]]:
    """The reply, which the caller must not change, and the paths of keys that had no effect.

    `size` is the length of the request in bytes, if it came as bytes.
    """
    if not isinstance(request, dict):
        raise errors.InvalidRequest("A request must be a JSON object.")
    tag = _request_tag(request)
    if "requestId" in request and not tag:
        raise errors.InvalidRequest(
            f"requestId must be a 64-bit integer or a string of at most {limits.ID_LENGTH} "
            "characters.",
            "/requestId",
        )
    name = request.get("operation", "tree")
    if not isinstance(name, str) or name not in OPERATIONS:
        raise _hinted(
            errors.UnknownOperation("Unknown operation.", "/operation", bare=True), request
        )
    operation = OPERATIONS[name]
    probing = operation.takes_probes and "probes" in request
    most = limits.REQUEST_BYTES_WITH_PROBES if probing else operation.most_bytes
    if most is not None and size > most:
        raise errors.LimitExceeded(f"A {name} request is limited to {most // limits.MIB} MiB.")

    body = {key: request[key] for key in request if key not in _ENVELOPE_KEYS}
    call = Call(body, progress, OPERATIONS, size > 0)
    call.cells = cells
    try:
        reply = getattr(operation.load(), name)(call)
    except errors.ServiceError as error:
        if error.bare:
            _hinted(error, request.get("question", request) if name == "grade" else request)
        # Named columns are no request of the reference's, so their errors always have a code.
        error.bare &= operation.reference and ("rows" in request or "table" not in request)
        raise
    except MemoryError:
        raise errors.out_of_memory() from None
    if tag:
        reply = tag | reply | ({"ignored": call.ignored} if call.ignored else {})
    return reply, call.ignored


def _hinted(error: errors.ServiceError, request: object) -> errors.ServiceError:
    from trees_service.exact.contract.hints import hint_for

    error.hint = hint_for(request, error.message, list(OPERATIONS))
    return error


def _request_tag(request: object) -> Json:
    """`{"requestId": …}` if the request has an id that can be echoed, else nothing."""
    value = whole(request.get("requestId")) if isinstance(request, dict) else None
    is_integer = type(value) is int and value in INTEGERS
    is_text = isinstance(value, str) and len(value) <= limits.ID_LENGTH
    return {"requestId": value} if is_integer or is_text else {}


def _error_reply(error: errors.ServiceError, tag: Json) -> Json:
    if error.bare and not tag:
        return {"error": error.message}
    hint = {"hint": error.hint} if error.hint else {}
    return tag | {"error": error.message, "code": error.code, "path": error.path} | hint
