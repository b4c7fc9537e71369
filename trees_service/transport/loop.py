"""The loop: one reply for each request, in order, whatever the request holds."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from trees_service.protocol.call import Json
from trees_service.protocol.codec import Incoming
from trees_service.service import respond

# Takes a request and a message that answers it.
Send = Callable[[Any, Json], None]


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
        exchange = respond(request, size, partial(self._note_and_send, request))
        if exchange.traceback:
            self._alarm(exchange.traceback)
        elif error := exchange.error:
            place = error.path or "the top of the request"
            self._remark(f"{error.code} at {place}" + f". {error.hint}" * bool(error.hint))
        elif exchange.ignored:
            self._remark(f"ignored: {', '.join(exchange.ignored)}")
        return exchange.error is None

    def _note_and_send(self, request: Any, message: Json) -> None:
        self.failed |= "error" in message  # first, as the reader may leave once it has the error
        self._send(request, message)
