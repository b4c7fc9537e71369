"""The `predict` operation."""

from __future__ import annotations

import gc
from typing import TYPE_CHECKING, Any

import numpy as np

from trees_service.protocol.call import Call
from trees_service.protocol.validation import parse
from trees_service.table.arrays import Outputs
from trees_service.table.contract.requests import PredictRequest
from trees_service.table.model import inputs, storage
from trees_service.table.model.models import likeliest_class
from trees_service.table.reading.source import give_back_memory, open_cells
from trees_service.table.workers import Workers

if TYPE_CHECKING:
    from trees_service.table.contract.replies import PredictReply


def predict(call: Call) -> PredictReply:
    request = parse(PredictRequest, call.body)
    record = request.model
    model, encoder = storage.loaded(record)
    threshold = inputs.threshold_for(model, request.threshold)
    with Workers(request.threads) as workers:
        given = inputs.inputs_for(model, encoder, open_cells(request, record.missing), workers)
        give_back_memory(request)
        outputs = model.predict(given.bins, workers)

    numbers: Any = _lists_by_row(outputs) if len(outputs) > 1 else outputs[0].tolist()
    reply: PredictReply = {
        "target": record.target,
        "task": record.task,
        "predictions": numbers,
        "probabilities": None,
        "unseenLevels": given.unseen,
        "warnings": given.warnings,
    }
    if given.empty_rows:
        reply["emptyRows"] = given.empty_rows
    if model.classes:
        guesses = likeliest_class(outputs, threshold).astype(np.int64)
        reply["predictions"] = np.array(record.labels, object).take(guesses).tolist()
        reply["probabilities"] = numbers
    if model.classes == 2:
        reply["positive"] = record.labels[1]
    elif model.classes:
        reply["classes"] = list(record.labels)
    return reply


def _lists_by_row(outputs: Outputs) -> list[list[float]]:
    """The collector would go through these lists again and again while they are made."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        lists: list[list[float]] = outputs.T.tolist()
    finally:
        if collecting:
            gc.enable()
    return lists
