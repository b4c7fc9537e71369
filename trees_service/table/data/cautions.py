"""Reasons to distrust the scores on a split."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from trees_service.protocol.errors import quoted
from trees_service.table.arrays import Bins, Floats
from trees_service.table.reading.table import listed

_RARE = 5  # rows of a class in a part


def rare_classes(targets: Floats, labels: list[Any], parts: dict[str, slice]) -> Iterator[str]:
    rare = np.zeros(len(labels), np.bool_)
    for name, part in parts.items() if labels and len(parts) > 1 else ():
        counts = np.bincount(targets[part].astype(np.int64), minlength=len(labels))
        if len(labels) == 2 and counts.min() < _RARE:
            label = quoted(labels[counts.argmin()])
            yield f"The class {label} is rare: the {name} rows hold {counts.min()} of it."
        rare |= counts < _RARE
    if len(labels) > 2 and rare.any():
        names = listed([labels[index] for index in rare.nonzero()[0]], 8)
        yield f"Rare classes, with under {_RARE} rows in a part of the split: {names}."


def copied_rows(bins: Bins, targets: Floats, parts: dict[str, slice]) -> Iterator[str]:
    """Test rows that repeat a training row, if the table has too many patterns for chance."""
    if "test" not in parts:
        return
    hashes = targets.view(np.int64).copy()
    for column in bins:
        hashes *= 0x5851F42D4C957F2D
        hashes += column
    known = np.sort(hashes[parts["train"]])
    if (known[1:] != known[:-1]).mean() < 0.7:
        return
    test = np.sort(hashes[parts["test"]])
    copies = int((known.take(known.searchsorted(test), mode="clip") == test).sum())
    if copies > 0.05 * len(test):
        yield (
            f"{copies:,} test rows match a training row in every feature and the target. "
            "If they are copies, the test scores are too good."
        )
