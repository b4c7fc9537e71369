"""What one score hides. An undefined figure is None, with a reason."""

from __future__ import annotations

from math import inf, isfinite
from typing import TYPE_CHECKING

import numpy as np

from trees_service.table.arrays import Flags, Floats, Outputs
from trees_service.table.model.models import likeliest_class

if TYPE_CHECKING:
    from trees_service.table.contract.replies import Metrics


def figures(outputs: Outputs, targets: Floats, classes: int) -> Metrics:
    reasons: dict[str, str] = {}

    def ratio(name: str, part: float, whole: float, reason: str) -> float | None:
        value = float(part) / float(whole) if whole else inf
        if not isfinite(value):
            reasons[name] = reason
        return value if isfinite(value) else None

    if not classes:
        errors = outputs[0] - targets
        spread = ((targets - targets.mean()) ** 2).sum() if targets.min() < targets.max() else 0
        r2 = ratio("r2", spread - float(errors @ errors), spread, "The test targets do not vary.")
        return {"mae": float(abs(errors).mean()), "r2": r2, "undefined": reasons}

    cells = (classes * targets + likeliest_class(outputs)).astype(np.int64)
    counts = np.bincount(cells, minlength=classes**2).reshape(classes, classes)
    if classes == 2:
        (tn, fp), (fn, tp) = counts.tolist()
        wins, pairs = _wins(outputs[0], targets == 1)
        return {
            "confusion": {
                "truePositive": tp,
                "falsePositive": fp,
                "falseNegative": fn,
                "trueNegative": tn,
            },
            "precision": ratio("precision", tp, tp + fp, "No test row is predicted positive."),
            "recall": ratio("recall", tp, tp + fn, "No test row is positive."),
            "auc": ratio("auc", wins, pairs, "The test rows lack a class."),
            "undefined": reasons,
        }

    # Means over the classes that the test rows hold. One that is never predicted has precision 0.
    held = counts.sum(axis=1).nonzero()[0]
    right = counts.diagonal()[held]
    ranked = [_wins(outputs[label], targets == label) for label in held]
    areas = [wins / pairs for wins, pairs in ranked if pairs]
    return {
        "confusionMatrix": counts.tolist(),
        "precision": float((right / counts.sum(axis=0)[held].clip(1)).mean()),
        "recall": float((right / counts.sum(axis=1)[held]).mean()),
        "auc": ratio("auc", sum(areas), len(areas), "The test rows hold one class."),
        "undefined": reasons,
    }


def _wins(chances: Floats, is_positive: Flags) -> tuple[float, int]:
    """The pairs in which the positive row is ranked higher, a tie counting half; and all pairs."""
    negatives, positives = np.sort(chances[~is_positive]), np.sort(chances[is_positive])
    twice = negatives.searchsorted(positives) + negatives.searchsorted(positives, "right")
    return float(twice.sum() / 2), len(negatives) * len(positives)
