"""The main command: the loop on stdin and stdout."""

import gc
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from trees_service import limits
from trees_service.cli.lifeline import exit_when_abandoned
from trees_service.wire import framing
from trees_service.wire.loop import Loop

READERS = {"auto": framing.read_auto, "lines": framing.read_lines, "native": framing.read_native}
FAILURE = 2
_BUFFER_BYTES = 1 << 16


def serve(framing_name: str = "auto", style: str = "json") -> int:
    """Answer requests until the input ends. Returns the exit status."""
    write = framing.write_native if framing_name == "native" else framing.write_line
    # Own buffers: sys.stdout's is unbuffered under -u, and could then write a reply in part.
    sink = open(1, "wb", _BUFFER_BYTES, closefd=False)  # noqa: SIM115
    _widen_pipe()
    display = None
    if style != "json":
        from trees_service.cli.display import Display

        display = Display(sink, style)

    def send(request: Any, message: dict[str, Any]) -> None:
        if display:
            display.show(request, message)
        else:
            write(sink, message)

    def status() -> int:
        return FAILURE if loop.failed else 0

    loop = Loop(send, _remark, _alarm)
    exit_when_abandoned(status)
    with suppress(BrokenPipeError, ConnectionResetError):
        requests = _requests(framing_name)
        loop.run(map(display.prepared, requests) if display else requests)
        if display:
            display.finish()
    return status()


def _widen_pipe() -> None:
    """Let a long reply through stdout in a few turns, not dozens, if stdout is a Linux pipe."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(1, fcntl.F_SETPIPE_SZ, limits.MIB)


def _requests(framing_name: str) -> Iterator[framing.Incoming]:
    source = open(0, "rb", _BUFFER_BYTES, closefd=False)  # noqa: SIM115
    served = False
    if not (framing_name == "auto" and source.isatty()):
        for incoming in READERS[framing_name](source):
            yield incoming
            del incoming
            # The collector is off, and an error leaves a cycle behind. A lone request needs no
            # collection, and the first one, with all the imports to visit, would delay its exit.
            if served:
                gc.collect(0)
            served = True
    if framing_name == "auto" and not served:
        from trees_service.exact.defaults import DEMO

        yield DEMO, 0


def _remark(message: str) -> None:
    # A parent that never drains stderr would block the service once the pipe filled.
    if sys.stderr is not None and sys.stderr.isatty():
        from trees_service.terminal import complain

        complain(message)


def _alarm(traceback: str) -> None:
    print(traceback, end="", file=sys.stderr, flush=True)
