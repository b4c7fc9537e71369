"""Whether probabilities mean what they say, and what each threshold on them would give."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from trees_service.table.arrays import Floats, Outputs
from trees_service.table.evaluation.figures import confusion
from trees_service.table.model.models import likeliest_class

if TYPE_CHECKING:
    from trees_service.table.contract.replies import CalibrationBin, Curves, ThresholdResult

_MOST_BINS, _BIN_ROWS = 10, 20
_STEPS = np.arange(1, 20) / 20


def curves(outputs: Outputs, targets: Floats, classes: int) -> Curves:
    if classes == 2:
        return {
            "calibration": _calibration(outputs[0], targets),
            "thresholds": _thresholds(outputs[0], targets),
        }
    if classes:
        right = (likeliest_class(outputs) == targets) * 1.0
        return {"calibration": _calibration(outputs.max(axis=0), right)}
    return {"calibration": _calibration(outputs[0], targets)}


def _calibration(predicted: Floats, observed: Floats) -> list[CalibrationBin]:
    """In bins of about as many rows each. Equal predictions stay together."""
    count = min(max(len(predicted) // _BIN_ROWS, 2), _MOST_BINS)
    edges = np.sort(predicted)[np.arange(1, count) * len(predicted) // count]
    bins = edges.searchsorted(predicted, "right")
    sums = (np.bincount(bins, weights).tolist() for weights in (None, predicted, observed))
    return [
        {"predicted": said / rows, "observed": seen / rows, "rows": rows}
        for rows, said, seen in zip(*sums)
        if rows
    ]


def _thresholds(chances: Floats, targets: Floats) -> list[ThresholdResult]:
    """Every twentieth; and for a rare class, round ones below those that find more of it."""
    positives, negatives = np.sort(chances[targets == 1]), np.sort(chances[targets == 0])
    spread = np.quantile(positives, _STEPS) if len(positives) else _STEPS
    low = {float(f"{chance:.1g}") for chance in spread if chance < _STEPS[0]}
    results: list[ThresholdResult] = []
    for threshold in sorted({*low, *_STEPS.tolist()}):
        fn, tn = (int(side.searchsorted(threshold, "right")) for side in (positives, negatives))
        tp, fp = len(positives) - fn, len(negatives) - tn
        results.append(
            {
                "threshold": threshold,
                **confusion(tp, fp, fn, tn),
                "precision": tp / (tp + fp) if tp + fp else None,
                "recall": tp / (tp + fn) if tp + fn else None,
                "accuracy": (tp + tn) / len(targets),
            }
        )
    return results
