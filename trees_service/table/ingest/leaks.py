"""Columns that alone give the target away."""

import numpy as np

from trees_service.table.arrays import Bins, Floats, Integers
from trees_service.table.core.statistics import midranks
from trees_service.table.draws import shuffled
from trees_service.table.ingest.binned import BinnedSplit
from trees_service.table.ingest.reading.table import listed

_SAMPLE, _FEWEST_ROWS = 2_000, 20
# The most of a guess's error that such a column leaves: about 2% wrong of two even classes, and
# an R² of 0.97.
_CLASS_ERROR, _NUMBER_ERROR = 0.075, 0.03


def leaking_columns(data: BinnedSplit) -> list[str]:
    """A lone feature must be meant to tell the target."""
    features = data.encoder.features
    found = (
        _leaking(data.rows.bins, data.observed.targets, data.classes) if len(features) > 1 else []
    )
    return [features[number].name for number in found]


def leak_warnings(data: BinnedSplit) -> list[str]:
    names = leaking_columns(data)
    return [
        f"The target is given away by {listed(names, 5)} alone. A column that is not known when "
        'predicting is a leak: put it in "ignore".'
    ][: len(names)]


def _leaking(bins: Bins, targets: Floats, classes: int) -> list[int]:
    """The features by which a row's neighbour nearly always has its target."""
    if len(targets) < _FEWEST_ROWS:
        return []
    rows = _sample(targets, classes)
    ranks = midranks(targets.take(rows))  # so that one wild value hides nothing
    steps = np.diff(ranks.take(bins.take(rows, axis=1).argsort(axis=1, kind="stable")))
    if classes:
        counts = np.unique(ranks, return_counts=True)[1]
        needed = len(counts) - 1  # even sorted classes change this often
        by_chance = len(rows) - counts @ counts / len(rows)
        errors, most = np.count_nonzero(steps, axis=1) - needed, _CLASS_ERROR * by_chance
        if by_chance - needed < _FEWEST_ROWS / 2:
            return []
    else:
        errors, most = (steps**2).mean(axis=1), _NUMBER_ERROR * 2 * ranks.var()
    return [int(feature) for feature in np.flatnonzero(errors < most)]


def _sample(targets: Floats, classes: int) -> Integers:
    """Shuffled, so that the table's own order shows nothing, and with enough of a rare class."""
    order = shuffled(len(targets), 0)
    if not classes or len(order) <= _SAMPLE:
        return order[:_SAMPLE]
    labels = targets.take(order).astype(np.uint8)
    share = max(_SAMPLE // classes, 100)
    places = [(labels == label).nonzero()[0][:share] for label in range(classes)]
    rows = order.take(np.concatenate(places))
    return rows.take(shuffled(len(rows), 1))
