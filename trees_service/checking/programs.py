"""Running the other program on requests, whatever it does."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from select import select
from threading import Event, RLock, Thread, Timer
from time import monotonic
from typing import IO, NamedTuple

from trees_service.protocol import limits

_MOST_OUTPUT, _KEPT = 16 * limits.MIB, 4096
_MOST_JOBS = 8
_POLL_SECONDS = 0.02


class Run(NamedTuple):
    status: int | None  # None if it had to be ended
    stdout: bytes  # only its start, if it is endless
    stderr: bytes = b""  # its end
    is_endless: bool = False  # whether it printed too much
    seconds: float = 0


class Program:
    def __init__(self, command: Sequence[str], seconds: float) -> None:
        self.command, self.seconds = command, seconds
        self._running: set[subprocess.Popen[bytes]] = set()
        self._is_stopped = False
        self._starting = RLock()  # a signal's handler may take it from within `stop`

    @contextmanager
    def runs(self, requests: Iterable[bytes]) -> Iterator[Iterator[Run]]:
        """Several at a time, and given in order. Leaving the block ends those that are left."""
        self._is_stopped = False
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_JOBS) + 1) as pool:
            try:
                yield pool.map(self.run, requests)
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
                self.stop()

    def stop(self) -> None:
        """End every run, and also those that are just about to start."""
        with self._starting:
            self._is_stopped = True
            for process in list(self._running):
                _end(process)

    def run(self, request: bytes) -> Run:
        """Raises OSError if it cannot be started."""
        pipe = subprocess.PIPE
        with self._starting:
            if self._is_stopped:
                return Run(None, b"")
            # In a session of its own, whatever it starts can be ended with it.
            process = subprocess.Popen(
                self.command,
                bufsize=0,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                start_new_session=True,
            )
            self._running.add(process)
        try:
            return _watched(process, request, self.seconds)
        finally:
            self._running.discard(process)


def _watched(process: "subprocess.Popen[bytes]", request: bytes, seconds: float) -> Run:
    """A run is over when the program ends, though a child of it may still hold its pipes."""
    out, errors, is_late, is_over, start = bytearray(), bytearray(), Event(), Event(), monotonic()

    def feed(stream: IO[bytes]) -> None:
        with suppress(OSError), stream:
            stream.write(request)

    def collect(stream: IO[bytes], kept: bytearray) -> None:
        with stream:
            for piece in _pieces(stream, is_over):
                kept += piece
                del errors[:-_KEPT]
                if len(out) > _MOST_OUTPUT:
                    _end(process)
                    break

    def expire() -> None:
        is_late.set()
        _end(process)

    timer = Timer(seconds, expire)
    readers = [
        Thread(target=collect, args=pair, daemon=True)
        for pair in ((process.stdout, out), (process.stderr, errors))
    ]
    for thread in (timer, Thread(target=feed, args=[process.stdin], daemon=True), *readers):
        thread.start()
    status = process.wait()
    timer.cancel()
    _end(process)
    is_over.set()
    for thread in readers:
        thread.join(1)
    is_endless = len(out) > _MOST_OUTPUT
    printed = bytes(out[:_KEPT] if is_endless else out)
    ended = None if is_late.is_set() else status
    return Run(ended, printed, bytes(errors), is_endless, monotonic() - start)


def _pieces(stream: IO[bytes], is_over: Event) -> Iterator[bytes]:
    """To the end of the stream, or of what it holds once the run is over."""
    while True:
        was_over = is_over.is_set()
        # Windows cannot poll a pipe.
        if sys.platform == "win32" or select([stream], [], [], 0 if was_over else _POLL_SECONDS)[0]:
            if not (piece := stream.read(1 << 16)):
                return
            yield piece
        elif was_over:
            return


def _end(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()
