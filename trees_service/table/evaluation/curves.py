"""Whether probabilities mean what they say, and what each threshold on them would give."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from trees_service.table.arrays import Floats, Outputs
from trees_service.table.core.model.models import likeliest_class
from trees_service.table.core.observations import Observations
from trees_service.table.evaluation.figures import confusion, counting_weights

if TYPE_CHECKING:
    from trees_service.table.contract.replies import CalibrationBin, Curves, ThresholdResult

_MOST_BINS, _BIN_ROWS = 10, 20
_STEPS = np.arange(1, 20) / 20


def curves(outputs: Outputs, observed: Observations, classes: int) -> Curves:
    if classes == 2:
        return {
            "calibration": _calibration(outputs[0], observed),
            "thresholds": _thresholds(outputs[0], observed),
        }
    if classes:
        right = replace(observed, targets=(likeliest_class(outputs) == observed.targets) * 1.0)
        return {"calibration": _calibration(outputs.max(axis=0), right)}
    return {"calibration": _calibration(observed.expected(outputs)[0], observed)}


def _calibration(predicted: Floats, observed: Observations) -> list[CalibrationBin]:
    """In bins of about as many rows each. Equal predictions stay together."""
    count, shares = min(max(len(predicted) // _BIN_ROWS, 2), _MOST_BINS), observed.row_shares
    edges = np.sort(predicted)[np.arange(1, count) * len(predicted) // count]
    bins = edges.searchsorted(predicted, "right")
    figures = None, shares, shares * predicted, shares * observed.targets
    return [
        {"predicted": said / weight, "observed": seen / weight, "rows": rows}
        for rows, weight, said, seen in zip(*(np.bincount(bins, one).tolist() for one in figures))
        if rows
    ]


def _thresholds(chances: Floats, observed: Observations) -> list[ThresholdResult]:
    """Every twentieth; and for a rare class, round ones below those that find more of it."""
    positives = chances[observed.targets == 1]
    spread = np.quantile(positives, _STEPS) if len(positives) else _STEPS
    low = {float(f"{chance:.1g}") for chance in spread if chance < _STEPS[0]}
    thresholds = sorted({*low, *_STEPS.tolist()})
    # By class, the rows that are above so many of the thresholds.
    cells = 2 * np.searchsorted(thresholds, chances) + observed.targets.astype(np.int64)
    counts = np.bincount(cells, counting_weights(observed), 2 * len(thresholds) + 2).reshape(-1, 2)
    below, above = counts.cumsum(axis=0).tolist(), counts[::-1].cumsum(axis=0)[-2::-1].tolist()
    results: list[ThresholdResult] = []
    for threshold, (tn, fn), (fp, tp) in zip(thresholds, below, above):
        results.append(
            {
                "threshold": threshold,
                **confusion(tp, fp, fn, tn),
                "precision": tp / (tp + fp) if tp + fp else None,
                "recall": tp / (tp + fn) if tp + fn else None,
                "accuracy": (tp + tn) / (tp + fp + fn + tn),
            }
        )
    return results
