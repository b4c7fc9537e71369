"""Running the other program on one request, whatever it does."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from threading import Thread
from time import monotonic
from typing import IO, NamedTuple

from trees_service.protocol import limits

_MOST_OUTPUT, _KEPT_ERRORS = 16 * limits.MIB, 4096


class Run(NamedTuple):
    status: int | None  # None if it had to be ended
    stdout: bytes
    stderr: bytes  # its end
    is_endless: bool  # whether it printed too much


class Program:
    def __init__(self, command: Sequence[str], seconds: float) -> None:
        self.command, self.seconds = command, seconds
        self._running: set[subprocess.Popen[bytes]] = set()

    def run(self, request: bytes) -> Run:
        """Raises OSError if it cannot be started."""
        pipe, deadline = subprocess.PIPE, monotonic() + self.seconds
        # In a session of its own, whatever it starts can be ended with it.
        process = subprocess.Popen(
            self.command, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
        self._running.add(process)
        out, errors = bytearray(), bytearray()

        def feed(stream: IO[bytes]) -> None:
            with suppress(OSError), stream:
                stream.write(request)

        def collect(stream: IO[bytes], kept: bytearray) -> None:
            with stream:
                while piece := stream.read(1 << 16):
                    kept += piece
                    del errors[:-_KEPT_ERRORS]
                    if len(out) > _MOST_OUTPUT:
                        _end(process)
                        break

        jobs = (
            (feed, [process.stdin]),
            (collect, [process.stdout, out]),
            (collect, [process.stderr, errors]),
        )
        threads = [Thread(target=job, args=args, daemon=True) for job, args in jobs]
        for thread in threads:
            thread.start()
        threads[1].join(self.seconds)  # the end of its output comes sooner than a poll would
        status = None
        with suppress(subprocess.TimeoutExpired):
            status = process.wait(max(deadline - monotonic(), 0))
        _end(process)
        process.wait()
        for thread in threads:
            thread.join(1)
        self._running.discard(process)
        return Run(status, bytes(out), bytes(errors), len(out) > _MOST_OUTPUT)

    def end_all(self) -> None:
        for process in list(self._running):
            _end(process)


def _end(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()
