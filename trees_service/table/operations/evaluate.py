"""The `evaluate` operation."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from trees_service.protocol.call import Call
from trees_service.protocol.errors import InvalidTable, quoted
from trees_service.protocol.validation import parse
from trees_service.table.contract.requests import EvaluateRequest
from trees_service.table.data.target import targets_for_labels
from trees_service.table.evaluation.curves import curves
from trees_service.table.evaluation.figures import figures
from trees_service.table.evaluation.uncertainty import Sampling
from trees_service.table.learners.losses import Loss
from trees_service.table.model import inputs, storage
from trees_service.table.reading.source import open_cells
from trees_service.table.reading.totals import refuse_totals
from trees_service.table.workers import Workers

if TYPE_CHECKING:
    from trees_service.table.contract.replies import EvaluateReply


def evaluate(call: Call) -> EvaluateReply:
    request = parse(EvaluateRequest, call.body)
    record = request.model
    model, encoder = storage.loaded(record)
    threshold, classes = inputs.threshold_for(model, request.threshold), model.classes
    cells = open_cells(request, record.missing)
    column = cells.table.column(record.target, "/table")
    refuse_totals(cells, column)
    every = targets_for_labels(cells, column, record.labels, record.target_reading)
    rows = (~np.isnan(every)).nonzero()[0]
    if not len(rows):
        raise InvalidTable(f"The target {quoted(column.name)} is missing in every row.", "/table")
    with Workers(request.threads) as workers:
        given = inputs.inputs_for(model, encoder, cells, workers)
        outputs, targets = model.predict(given.bins.take(rows, axis=1), workers), every.take(rows)

    guess = Loss(classes).ideal(targets).mean(axis=1, keepdims=True).repeat(len(rows), axis=1)
    reply: Any = {
        "target": record.target,
        "task": record.task,
        "rows": len(rows),
        "droppedRows": len(every) - len(rows),
        "metrics": figures(outputs, targets, classes, Sampling(len(rows)), threshold),
        "baseline": figures(guess, targets, classes, Sampling(len(rows))),
        **curves(outputs, targets, classes),
        "unseenLevels": given.unseen,
        "warnings": given.warnings,
    }
    if classes == 2:
        reply["negative"], reply["positive"] = record.labels
        reply["threshold"] = threshold
    elif classes:
        reply["classes"] = list(record.labels)
    whole: EvaluateReply = reply
    return whole
