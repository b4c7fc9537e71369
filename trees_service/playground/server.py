"""The page and `POST /call`, for browsers on this machine alone."""

import os
import sys
from collections.abc import Iterable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import PurePath
from socketserver import ThreadingTCPServer
from threading import Lock
from typing import Any
from urllib.parse import urlsplit

from trees_service.playground.files import INDEX, MEDIA_TYPES, page_files
from trees_service.protocol import codec, limits
from trees_service.protocol.errors import InvalidRequest, quoted
from trees_service.service import OPERATIONS
from trees_service.transport.single import reply_to

ADDRESS = "127.0.0.1"
_DEFAULT_PORTS = {"http": 80, "https": 443}
_POLICY = "default-src 'self'; img-src data:; frame-ancestors 'none'"


def origin_of(url: str) -> str:
    """As a browser writes it in `Origin`."""
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        host = ""
    if not host or not parts.scheme or "*" in host:
        raise InvalidRequest(f"{quoted(url)} is no origin. Write it as in https://example.org.")
    host = f"[{host}]" if ":" in host else host
    is_default = port in (None, _DEFAULT_PORTS.get(parts.scheme))
    return f"{parts.scheme}://{host}" + f":{port}" * (not is_default)


class Server(ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = os.name != "nt"  # there it would let two servers share a port
    request_queue_size = 64

    def __init__(self, port: int, other_origins: Iterable[str]) -> None:
        super().__init__((ADDRESS, port), _Handler)
        port = self.server_address[1]
        self.url, self.files = f"http://{ADDRESS}:{port}/", page_files()
        own = {origin_of(f"http://{name}:{port}") for name in (ADDRESS, "localhost")}
        self.hosts = {origin.removeprefix("http://") for origin in own}
        self.origins = own | set(other_origins)
        # Table requests take turns, since each uses every core. Small ones do not wait for them.
        self._turns = {False: Lock(), True: Lock()}

    def answer(self, frame: bytes | None) -> bytes:
        request, size = codec.decode_frame(frame)
        name = request.get("operation") if isinstance(request, dict) else None
        on_tables = isinstance(name, str) and name in OPERATIONS and OPERATIONS[name].on_tables
        with self._turns[on_tables]:
            return reply_to(request, size)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), OSError):  # a browser may leave at any time
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # or each reply of a drag would wait 40 ms
    timeout = 120

    def do_GET(self) -> None:
        name = self.path.partition("?")[0].removeprefix("/") or INDEX
        if self._is_refused():
            return
        if name in self.server.files:
            self._send(HTTPStatus.OK, self.server.files[name], MEDIA_TYPES[PurePath(name).suffix])
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "There is only the page, and POST /call.")

    def do_HEAD(self) -> None:
        self.do_GET()

    def do_OPTIONS(self) -> None:
        """A browser asks first, before another origin's page may send JSON."""
        if not self._is_refused():
            allowed = {"Methods": "POST", "Headers": "Content-Type", "Private-Network": "true"}
            headers = {f"Access-Control-Allow-{key}": value for key, value in allowed.items()}
            self._send(
                HTTPStatus.OK, b"", "text/plain", headers | {"Access-Control-Max-Age": "600"}
            )

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if self._is_refused():
            return
        if self.path != "/call":
            self._refuse(HTTPStatus.NOT_FOUND, "Requests go to /call.")
        elif self.headers.get_content_type() != "application/json":
            self._refuse(
                HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Content-Type must be application/json."
            )
        elif not (length.isascii() and length.isdigit() and len(length) < 16):
            self._refuse(HTTPStatus.LENGTH_REQUIRED, "A request needs a Content-Length.")
        else:
            self._send(
                HTTPStatus.OK, self.server.answer(self._body(int(length))), "application/json"
            )

    def _body(self, length: int) -> bytes | None:
        """None if it is over the limit. It is still read, or the sender would not see the reply."""
        if length <= limits.FRAME_BYTES:
            return self.rfile.read(length)
        while length > 0 and (piece := self.rfile.read(min(length, limits.MIB))):
            length -= len(piece)
        return None

    def _is_refused(self) -> bool:
        """A foreign name that leads here is how another site would get past the browser's rules."""
        origin = self.headers.get("Origin")
        if self.headers.get("Host", "").lower() not in self.server.hosts:
            self._refuse(HTTPStatus.FORBIDDEN, f"The Host must be this server's: {self.server.url}")
        elif origin is not None and origin not in self.server.origins:
            self._refuse(HTTPStatus.FORBIDDEN, "That Origin was not named with --allow-origin.")
        else:
            return False
        return True

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        """Any body is left unread, so the connection cannot be used again."""
        error = {"error": message, "code": InvalidRequest.code, "path": ""}
        self._send(status, codec.encode(error), "application/json", {"Connection": "close"})

    def _send(
        self, status: HTTPStatus, body: bytes, media_type: str, more: dict[str, str] | None = None
    ) -> None:
        headers = {
            "Content-Type": f"{media_type}; charset=utf-8",
            "Content-Length": str(len(body)),
            "Content-Security-Policy": _POLICY,
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "no-store",
        }
        if (origin := self.headers.get("Origin")) in self.server.origins:
            headers["Access-Control-Allow-Origin"] = origin
        self.send_response(status)
        for name, value in (headers | (more or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def log_message(self, format: str, *args: Any) -> None:
        pass
