"""Reasons to distrust what is learned from a table."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from trees_service.protocol.digits import short
from trees_service.protocol.errors import quoted
from trees_service.table.arrays import Floats, Integers
from trees_service.table.ingest.partition import PARTS, RowSplit
from trees_service.table.ingest.reading.table import listed
from trees_service.table.ingest.target import Target

_RARE = 5  # rows of a class in a part
_WILD_SHARE = 0.9


def rare_classes(target: Target, splits: Sequence[RowSplit]) -> Iterator[str]:
    labels, parts = target.labels, dict(zip(PARTS, splits[0]))
    if len(splits) > 1:
        parts["test"] = np.concatenate([split.test for split in splits])
    rare = np.zeros(len(labels), np.bool_)
    for name, rows in parts.items() if labels and len(parts["test"]) else ():
        if not len(rows):
            continue
        counts = np.bincount(target.values.take(rows).astype(np.int64), minlength=len(labels))
        if len(labels) == 2 and counts.min() < _RARE:
            label = quoted(labels[counts.argmin()])
            yield f"The class {label} is rare: the {name} rows hold {counts.min()} of it."
        rare |= counts < _RARE
    if len(labels) > 2 and rare.any():
        names = listed([labels[index] for index in rare.nonzero()[0]], 8)
        yield f"Rare classes, with under {_RARE} rows in a part of the split: {names}."


def dominant(squares: Floats, share: float = 0.5) -> Integers:
    """The few rows that carry more than this share of the sum, largest first; or none."""
    few = max(min(len(squares) // 40, 10), len(squares) // 200, int(len(squares) >= 20))
    largest = np.argpartition(-squares, few)[:few]
    largest = largest[(-squares[largest]).argsort(kind="stable")]
    enough = squares[largest].cumsum() > share * squares.sum()
    return largest[: enough.argmax() + 1 if enough.any() else 0]


def wild_targets(target: Target, rows: Integers, place: Callable[[int], str]) -> Iterator[str]:
    values = target.values.take(rows)
    if target.labels or not len(wild := dominant((values - values.mean()) ** 2, _WILD_SHARE)):
        return
    named = [f"{place(int(rows[n]))} holds {short(float(values[n]), 9)}" for n in wild[:3]]
    more = f", and {len(wild) - 3:,} more are far out" * (len(wild) > 3)
    yield (
        f"Nearly all the variance of {quoted(target.name)} comes from very few rows: "
        f"{', '.join(named)}{more}. They pull every model their way; correct any that is a mistake."
    )
