"""stdin and stdout as binary streams that behave alike under every parent and platform."""

from __future__ import annotations

import errno
import io
import select
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, BinaryIO

from trees_service.protocol import limits

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer, WriteableBuffer

STDIN, STDOUT, STDERR = 0, 1, 2  # by number: `sys` holds None for a stream that is closed
_BUFFER_BYTES = 1 << 16


class _Waiting(io.FileIO):
    """Waits where a non-blocking descriptor is not ready.

    The mode itself is left alone, because the parent may share it.
    """

    def readinto(self, buffer: WriteableBuffer) -> int:
        while (count := super().readinto(buffer)) is None:
            select.select([self], [], [])
        return count

    def write(self, data: ReadableBuffer) -> int:
        try:
            while (count := super().write(data)) is None:
                select.select([], [self], [])
        except OSError as error:
            if sys.platform == "win32" and error.errno == errno.EINVAL:  # its closed pipe
                raise BrokenPipeError(errno.EPIPE, "Broken pipe") from None
            raise
        return count


def open_stdin() -> BinaryIO:
    return io.BufferedReader(_Waiting(STDIN, "rb", closefd=False), _BUFFER_BYTES)


def open_stdout() -> BinaryIO:
    """With a buffer of its own: sys.stdout has none under -u, and could write a reply in part."""
    return io.BufferedWriter(_Waiting(STDOUT, "wb", closefd=False), _BUFFER_BYTES)


def widen_stdout() -> None:
    """Let a long reply through in a few turns, not dozens, if stdout is a Linux pipe."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(STDOUT, fcntl.F_SETPIPE_SZ, limits.MIB)
