"""What one score hides. An undefined figure is None, with a reason."""

from __future__ import annotations

from math import inf, isfinite
from typing import TYPE_CHECKING, Any

import numpy as np

from trees_service.table.arrays import Floats, Outputs
from trees_service.table.core.model.models import likeliest_class
from trees_service.table.core.observations import Observations
from trees_service.table.evaluation.metrics import Metric, metrics_for
from trees_service.table.evaluation.uncertainty import Sampling

if TYPE_CHECKING:
    from trees_service.table.contract.replies import Confusion, Metrics


def terms_of(
    metric: Metric, outputs: Outputs, observed: Observations, guess: Outputs | None
) -> Floats:
    """`guess` is the baseline, if it differs from fold to fold. That must not rank any row."""
    if guess is not None and metric.ranks:
        outputs = (outputs - guess).round(12)
    return metric.terms(outputs, observed)


def figures(
    outputs: Outputs,
    observed: Observations,
    classes: int,
    sampling: Sampling,
    threshold: float = 0.5,
    guess: Outputs | None = None,
    own: Metric | None = None,
) -> Metrics:
    """`own` is a metric to give beside the usual ones."""
    found: Any = {}
    intervals, rough, reasons = {}, [], {}
    usual = metrics_for(classes, threshold)
    for metric in [*usual, own] if own and own.name not in [one.name for one in usual] else usual:
        terms = terms_of(metric, outputs, observed, guess)
        found[metric.name] = None if np.isnan(terms[0]) else metric.score(terms)
        if found[metric.name] is None:
            reasons[metric.name] = "The test rows hold only one class."
        elif sampling.units < 2:
            reasons["interval"] = f"There is only one test {'group' if len(terms) > 1 else 'row'}."
        else:
            *intervals[metric.name], holds = metric.interval(terms, observed, sampling)
            rough += [metric.name] * (not holds)

    def ratio(name: str, part: float, whole: float, reason: str) -> None:
        value = float(part) / float(whole) if whole else inf
        found[name] = value if isfinite(value) else None
        if not isfinite(value):
            reasons[name] = reason

    targets = observed.targets
    if not classes:
        errors = observed.expected(outputs)[0] - targets
        spread = observed.mean((targets - observed.mean(targets)) ** 2) if np.ptp(targets) else 0
        ratio("r2", spread - observed.mean(errors**2), spread, "The test targets do not vary.")
    else:
        cells = (classes * targets + likeliest_class(outputs, threshold)).astype(np.int64)
        counts = np.bincount(cells, counting_weights(observed), classes**2).reshape(
            classes, classes
        )
        found["confusionMatrix"] = counts.tolist()
        if classes == 2:
            (tn, fp), (fn, tp) = counts.tolist()
            found["confusion"] = confusion(tp, fp, fn, tn)
            ratio("precision", tp, tp + fp, "No test row is predicted positive.")
            ratio("recall", tp, tp + fn, "No test row is positive.")
        else:  # means over the classes that the rows hold; one never predicted has precision 0
            held = counts.sum(axis=1).nonzero()[0]
            precisions = counts.diagonal()[held] / counts.sum(axis=0)[held].clip(1e-300)
            found |= {"precision": float(precisions.mean()), "recall": found["balancedAccuracy"]}
    metrics: Metrics = found | {"intervals": intervals, "rough": rough, "undefined": reasons}
    return metrics


def counting_weights(observed: Observations) -> Floats | None:
    """What each row counts as in a table of counts. Without weights those stay whole."""
    return None if observed.weights is None else observed.row_shares


def confusion(tp: float, fp: float, fn: float, tn: float) -> Confusion:
    return {"truePositive": tp, "falsePositive": fp, "falseNegative": fn, "trueNegative": tn}
