"""Whether models go wrong on the same test rows, which bounds what combining them can gain."""

from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from trees_service.table.arrays import Floats

if TYPE_CHECKING:
    from trees_service.table.replies import ModelPair, SharedErrors


def shared_errors(
    names: list[str], outputs: Floats, targets: Floats, classifies: bool
) -> SharedErrors:
    """`outputs` has shape (models, rows)."""
    couples = list(combinations(range(len(names)), 2))
    if not classifies:
        residuals = outputs - targets
        return {
            "models": names,
            "pairs": [_correlated([names[i], names[j]], residuals[[i, j]]) for i, j in couples],
        }
    says = outputs > 0.5
    wrong = says != targets
    _, pattern = np.unique((1 << np.arange(len(names))) @ says, return_inverse=True)
    rows, positives = np.bincount(pattern), np.bincount(pattern, targets)
    return {
        "models": names,
        "wrongCounts": np.bincount(wrong.sum(axis=0), minlength=len(names) + 1).tolist(),
        "patterns": len(rows),
        "ceiling": float(np.maximum(positives, rows - positives).sum() / len(targets)),
        "pairs": [
            {
                "models": [names[i], names[j]],
                "differ": int((says[i] != says[j]).sum()),
                "bothWrong": int((wrong[i] & wrong[j]).sum()),
            }
            for i, j in couples
        ],
    }


def _correlated(names: list[str], residuals: Floats) -> ModelPair:
    spans = np.ptp(residuals, axis=1, keepdims=True)
    if not spans.all():
        return {"models": names, "correlation": None, "reason": "A model's errors do not vary."}
    return {
        "models": names,
        "correlation": float(np.corrcoef(residuals / spans)[0, 1]),
        "reason": None,
    }
