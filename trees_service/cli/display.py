"""The loop's replies for a person: text as each comes, or one page when the input ends."""

from typing import Any, BinaryIO

from trees_service.protocol import codec
from trees_service.protocol.codec import Incoming


class Display:
    def __init__(self, sink: BinaryIO, style: str) -> None:
        self._sink = sink
        self._is_page = style == "html"
        self._pairs: list[tuple[dict[str, Any], dict[str, Any]]] = []
        self._gap = b""

    def prepared(self, incoming: Incoming) -> Incoming:
        """The request, asking also for what a page draws."""
        request, size = incoming
        if self._is_page and isinstance(request, dict):
            from trees_service.render.asking import for_pictures

            request = for_pictures(request)
        return request, size

    def show(self, request: Any, message: dict[str, Any]) -> None:
        if "progress" in message:
            return
        pair = request if isinstance(request, dict) else {}, codec.plain_copy(message)
        if self._is_page:
            self._pairs.append(pair)
            return
        from trees_service.render.text import as_text

        self._sink.write(self._gap + as_text(*pair).encode() + b"\n")
        self._sink.flush()
        self._gap = b"\n"

    def finish(self) -> None:
        if self._is_page:
            from trees_service.render.html import as_html

            self._sink.write(as_html(self._pairs).encode())
            self._sink.flush()
