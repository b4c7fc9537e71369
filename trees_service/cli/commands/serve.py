"""The main command: the loop on stdin and stdout."""

import gc
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from trees_service.cli.lifeline import exit_when_abandoned
from trees_service.cli.streams import open_stdin, open_stdout, widen_stdout
from trees_service.cli.terminal import FAILURE, complain
from trees_service.protocol.codec import Incoming
from trees_service.transport import framing
from trees_service.transport.loop import Loop

READERS = {"auto": framing.read_auto, "lines": framing.read_lines, "native": framing.read_native}


def serve(framing_name: str = "auto", style: str = "json", file: BinaryIO | None = None) -> int:
    """Answer requests, on stdout or into `file`, until the input ends. Returns the exit status."""
    write = framing.write_native if framing_name == "native" else framing.write_line
    sink = file or open_stdout()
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
    if file is None:
        widen_stdout()
        exit_when_abandoned(status)
    with suppress(BrokenPipeError, ConnectionResetError):
        requests = _requests(framing_name)
        loop.run(map(display.prepared, requests) if display else requests)
        if display:
            display.finish()
    return status()


def _requests(framing_name: str) -> Iterator[Incoming]:
    source = open_stdin()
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
        from trees_service.exact.contract.defaults import DEMO

        yield DEMO, 0


def _remark(message: str) -> None:
    # A parent that never drains stderr would block the service once the pipe filled.
    if sys.stderr is not None and sys.stderr.isatty():
        complain(message)


def _alarm(traceback: str) -> None:
    print(traceback, end="", file=sys.stderr, flush=True)
