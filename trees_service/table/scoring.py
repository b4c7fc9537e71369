"""Scores and the figures behind them. An undefined figure is None, with a reason."""

from __future__ import annotations

from math import inf, isfinite
from typing import TYPE_CHECKING, Any

import numpy as np

from trees_service.table.arrays import Floats
from trees_service.table.dataset import Dataset
from trees_service.table.learning.problem import Fit

if TYPE_CHECKING:
    from trees_service.table.replies import Metrics, Scored


def losses(outputs: Floats, targets: Floats, classifies: bool) -> Floats:
    """For each row, 1 if it is classified wrongly; or its squared error."""
    return (
        ((outputs > 0.5) != targets).astype(np.float64) if classifies else (outputs - targets) ** 2
    )


def score_of(row_losses: Floats, classifies: bool) -> Any:
    """Accuracy or RMSE, over the last axis."""
    total, rows = row_losses.sum(axis=-1), row_losses.shape[-1]
    return ((rows - total) / rows if classifies else np.sqrt(total / rows)).tolist()


def part_scores(data: Dataset, outputs: Floats) -> Any:
    """The score on each part, from outputs for all the rows."""
    row_losses = losses(outputs, data.targets, data.classifies)
    return {name: score_of(row_losses[part], data.classifies) for name, part in data.parts.items()}


def scored(data: Dataset, fit: Fit) -> Scored:
    """A fit's scores, with the training score marked as seen."""
    record: Scored = {"scores": part_scores(data, fit.outputs), "seen": {"train": "fitted"}}
    if fit.out_of_bag is not None:
        covered = ~np.isnan(fit.out_of_bag)
        row_losses = losses(fit.out_of_bag[covered], data.problem.targets[covered], data.classifies)
        record["scores"]["outOfBag"] = (
            score_of(row_losses, data.classifies) if covered.any() else None
        )
        record["outOfBag"] = {
            "rows": int(covered.sum()),
            "coverage": float(covered.mean()),
            "reason": None if covered.any() else "Every tree drew every training row.",
        }
    return record


def first_best(scores: list[float], classifies: bool) -> int:
    return scores.index(max(scores) if classifies else min(scores))


def metrics(outputs: Floats, targets: Floats, classifies: bool) -> Metrics:
    """What one score hides."""
    reasons: dict[str, str] = {}

    def ratio(name: str, part: float, whole: float, reason: str) -> float | None:
        value = float(part) / float(whole) if whole else inf
        if not isfinite(value):
            reasons[name] = reason
        return value if isfinite(value) else None

    if not classifies:
        errors = outputs - targets
        spread = ((targets - targets.mean()) ** 2).sum() if targets.min() < targets.max() else 0
        r2 = ratio("r2", spread - float(errors @ errors), spread, "The test targets do not vary.")
        return {"mae": float(abs(errors).mean()), "r2": r2, "undefined": reasons}
    tn, fp, fn, tp = np.bincount(2 * (targets == 1) + (outputs > 0.5), minlength=4).tolist()
    negatives = np.sort(outputs[targets == 0])
    positives = np.sort(outputs[targets == 1])
    # Pairs in which the positive row is ranked higher; a tie counts half.
    wins = (
        negatives.searchsorted(positives) + negatives.searchsorted(positives, "right")
    ).sum() / 2
    return {
        "confusion": {
            "truePositive": tp,
            "falsePositive": fp,
            "falseNegative": fn,
            "trueNegative": tn,
        },
        "precision": ratio("precision", tp, tp + fp, "No test row is predicted positive."),
        "recall": ratio("recall", tp, tp + fn, "No test row is positive."),
        "auc": ratio("auc", wins, len(negatives) * len(positives), "The test rows lack a class."),
        "undefined": reasons,
    }
