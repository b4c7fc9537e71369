"""The loop: one reply for each request, in order, whatever the request holds."""

from collections.abc import Callable, Iterable
from typing import Any

from trees_service import service
from trees_service.errors import ServiceError
from trees_service.wire.framing import Incoming

# Takes a request and a message that answers it.
Send = Callable[[Any, dict[str, Any]], None]


class Loop:
    """Serves requests, and remembers whether any failed.

    `remark` takes hints for a person at a terminal; `alarm` takes the traceback of a bug.
    """

    def __init__(
        self, send: Send, remark: Callable[[str], None], alarm: Callable[[str], None]
    ) -> None:
        self._send = send
        self._remark = remark
        self._alarm = alarm
        self.failed = False

    def run(self, incoming: Iterable[Incoming]) -> None:
        for request, size in incoming:
            if self._serve(request, size) and request.get("operation") == "shutdown":
                return
            del request  # or a large table would stay in memory while the loop waits

    def _serve(self, request: Any, size: int) -> bool:
        """Send the reply. True if it is not an error."""
        tag = service.request_tag(request)

        def progress(done: int, total: int) -> None:
            self._send(request, tag | {"progress": {"done": done, "total": total}})

        try:
            if isinstance(request, ServiceError):
                raise request
            reply, ignored = service.answer(request, size, progress)
            self._send(request, reply)
        except OSError:
            raise  # only the output does I/O, and without it nothing more can be said
        except Exception as error:
            self.failed = True
            self._send(request, service.error_reply(self._explained(error), tag))
            return False
        if ignored:
            self._remark(f"ignored: {', '.join(ignored)}")
        return True

    def _explained(self, error: Exception) -> ServiceError:
        if isinstance(error, ServiceError):
            self._remark(f"{error.code} at {error.path or 'the top of the request'}")
            return error
        import traceback

        self._alarm("".join(traceback.format_exception(error)))
        return ServiceError(f"Internal error ({type(error).__name__}). Please report it.")
