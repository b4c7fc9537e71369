"""The `fit` operation."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from trees_service.protocol.call import Call
from trees_service.protocol.errors import InvalidRequest
from trees_service.protocol.validation import parse
from trees_service.table import budget, training
from trees_service.table.arrays import Floats
from trees_service.table.dataset import Dataset
from trees_service.table.lineup import Lineup
from trees_service.table.model_format import FORMAT
from trees_service.table.prediction import member_outputs
from trees_service.table.requests import FitRequest
from trees_service.table.specs import StackSpec
from trees_service.table.storing import stored_trees

if TYPE_CHECKING:
    from trees_service.table.replies import FitReply


def fit(call: Call) -> FitReply:
    request = parse(FitRequest, call.body)
    if isinstance(request.model, StackSpec) and request.model.fit_on == "validation":
        message = 'fit trains on all rows, so it has none for validation. Use "outOfFold".'
        raise InvalidRequest(message, "/model/fitOn")
    data = Dataset(request)
    lineup, problem = Lineup(data, [request.model], ["/model"]), data.problem
    budget.check_nodes(problem.table.rows, lineup.bases)
    lineup.plan(lineup.bases, call.progress if request.progress else None)
    ensembles = [training.ensemble(problem, spec) for spec in lineup.bases]

    model: Any = {
        "format": FORMAT,
        "kind": request.model.kind,
        "task": data.task,
        "target": data.target.name,
        "labels": data.target.labels,
        "missing": request.missing,
        "features": [f.model_dump(by_alias=True, exclude_unset=True) for f in data.features],
        "members": [
            {
                "kind": spec.kind,
                "start": ensemble.start,
                "trees": [
                    tree
                    for batch in ensemble.batches
                    for tree in stored_trees(batch, data.classifies and spec.kind == "forest")
                ],
            }
            for spec, ensemble in zip(lineup.bases, ensembles)
        ],
    }

    def outputs() -> Floats:
        return np.array(
            [
                member_outputs(spec.kind, ensemble.start, ensemble.batches, data.classifies)
                for spec, ensemble in zip(lineup.bases, ensembles)
            ]
        )

    for stack in lineup.stacks:
        model["layer"] = lineup.layer(stack, outputs)._asdict()
    settings = data.settings(model=lineup.settings()[0])
    return {"data": data.summary(), "settings": settings, "model": model}
