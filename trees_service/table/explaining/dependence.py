"""Partial dependence: the mean prediction if every row had one value of a feature."""

from typing import Any

import numpy as np

from trees_service.table.arrays import Floats, Integers, Outputs
from trees_service.table.core.encoder import EncodedRows, Feature
from trees_service.table.core.model.models import Model
from trees_service.table.explaining.spelling import as_date
from trees_service.table.workers import Workers

_MOST_VALUES = 24
_MOST_LEVELS, _COMMONEST = 12, 4
_ROWS_TO_PICK_BY = 16


def partial_dependence(
    model: Model,
    rows: EncodedRows,
    number: int,
    feature: Feature,
    levels: list[str],
    workers: Workers,
) -> dict[str, Any]:
    """`levels` spell those of a text feature, the commonest first."""

    def means_at(tried: Integers, some: EncodedRows) -> Outputs:
        """With the feature in each of these bins."""
        grid = some.take(np.tile(np.arange(len(some)), len(tried)))
        grid.bins[number] = tried.repeat(len(some))
        if grid.numbers is not None and feature.kind != "text":
            grid.numbers[number] = np.append(np.nan, _middles(feature)).take(grid.bins[number])
        outputs = model.predict(grid, workers)
        means: Outputs = outputs.reshape(len(outputs), len(tried), len(some)).mean(axis=2)
        return means

    record: dict[str, Any] = {"kind": feature.kind}
    if feature.kind == "text":
        places = np.arange(len(levels))
        if len(levels) > _MOST_LEVELS:
            places = _telling(means_at(places + 1, rows.take(slice(_ROWS_TO_PICK_BY))))
        record |= {"values": [levels[place] for place in places], "levelCount": len(levels)}
    else:  # thresholds are spread by rows, and so these are too
        places = np.unique(
            np.linspace(0, len(feature.thresholds), _MOST_VALUES).round().astype(int)
        )
        record["values"] = _middles(feature)[places].tolist()
    if feature.kind == "date":
        record["dates"] = [as_date(days, feature) for days in record["values"]]
    means = means_at(np.append(places + 1, 0), rows)
    *record["predictions"], missing = (means.T if len(means) > 1 else means[0]).tolist()
    return record | ({"missing": missing} if feature.missing_share else {})


def _telling(means: Outputs) -> Integers:
    """Of many levels: the commonest few, and those that lie furthest from the rest."""
    distances = abs(means - np.median(means, axis=1, keepdims=True)).max(axis=0)
    distances[:_COMMONEST] = np.inf
    return np.sort((-distances).argsort(kind="stable")[:_MOST_LEVELS])


def _middles(feature: Feature) -> Floats:
    """A value in each bin."""
    if not len(cuts := feature.thresholds):
        return np.array(feature.range or [0.0])
    low, high = feature.range or (cuts[0] - 1, cuts[-1])
    return np.concatenate([[low], cuts[:-1] / 2 + cuts[1:] / 2, [high]])
