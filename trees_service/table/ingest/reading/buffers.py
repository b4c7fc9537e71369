"""Between Arrow's arrays and NumPy's, through buffers: Arrow's own conversions import pandas."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
import pyarrow as arrow

from trees_service.table.arrays import Bytes, Flags, Floats, Integers

Array = Any  # one of Arrow's, perhaps in chunks


def joined(array: Array) -> Array:
    if not isinstance(array, arrow.ChunkedArray):
        return array
    return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()


def numbers_of(array: Array, kind: type | str, filler: float) -> Any:
    """With `filler` for null."""
    array = joined(array)
    validity, data = array.buffers()
    values: Any = np.frombuffer(data or b"", kind, array.offset + len(array))[array.offset :]
    return np.where(_bits(validity, array), values, filler) if array.null_count else values


def floats_of(numbers: Array) -> Floats:
    """Of any width, with NaN for null."""
    values: Floats = numbers_of(numbers, _numpy_type(numbers.type), np.nan)
    return values.astype(np.float64, copy=False)


@cache
def _numpy_type(given: Any) -> str:
    types = arrow.types
    letter = "f" if types.is_floating(given) else "i" if types.is_signed_integer(given) else "u"
    return f"{letter}{given.byte_width}"


def flags_of(array: Array, filler: bool = False) -> Flags:
    array = joined(array)
    validity, data = array.buffers()
    flags = _bits(data, array)
    return np.where(_bits(validity, array), flags, filler) if array.null_count else flags


def _bits(buffer: Any, array: Array) -> Flags:
    bits = np.unpackbits(np.frombuffer(buffer or b"", np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(np.bool_)


def mask(flags: Flags) -> Array:
    bits = arrow.py_buffer(np.packbits(flags, bitorder="little"))
    return arrow.Array.from_buffers(arrow.bool_(), len(flags), [None, bits])


def taken(array: Array, rows: Integers) -> Array:
    places = [None, arrow.py_buffer(np.ascontiguousarray(rows))]
    return array.take(arrow.Array.from_buffers(arrow.int64(), len(rows), places))


def sample(array: Array, rows: Integers, count: int) -> Array:
    """About so many of these rows, evenly spread."""
    flags = np.zeros(len(array), np.bool_)
    flags[rows[:: max(len(rows) // count, 1)]] = True
    return array.filter(mask(flags))


def bytes_of(texts: Array) -> tuple[Bytes, Integers]:
    """The UTF-8 of all the cells, and where each starts and the last ends."""
    texts = joined(texts)
    _, offsets, data = texts.buffers()
    kind = np.int64 if texts.type == arrow.large_string() else np.int32
    bounds = np.frombuffer(offsets, kind)[texts.offset :][: len(texts) + 1].astype(np.int64)
    return np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]], bounds - bounds[0]


def texts_from(data: Any, bounds: Integers) -> Array:
    """The inverse of `bytes_of`."""
    buffers = [None, arrow.py_buffer(bounds), arrow.py_buffer(data)]
    return arrow.Array.from_buffers(arrow.large_string(), len(bounds) - 1, buffers)


def texts(words: Iterable[str]) -> Array:
    encoded = [word.encode() for word in words]
    return texts_from(b"".join(encoded), np.cumsum([0, *map(len, encoded)], dtype=np.int64))


def holds(texts: Array, characters: bytes) -> bool:
    """Whether any cell may hold one of these. A slice shares the bytes of its whole array."""
    for chunk in getattr(texts, "chunks", [texts]):
        data = bytes(chunk.buffers()[2] or b"")
        if any(character in data for character in characters):
            return True
    return False


def distinct(array: Array) -> tuple[Integers, Array]:
    """Each cell's place among the distinct ones, and those. Null's place is just past them."""
    encoded = joined(array.dictionary_encode())
    places = encoded.indices.cast(arrow.int64())
    return numbers_of(places, np.int64, len(encoded.dictionary)), encoded.dictionary
