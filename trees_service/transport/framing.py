"""Where one message ends and the next begins.

A reader yields, for each frame, the decoded request and its size in bytes. A frame that cannot
be read yields the ServiceError in the request's place, so that the loop goes on.
"""

import sys
from collections.abc import Iterator
from typing import Any, BinaryIO

from trees_service.protocol import codec, limits
from trees_service.protocol.codec import Incoming, decode_frame
from trees_service.protocol.errors import InvalidJson

# NUL is what remains of a UTF-16 line ending once the line has been cut at its LF.
_BLANK = b" \t\r\n\v\f\0"
_LENGTH_BYTES = 4


def read_lines(source: BinaryIO) -> Iterator[Incoming]:
    """One request per line."""
    return map(decode_frame, _lines(source))


def read_auto(source: BinaryIO) -> Iterator[Incoming]:
    """Lines, unless the first one is unfinished JSON: then all the input is one document."""
    lines = _lines(source)
    for first in lines:
        incoming = decode_frame(first)
        if first is not None and isinstance(incoming[0], codec.UnfinishedJson):
            document = first + source.read(max(limits.FRAME_BYTES + 1 - len(first), 0))
            yield decode_frame(document if len(document) <= limits.FRAME_BYTES else None)
            return
        yield incoming
        break
    yield from map(decode_frame, lines)


def read_native(source: BinaryIO) -> Iterator[Incoming]:
    """Native Messaging: a uint32 length in native byte order, then that many bytes."""
    while header := source.read(_LENGTH_BYTES):
        length = int.from_bytes(header, sys.byteorder)
        if length > limits.FRAME_BYTES:
            yield decode_frame(None)
            while length and (skipped := source.read(min(length, limits.MIB))):
                length -= len(skipped)
        elif len(header) == _LENGTH_BYTES and len(frame := source.read(length)) == length:
            yield decode_frame(frame)
        else:
            yield InvalidJson("The input ended in the middle of a frame."), 0


def write_line(sink: BinaryIO, message: dict[str, Any]) -> None:
    sink.write(codec.encode(message))
    sink.write(b"\n")
    sink.flush()


def write_native(sink: BinaryIO, message: dict[str, Any]) -> None:
    for frame in _native_frames(message):
        sink.write(len(frame).to_bytes(_LENGTH_BYTES, sys.byteorder))
        sink.write(frame)
    sink.flush()


def _native_frames(message: dict[str, Any]) -> Iterator[bytes]:
    """The message, in chunks if a browser would close the port on it."""
    encoded = codec.encode(message)
    if len(encoded) <= limits.NATIVE_MESSAGE_BYTES:
        yield encoded
        return
    # Quoting JSON at most doubles it; the rest is room for the envelope with the longest id.
    width = limits.NATIVE_MESSAGE_BYTES // 2 - 8 * limits.ID_LENGTH
    cuts = [*range(0, len(encoded), width), len(encoded)]
    for index in range(1, len(cuts) - 1):
        while encoded[cuts[index]] & 0xC0 == 0x80:  # inside a UTF-8 sequence
            cuts[index] -= 1
    tag = {"requestId": message["requestId"]} if "requestId" in message else {}
    for index in range(len(cuts) - 1):
        text = encoded[cuts[index] : cuts[index + 1]].decode()
        yield codec.encode(tag | {"chunk": {"index": index, "count": len(cuts) - 1}, "text": text})


def _lines(source: BinaryIO) -> Iterator[bytes | None]:
    """Lines that are not blank; None for one that is too long, which is skipped in pieces."""
    while line := source.readline(limits.FRAME_BYTES + len(b"\r\n")):
        if len(line) > limits.FRAME_BYTES and line[limits.FRAME_BYTES :].strip(b"\r\n"):
            line = line[-1:]
            yield None
            while line and not line.endswith(b"\n"):
                line = source.readline(limits.MIB)
        elif line.startswith(b"{") or line.removeprefix(codec.BYTE_ORDER_MARK).strip(_BLANK):
            yield line
