"""The `tune` operation."""

from __future__ import annotations

from copy import deepcopy
from functools import partial
from itertools import product
from math import ceil, isnan, prod
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.call import Call
from trees_service.protocol.errors import (
    InvalidRequest,
    InvalidTable,
    LimitExceeded,
    ServiceError,
    pointer,
    quoted,
    suggestion,
)
from trees_service.protocol.validation import parse, wire_keys
from trees_service.table.arrays import Outputs
from trees_service.table.contract.requests import TuneRequest
from trees_service.table.contract.specs import BaseSpec, agreed, needs_numbers
from trees_service.table.core.learners.families import INNER_FOLDS, Family, families
from trees_service.table.core.learners.outcomes import Measures, trained_outcomes
from trees_service.table.evaluation.cross_validation import BinnedFold, CrossValidation
from trees_service.table.evaluation.metrics import Metric, plain_metric
from trees_service.table.evaluation.scoring import Scorer, Tally, score_of, scored
from trees_service.table.evaluation.suspects.search import suspect_warnings
from trees_service.table.ingest.preparing import read_dataset
from trees_service.table.operations import budget
from trees_service.table.operations.settings import metric_of, named_losses, settings_of
from trees_service.table.workers import Workers

if TYPE_CHECKING:
    from trees_service.table.contract.replies import Candidate, TuneReply

Grid = dict[str, list[Any]]

_LOSS_KEYS = "loss", "quantile"


class _Grid(NamedTuple):
    grid: Grid
    specs: list[BaseSpec]
    families: list[Family]
    steps: int


class _Search(NamedTuple):
    """On one split."""

    specs: list[BaseSpec]
    tallies: list[Tally]
    costs: list[int]
    best: int
    outputs: Outputs  # the best's, on the test rows
    warnings: list[str]


def tune(call: Call) -> TuneReply:
    request = parse(TuneRequest, call.body)
    by = request.choose_by
    if by == "outOfBag" and request.model.kind != "forest":
        raise InvalidRequest("Only a forest has an out-of-bag score.", "/chooseBy")
    if by == "outOfBag" and (request.split.group or request.split.time):
        message = "A forest's bags ignore groups and time, so choose by validation."
        raise InvalidRequest(message, "/chooseBy")
    _check_grid(request.model, request.grid or {})
    losses = {key: tried for key, tried in (request.grid or {}).items() if key in _LOSS_KEYS}
    by_loss = [_with(request.model, choice) for choice in _choices(losses)]
    with Workers(request.threads, call.progress if request.progress else None) as workers:
        data = read_dataset(request, workers, named_losses(by_loss))
        if by == "validation":
            data.need_validation()
        metric = metric_of(request, data, by_loss)
        folds = CrossValidation(
            data, workers, partial(_plan, request), needs_numbers([request.model])
        )
        workers.expect(folds.plan.steps)
        searches = folds.run(partial(_search, metric, by))
        workers.finish()

    data, grid = folds.data, folds.plan.grid
    candidates: list[Candidate] = [
        {"settings": choice, **scored(list(tallies), metric, data.classes), "cost": cost}
        for choice, cost, *tallies in zip(
            _choices(grid), searches[0].costs, *(search.tallies for search in searches)
        )
    ]
    best = metric.first_best([candidate["metricScores"][by] for candidate in candidates])
    if candidates[best]["scores"][by] is None:
        raise InvalidTable("No training row was left out of any bag. Use more trees.", "/chooseBy")
    if len(candidates) > 1:
        candidates[best]["seen"][by] = "chosen"
    chosen: Any = deepcopy(candidates[best])
    outputs = np.concatenate([search.outputs for search in searches], axis=1)
    observed = data.observed.take(data.tested)
    for key, measure in ("scores", plain_metric(data.classes)), ("metricScores", metric):
        score = measure.score(measure.terms(outputs, observed))
        chosen[key]["test"] = None if isnan(score) else score
    if not request.reveal_test:
        for candidate in candidates:
            del candidate["scores"]["test"], candidate["metricScores"]["test"]
        candidates[best] = deepcopy(chosen)
    model = agreed([search.specs[best].settings() for search in searches])
    warnings = list(suspect_warnings(data, folds.first.data))
    warnings += [warning for search in searches for warning in search.warnings]
    fixed = {key: value for key, value in model.items() if key not in grid}
    chosen |= {
        "byFold": [search.best for search in searches],
        "inflation": chosen["scores"][by] - chosen["scores"]["test"],
        "model": model,
    }
    return {
        "data": data.summary(folds.first.data.encoder, warnings),
        "tried": len(candidates),
        "candidates": candidates,
        "chosen": {"index": best} | chosen,
        "settings": settings_of(
            request, data, metric=metric.name, model=fixed, grid=deepcopy(grid)
        ),
    }


def _plan(request: TuneRequest, fold: BinnedFold, splits: int) -> _Grid:
    # The first fold settles it, since a date may offer more parts in one fold than in another.
    grid = request.grid = request.grid or _usual_grid(request.model, fold.size.features)
    place = "/grid" if "criterion" in grid else "/model"
    # Filled last, since some defaults depend on which settings are given.
    specs = [_with(request.model, choice).filled(fold.size, place) for choice in _choices(grid)]
    folds = INNER_FOLDS * (fold.is_nested and request.choose_by == "validation")
    planned = families(fold.data.training, specs, [folds] * len(specs))
    return _Grid(grid, specs, planned, budget.planned_steps(fold.data.training, planned, splits))


def _search(metric: Metric, by: str, fold: BinnedFold, plan: _Grid) -> _Search:
    scorer, count = Scorer(fold.data, metric), len(plan.specs)
    tallies, costs, scores = [Tally()] * count, [0] * count, dict[int, float | None]()
    warnings = list[str]()
    for index, result in trained_outcomes(
        fold.data.training, plan.families, Measures(fold.data.rows)
    ):
        warnings += result.warnings
        tallies[index], costs[index] = scorer.tally(result), result.cost
        scores[index] = score_of(tallies[index], metric, by)
        rivals = sorted(scores)  # the best so far, and this one
        best = rivals[metric.first_best([scores[rival] for rival in rivals])]
        scores = {best: scores[best]}
        if best == index:
            outputs = result.outputs[:, fold.data.parts["test"]].copy()
    return _Search(plan.specs, tallies, costs, best, outputs, warnings)


def _choices(grid: Grid) -> list[dict[str, Any]]:
    return [dict(zip(grid, values)) for values in product(*grid.values())]


def _with(model: BaseSpec, settings: dict[str, Any]) -> BaseSpec:
    return parse(type(model), model.settings() | settings)


def _check_grid(model: BaseSpec, grid: Grid) -> None:
    known = sorted(wire_keys(type(model)) - {"kind", "name"})
    for key in grid:
        if key not in known:
            hint = suggestion(key, known) or f" It has {', '.join(known)}."
            message = f"A {model.kind} model has no setting {quoted(key)}.{hint}"
            raise InvalidRequest(message, pointer("grid", key))
    if (size := prod(map(len, grid.values()))) > limits.TABLE_CANDIDATES:
        message = f"The grid has {size:,} candidates; the limit is {limits.TABLE_CANDIDATES:,}."
        raise LimitExceeded(message, "/grid")
    for key, values in grid.items():
        for index, value in enumerate(values):
            try:
                _with(model, {key: value})
            except ServiceError as error:
                raise type(error)(error.message, pointer("grid", key, index)) from None


def _usual_grid(model: BaseSpec, features: int) -> Grid:
    """A small grid over the settings that matter most, of those that the request leaves open."""
    drawn = sorted({ceil(features * share) for share in (0.15, 0.3, 0.6, 1)})
    grids: dict[str, Grid] = {
        "tree": {"maxDepth": [2, 3, 4, 6, 8, 12], "minLeaf": [1, 5, 20, 50]},
        "forest": {"features": drawn, "maxDepth": [4, 6, 8, 12, 16]},
        "boosting": {"maxDepth": [1, 2, 3, 4, 6, 8]},
        "linear": {"l2": [10_000, 1000, 100, 10, 1, 0.1]},
    }
    given = model.model_dump(by_alias=True, exclude_unset=True)
    return {key: values for key, values in grids[model.kind].items() if key not in given}
