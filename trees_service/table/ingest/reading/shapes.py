"""A column's cells by their shape: their text with every digit a 1.

A million numbers or dates have only a few shapes. So a grammar reads each shape once, and NumPy
puts in the digits of all its cells.
"""

import re
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from trees_service.table.arrays import Bytes, Flags, Integers
from trees_service.table.ingest.reading import buffers
from trees_service.table.ingest.reading.buffers import Array
from trees_service.table.ingest.reading.table import folded

_TO_ONES = bytes.maketrans(b"0123456789", b"1" * 10)
_FOREIGN_DIGIT = re.compile(r"(?![0-9])\d")
_MOST_SHAPES, _LONGEST = 20_000, 400  # past either, it is text


class CellShape(NamedTuple):
    text: str  # in lower case, with single spaces
    rows: Integers
    digits: Bytes  # shape (rows, digits), as ASCII


def shapes_of(cells: Array, gaps: Flags) -> list[CellShape]:
    """Those that have a digit, of the cells that are no gaps."""
    data, bounds = buffers.bytes_of(cells)
    codes, found = buffers.distinct(buffers.texts_from(data.tobytes().translate(_TO_ONES), bounds))
    texts = found.to_pylist() if len(found) <= _MOST_SHAPES else []
    if _FOREIGN_DIGIT.search("".join(texts)):
        plain = (_FOREIGN_DIGIT.sub(_ascii, folded(cell or "")) for cell in cells.to_pylist())
        return shapes_of(buffers.texts(plain), gaps)
    codes = np.where(gaps, len(texts), codes.clip(max=len(texts))).astype(np.uint16)
    by_shape = np.split(codes.argsort(kind="stable"), np.bincount(codes).cumsum())
    shapes = []
    for text, rows in zip(texts, by_shape):
        if "1" in text and len(text) <= _LONGEST and len(rows):
            is_digit = np.frombuffer(text.encode(), np.uint8) == ord("1")
            digits = sliding_window_view(data, len(is_digit))[bounds.take(rows)][:, is_digit]
            shapes.append(CellShape(" ".join(text.lower().split()), rows, digits))
    return shapes


def _ascii(digit: re.Match[str]) -> str:
    return str(int(digit[0]))
