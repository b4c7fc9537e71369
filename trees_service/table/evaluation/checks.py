"""The three usual ways in which a score lies. Each is measured by comparing again."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import hypot
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from trees_service.protocol.errors import ServiceError
from trees_service.table.arrays import Floats
from trees_service.table.contract.splits import SplitSettings
from trees_service.table.core.folds import Dependence
from trees_service.table.core.statistics import midranks
from trees_service.table.evaluation.comparison import Comparison
from trees_service.table.evaluation.metrics import RowMetric
from trees_service.table.evaluation.uncertainty import Sampling, t_tails
from trees_service.table.ingest import dependence, partition
from trees_service.table.ingest.binned import BinnedSplit
from trees_service.table.ingest.dataset import Dataset
from trees_service.table.ingest.leaks import leaking_columns

if TYPE_CHECKING:
    from trees_service.table.contract.replies import Check

_MEASURED = {"group": 2, "time": 1}  # the likeliest suspects of each kind
_LISTED = 5
_LEVEL = 0.02  # two-sided, and several checks have a try
# A change matters if it takes this share of the lead over the baseline, or adds this share to the
# error. Any good feature is missed when left out, so a leak must be missed more.
_LEAST_LOSS, _LEAST_GROWTH = 0.15, {"group": 0.1, "time": 0.1, "leak": 1.0}


class Suspicion(NamedTuple):
    kind: Literal["group", "time", "leak"]
    columns: list[str]
    dataset: Callable[[], Dataset] | str  # on which to compare again; or why not to


def suspicions(data: Dataset, binned: BinnedSplit, measuring: bool) -> list[Suspicion]:
    """`binned` is the dataset's first split."""
    own = data.dependence.column if data.dependence else None
    columns = [column for column in (*data.columns, *data.others) if column.name != own]
    targets = data.target.values.take(data.rows)
    groups = dependence.suspected_groups(columns, data.rows, targets, data.classes)
    found = []
    for suspects in (groups, dependence.suspected_times(columns, data.rows)):
        for rank, suspect in enumerate(suspects[:_LISTED]):
            is_likely = rank < _MEASURED[suspect.kind]
            dataset = partial(_respecting, data, suspect) if is_likely else "Others were likelier."
            found.append(Suspicion(suspect.kind, [suspect.column], dataset))

    # A subject's name gives its target away too, and a group's check says more about that.
    names = [name for name in leaking_columns(binned) if name not in [g.column for g in groups[:1]]]
    if names:  # they are left out together, or each would stand in for the other
        found.append(Suspicion("leak", names[:_LISTED], partial(data.without, names)))
    if not measuring:
        return [one._replace(dataset="The request turns checks off.") for one in found]
    return found


def _respecting(data: Dataset, suspect: Dependence) -> Dataset:
    """As the request's `split` would be, if it named this column and nothing else."""
    asked = {suspect.kind: suspect.column, "seed": getattr(data.division, "seed", 0)}
    folds = partition.usual_folds(data.target, data.rows, len(data.columns))
    division = SplitSettings.model_validate(asked).filled(data.classes > 0, folds)
    divided = data.divided_by(division, suspect)
    return divided.without([suspect.column]) if suspect.kind == "group" else divided


def measured(
    suspicion: Suspicion, first: Comparison, compare_on: Callable[[Dataset], Comparison]
) -> list[Check]:
    """One for each of its columns."""
    check: Check = {
        "kind": suspicion.kind,
        "column": "",
        "test": None,
        "metricTest": None,
        "beatsBaseline": None,
        "changesAnswer": False,
        "skipped": None,
    }
    if isinstance(suspicion.dataset, str):
        check["skipped"] = suspicion.dataset
    else:
        try:
            check |= _outcome(suspicion.kind, first, compare_on(suspicion.dataset()))
        except ServiceError as error:  # too few rows for that split, say; the rest still stands
            check["skipped"] = error.message
    return [check | {"column": name} for name in suspicion.columns]


def _outcome(kind: str, first: Comparison, again: Comparison) -> Any:
    judge = again.judge
    return {
        "test": judge.score(again.chosen, judge.plain),
        "metricTest": judge.score(again.chosen),
        "beatsBaseline": again.beats_baseline,
        "changesAnswer": _is_worse(again, first, _LEAST_GROWTH[kind]),
    }


def _is_worse(again: Comparison, first: Comparison, growth: float) -> bool:
    """By enough to matter, and by more than independent rows and a harmless column would give."""
    metric = first.metric
    old, new = (one.judge.terms(one.chosen) for one in (first, again))
    score, baseline = metric.score(old), first.judge.score(first.judge.baseline)
    loss = metric.gain(score, metric.score(new))
    error_left = 1 - score if metric.higher_is_better else score
    if loss <= min(_LEAST_LOSS * abs(metric.gain(score, baseline)), growth * error_left):
        return False
    if metric.higher_is_better:
        return _differ(new, old)
    if _differ(old, new):
        return True
    # A few huge errors would blunt the test, so their ranks get a try too. With classes, ranks
    # would only follow the commonest class, whose small losses shift with any change of model.
    if first.data.classes or not isinstance(metric, RowMetric):
        return False
    losses = [metric.by_row(one.chosen, one.judge.observed) for one in (first, again)]
    return _differ(*np.split(midranks(np.concatenate(losses)), [len(old)]))


def _differ(lower: Floats, higher: Floats) -> bool:
    gap = float(higher.mean() - lower.mean())
    error = hypot(*(Sampling(len(terms)).standard_error(terms) for terms in (lower, higher)))
    degrees = Sampling(min(len(lower), len(higher))).degrees
    return gap > 0 and degrees > 0 and (not error or t_tails(gap / error, degrees) < _LEVEL)
