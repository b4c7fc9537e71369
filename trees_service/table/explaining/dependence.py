"""Partial dependence: the mean prediction if every row had one value of a feature."""

from typing import Any

import numpy as np

from trees_service.table.arrays import Bins, Floats
from trees_service.table.data.encoder import Feature
from trees_service.table.explaining.words import as_date
from trees_service.table.model.models import Model
from trees_service.table.workers import Workers

MOST_VALUES, _MOST_LEVELS = 24, 12


def partial_dependence(
    model: Model, bins: Bins, number: int, feature: Feature, levels: list[str], workers: Workers
) -> dict[str, Any]:
    """`levels` spell those of a text feature, the commonest first."""
    if feature.kind == "text":
        values: list[Any] = levels[:_MOST_LEVELS]
        tried = np.arange(len(values)) + 1
    else:  # thresholds are spread by rows, and so these are too
        tried = np.unique(np.linspace(0, len(feature.thresholds), MOST_VALUES).round().astype(int))
        values, tried = _middles(feature)[tried].tolist(), tried + 1
    tried = np.append(tried, 0) if feature.missing_share else tried
    grid = np.tile(bins, len(tried))
    grid[number] = tried.repeat(bins.shape[1])
    means = model.predict(grid, workers).reshape(-1, len(tried), bins.shape[1]).mean(axis=2)
    predictions = (means.T if len(means) > 1 else means[0]).tolist()
    record = {"kind": feature.kind, "values": values, "predictions": predictions[: len(values)]}
    if feature.kind == "date":
        record["dates"] = [as_date(days, feature) for days in values]
    return record | ({"missing": predictions[-1]} if feature.missing_share else {})


def _middles(feature: Feature) -> Floats:
    """A value in each bin."""
    cuts = feature.thresholds
    # Format 1 has no range, and its thresholds are themselves values.
    low, high = feature.range or (2 * cuts[0] - cuts[:2].max() - (len(cuts) == 1), cuts[-1])
    return np.concatenate([[low], cuts[:-1] / 2 + cuts[1:] / 2, [high]])
