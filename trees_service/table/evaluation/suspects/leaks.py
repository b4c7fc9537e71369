"""Columns that alone give the target away."""

from collections.abc import Collection

import numpy as np

from trees_service.table.arrays import Integers
from trees_service.table.evaluation.suspects.evidence import Evidence, Suspect

_FEWEST_ROWS = 20
# What such a column may leave unexplained. Of classes: the share of neighbours that differ, which
# is twice the error, and that share beside what chance gives. Of numbers: 1 − R², on ranks.
_CLASS_CHANGES, _OF_CHANCE, _NUMBER_ERROR = 0.03, 0.2, 0.015


def suspected_leaks(
    evidence: Evidence, times: Collection[str], groups: Collection[str], moments: Integers | None
) -> list[Suspect]:
    """The features by which a row's neighbour nearly always has its target, as one suspect.

    A group gives its target away too, but its own check says more about that. So does a time, with
    a trend; but whether a date is there at all may be a leak, as with a date of cancelling.
    `moments` order the table's rows in time, if it has one.
    """
    features, rows = evidence.features, len(evidence.targets)
    if rows < _FEWEST_ROWS or len(evidence.data.columns) == 1:  # a lone feature is meant to tell
        return []
    is_time = np.array([one.name in times or one.kind == "date" for one in features])
    bins = np.where(is_time[:, None], evidence.bins > 0, evidence.bins)
    orders = bins.argsort(axis=1, kind="stable")
    if moments is not None:
        orders = np.vstack([orders, moments.take(evidence.sample).argsort(kind="stable")])
    steps = np.diff(evidence.targets.take(orders))
    if evidence.data.classes:
        counts = np.unique(evidence.targets, return_counts=True)[1]
        needed = len(counts) - 1  # even sorted classes change this often
        by_chance = rows - counts @ counts / rows
        if by_chance - needed < _FEWEST_ROWS / 2:
            return []
        errors = np.count_nonzero(steps, axis=1) - needed
        most = min(_CLASS_CHANGES * rows, _OF_CHANCE * by_chance)
    else:
        errors, most = (steps**2).mean(axis=1), _NUMBER_ERROR * 2 * evidence.targets.var()
        if not most:  # with an exposure, all rates may be equal
            return []
    if moments is not None:  # a feature that does little better than the time only has its trend
        most = min(most, errors[-1] / 2)
    names = [feature.name for feature, error in zip(features, errors) if error <= most]
    leaks = [name for name in names if name not in groups]
    return [Suspect("leak", leaks)] if leaks else []
