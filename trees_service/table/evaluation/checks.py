"""Whether a suspect makes the score lie. Each is measured by comparing the models again."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence, Set
from math import hypot
from typing import TYPE_CHECKING, Any

import numpy as np

from trees_service.protocol.errors import ServiceError
from trees_service.table.arrays import Floats
from trees_service.table.contract.splits import SplitSettings
from trees_service.table.core.folds import Dependence
from trees_service.table.core.statistics import midranks
from trees_service.table.evaluation.comparison import Comparison
from trees_service.table.evaluation.metrics import RowMetric
from trees_service.table.evaluation.suspects.evidence import Suspect
from trees_service.table.evaluation.uncertainty import Sampling, t_tails
from trees_service.table.ingest import partition
from trees_service.table.ingest.dataset import Dataset

if TYPE_CHECKING:
    from trees_service.table.contract.replies import Check

# Compares the models on a dataset; with their importance, if that is asked for.
CompareOn = Callable[[Dataset, bool], Comparison]

MAY_BE_A_CATEGORY = "No other feature tells its values apart, so it may only be a category."
_MEASURED = {"group": 2, "time": 1, "copies": 1, "leak": 1}  # the likeliest suspects of each kind
_LISTED = 5
_LEVEL = 0.02  # two-sided, and several checks have a try
# A change matters if it takes this share of the lead over the baseline, or adds this share to the
# error. Any good feature is missed when left out, so a leak must be missed more.
_LEAST_LOSS, _LEAST_GROWTH, _LEAST_GROWTH_OF_A_LEAK = 0.15, 0.1, 1.0
_FEW_COLUMNS, _NEARLY_ALL = 3, 0.95  # that hold this share of a model's importance
_MOST_LOOKS = 4  # for a leak that other columns repeat


def planned(suspects: Sequence[Suspect], measuring: bool) -> list[tuple[Suspect, str | None]]:
    """Each suspect to list, and the reason if it is not to be measured."""
    found, ranks = [], Counter[str]()
    for suspect in suspects:
        ranks[suspect.kind] += 1
        why_not = "Others were likelier." if ranks[suspect.kind] > _MEASURED[suspect.kind] else None
        if suspect.kind == "group" and not suspect.keys:
            why_not = MAY_BE_A_CATEGORY
        if ranks[suspect.kind] <= _LISTED:
            found.append(
                (suspect, why_not or (None if measuring else "The request turns checks off."))
            )
    return found


def measured(
    plan: Sequence[tuple[Suspect, str | None]], first: Comparison, compare_on: CompareOn | None
) -> list[Check]:
    """One for each suspect's column. `compare_on` is None if the request turns checks off."""
    found: list[Check] = []
    honest = first  # or else the comparison under the first split that changes the answer
    splits = [entry for entry in plan if entry[0].kind != "leak"]
    for suspect, skipped in splits:
        checks, again = _checks(suspect, skipped, first, compare_on)
        found += checks
        if honest is first and again and checks[0]["changesAnswer"]:
            honest = again
    times = time_columns(first.data, found)
    leak, skipped = next(((one, why) for one, why in plan if one.kind == "leak"), (None, None))
    if compare_on and not leak and honest is first:
        names = _relied_on(first, times)  # they may give the target away together, as parts do
        leak = Suspect("leak", names) if 0 < len(names) <= _FEW_COLUMNS else None
    if leak is None:
        return found
    checks, clean = _checks(leak, skipped, honest, compare_on, times)
    if honest is first and clean and checks[0]["changesAnswer"]:
        # The leak kept the score up under every split, so those are measured again without it.
        anew = (_checks(*entry, clean, compare_on)[0][0] for entry in splits)
        found = [new if new["changesAnswer"] else old for old, new in zip(found, anew)]
    if honest is not first and not checks[0]["changesAnswer"]:
        # It may only carry the group or the trend, and its figures would be mostly theirs.
        checks, _ = _checks(leak, "Another check's change hides this one's.", honest, compare_on)
    return found + checks


def time_columns(data: Dataset, checks: Sequence[Check]) -> set[str | None]:
    """The columns that hold times. Such a column may carry a trend, which is no leak."""
    names = {check["column"] for check in checks if check["kind"] == "time"}
    names |= {column.name for column in data.columns if column.kind == "date"}
    return names | {data.dependence.column} if data.dependence else names


def _relied_on(found: Comparison, times: Set[str | None]) -> list[str]:
    """The columns on which a nearly perfect score rests; or none, if they cannot be a leak."""
    names = found.leading_columns(_NEARLY_ALL) if found.is_nearly_perfect else []
    return names if len(names) < len(found.data.columns) and times.isdisjoint(names) else []


def _checks(
    suspect: Suspect,
    skipped: str | None,
    first: Comparison,
    compare_on: CompareOn | None,
    times: Set[str | None] = frozenset(),
) -> tuple[list[Check], Comparison | None]:
    """A check for each of the suspect's columns, and the comparison that measured them, if any."""
    names, again = suspect.columns, None
    check: Check = {
        "kind": suspect.kind,
        "column": None,
        "test": None,
        "metricTest": None,
        "beatsBaseline": None,
        "changesAnswer": False,
        "skipped": skipped,
    }
    try:
        if compare_on and not skipped and suspect.kind == "leak":
            names, again = _without_leaks(first.data, names, compare_on, times)
            check |= _outcome(first, again, _LEAST_GROWTH_OF_A_LEAK)
        elif compare_on and not skipped:
            again = compare_on(_respecting(first.data, suspect), False)
            check |= _outcome(first, again, _LEAST_GROWTH)
    except ServiceError as error:  # too few rows for that split, say; the rest still stands
        check["skipped"] = error.message
    return [check | {"column": name} for name in names] or [check], again


def _respecting(data: Dataset, suspect: Suspect) -> Dataset:
    """As the request's `split` would be, if it named this suspect and nothing else."""
    assert suspect.keys
    name = suspect.columns[0] if suspect.columns else suspect.kind
    dependence = Dependence("time" if suspect.kind == "time" else "group", name, suspect.keys())
    asked = {dependence.kind: name, "seed": getattr(data.division, "seed", 0)}
    folds = partition.usual_folds(data.target, data.rows, len(data.columns))
    division = SplitSettings.model_validate(asked).filled(data.classes > 0, folds)
    divided = data.divided_by(division, dependence)
    return divided.without(suspect.columns) if suspect.kind == "group" else divided


def _without_leaks(
    data: Dataset, names: list[str], compare_on: CompareOn, times: Set[str | None]
) -> tuple[list[str], Comparison]:
    """While the score stays nearly perfect, the columns that it then rests on go too."""
    again = compare_on(data.without(names), True)
    for _ in range(_MOST_LOOKS - 1):
        if not (more := _relied_on(again, times)):
            break
        names = [*names, *more]
        again = compare_on(data.without(names), True)
    return names, again


def _outcome(first: Comparison, again: Comparison, growth: float) -> Any:
    judge = again.judge
    return {
        "test": judge.score(again.chosen, judge.plain),
        "metricTest": judge.score(again.chosen),
        "beatsBaseline": again.beats_baseline,
        "changesAnswer": _is_worse(again, first, growth),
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
