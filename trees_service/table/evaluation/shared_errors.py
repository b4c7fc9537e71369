"""Whether models go wrong on the same test rows, which bounds what combining them can gain."""

from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from trees_service.table.arrays import Floats, Outputs
from trees_service.table.core.model.models import likeliest_class
from trees_service.table.core.observations import Observations

if TYPE_CHECKING:
    from trees_service.table.contract.replies import ModelPair, SharedErrors


def shared_errors(
    names: list[str], outputs: list[Outputs], observed: Observations, classes: int
) -> SharedErrors:
    """They are counted by rows, whatever the rows' weights."""
    targets = observed.targets
    couples = list(combinations(range(len(names)), 2))
    if not classes:
        residuals = observed.expected(np.concatenate(outputs)) - targets
        return {
            "models": names,
            "pairs": [_correlated([names[i], names[j]], residuals[[i, j]]) for i, j in couples],
        }
    says = np.array([likeliest_class(one) for one in outputs], np.int64)
    wrong = says != targets
    patterns = np.zeros(len(targets), np.int64)
    for answers in says:
        patterns = np.unique(patterns * classes + answers, return_inverse=True)[1]
    cells = patterns * classes + targets.astype(np.int64)
    counts = np.bincount(cells, minlength=(patterns.max() + 1) * classes).reshape(-1, classes)
    return {
        "models": names,
        "wrongCounts": np.bincount(wrong.sum(axis=0), minlength=len(names) + 1).tolist(),
        "patterns": len(counts),
        "ceiling": float(counts.max(axis=1).sum() / len(targets)),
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
