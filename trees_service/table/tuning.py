"""The `tune` operation."""

from __future__ import annotations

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
from trees_service.table import budget, scoring, training
from trees_service.table.dataset import Dataset
from trees_service.table.requests import TuneRequest
from trees_service.table.specs import BaseSpec

if TYPE_CHECKING:
    from trees_service.table.replies import Candidate, TuneReply

Grid = dict[str, list[Any]]


def tune(call: Call) -> TuneReply:
    request = parse(TuneRequest, call.body)
    by = request.choose_by
    if by == "outOfBag" and request.model.kind != "forest":
        raise InvalidRequest("Only a forest has an out-of-bag score.", "/chooseBy")
    _check_grid(request.model, request.grid or {})
    data = Dataset(request, needs_validation=by == "validation")
    model = data.filled(request.model)
    grid = request.grid or _usual_grid(request.model, len(data.features))
    choices = [dict(zip(grid, values)) for values in product(*grid.values())]
    specs = [_with(model, choice) for choice in choices]
    budget.check_work(data.problem.table, (spec for spec, _ in training.families(specs)))

    steps = budget.Steps(call.progress if request.progress else None, len(specs))
    found: dict[int, Candidate] = {}
    for index, fit in training.fit_all(data.problem, specs):
        found[index] = {"settings": choices[index], **scoring.scored(data, fit), "cost": fit.cost}
        steps.advance()
    candidates = [found[index] for index in range(len(specs))]

    scores = {
        i: score for i, entry in enumerate(candidates) if (score := entry["scores"][by]) is not None
    }
    if not scores:
        raise InvalidTable("No training row was left out of any bag. Use more trees.", "/chooseBy")
    best = list(scores)[scoring.first_best(list(scores.values()), data.classifies)]
    if len(candidates) > 1:
        candidates[best]["seen"][by] = "chosen"
    for index, candidate in enumerate(candidates):
        if index != best and not request.reveal_test:
            del candidate["scores"]["test"]
    return {
        "data": data.summary(),
        "tried": len(candidates),
        "candidates": candidates,
        "chosen": {
            "index": best,
            **candidates[best],
            "inflation": scores[best] - candidates[best]["scores"]["test"],
            "model": specs[best].model_dump(by_alias=True),
        },
        "settings": data.settings(model=model.model_dump(by_alias=True), grid=grid),
    }


def _with(model: BaseSpec, settings: dict[str, Any]) -> BaseSpec:
    return parse(type(model), model.model_dump(by_alias=True, exclude_none=True) | settings)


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
        "boosting": {"maxDepth": [2, 3, 4, 6], "rounds": [25, 50, 100, 200]},
    }
    given = model.model_dump(by_alias=True, exclude_unset=True)
    return {key: values for key, values in grids[model.kind].items() if key not in given}
