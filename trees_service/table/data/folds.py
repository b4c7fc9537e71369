"""Dealing training rows into folds."""

from trees_service.table.arrays import Floats, Integers
from trees_service.table.draws import shuffled


def dealt_folds(targets: Floats, classes: int, count: int) -> list[Integers]:
    """Each fold's rows, ascending, with classes dealt evenly. No fold is empty."""
    order = shuffled(len(targets), 0)
    if classes:
        order = order[targets.take(order).astype("uint8").argsort(kind="stable")]
    folds = [order[fold::count].copy() for fold in range(min(count, len(order)))]
    for fold in folds:
        fold.sort()
    return folds
