"""The `tune` operation."""

from __future__ import annotations

from copy import deepcopy
from itertools import product
from math import ceil, prod
from typing import TYPE_CHECKING, Any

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
from trees_service.table.contract import budget
from trees_service.table.contract.requests import TuneRequest
from trees_service.table.contract.specs import BaseSpec
from trees_service.table.data.dataset import Dataset
from trees_service.table.evaluation.scoring import Judge
from trees_service.table.learners import sizing, training
from trees_service.table.learners.problem import Problem
from trees_service.table.workers import Workers

if TYPE_CHECKING:
    from trees_service.table.contract.replies import Candidate, TuneReply

Grid = dict[str, list[Any]]


def tune(call: Call) -> TuneReply:
    request = parse(TuneRequest, call.body)
    by = request.choose_by
    if by == "outOfBag" and request.model.kind != "forest":
        raise InvalidRequest("Only a forest has an out-of-bag score.", "/chooseBy")
    _check_grid(request.model, request.grid or {})
    with Workers(request.threads, call.progress if request.progress else None) as workers:
        data = Dataset(request, workers, needs_validation=by == "validation")
        problem, judge = Problem.of(data, workers), Judge(data, request.metric)
        grid = request.grid or _usual_grid(request.model, problem.features)
        choices = [dict(zip(grid, values)) for values in product(*grid.values())]
        place = "/grid" if "criterion" in grid else "/model"
        # Filled last, since some defaults depend on which settings are given.
        specs = [_with(request.model, choice).filled(problem.size, place) for choice in choices]
        largest = [spec for spec, _ in training.families(specs)]
        budget.check_work(largest, problem.size)
        sizing.check_memory(problem, largest)
        workers.expect(sum(budget.trees_grown(spec, problem.size) for spec in largest))
        found: dict[int, Candidate] = {
            index: {"settings": choices[index], **judge.scored(result), "cost": result.cost}
            for index, result in training.staged_fits(problem, specs, data.bins)
        }
    candidates = [found[index] for index in range(len(specs))]

    scores = {
        i: score for i, entry in enumerate(candidates) if (score := entry["scores"][by]) is not None
    }
    if not scores:
        raise InvalidTable("No training row was left out of any bag. Use more trees.", "/chooseBy")
    best = list(scores)[judge.metric.first_best(list(scores.values()))]
    if len(candidates) > 1:
        candidates[best]["seen"][by] = "chosen"
    for index, candidate in enumerate(candidates):
        if index != best and not request.reveal_test:
            del candidate["scores"]["test"]
    fixed = {key: value for key, value in specs[best].settings().items() if key not in grid}
    return {
        "data": data.summary(problem.warnings),
        "tried": len(candidates),
        "candidates": candidates,
        "chosen": {
            "index": best,
            **deepcopy(candidates[best]),
            "inflation": scores[best] - candidates[best]["scores"]["test"],
            "model": specs[best].settings(),
        },
        "settings": data.settings(model=fixed, grid=deepcopy(grid)),
    }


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
    }
    given = model.model_dump(by_alias=True, exclude_unset=True)
    return {key: values for key, values in grids[model.kind].items() if key not in given}
