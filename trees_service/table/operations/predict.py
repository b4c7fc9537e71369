"""The `predict` operation."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trees_service.protocol.call import Call
from trees_service.protocol.validation import parse
from trees_service.table.contract.requests import PredictRequest
from trees_service.table.core.model.loading import loaded
from trees_service.table.ingest.new_rows import exposure_of, read_rows, threshold_for
from trees_service.table.ingest.reading.source import give_back_memory, open_cells
from trees_service.table.operations.answers import class_keys, predictions_of
from trees_service.table.workers import Workers

if TYPE_CHECKING:
    from trees_service.table.contract.replies import PredictReply


def predict(call: Call) -> PredictReply:
    request = parse(PredictRequest, call.body)
    predictor = loaded(request.model)
    threshold = threshold_for(predictor, request.threshold)
    with Workers(request.threads) as workers:
        cells = open_cells(request, predictor.missing)
        given, exposure = read_rows(predictor, cells, workers), exposure_of(predictor, cells)
        empty_rows = cells.table.empty_rows
        del cells
        give_back_memory(request)
        outputs = predictor.model.predict(given.encoded, workers)
        if exposure is not None:
            outputs *= exposure
        interval = predictor.interval
        ends = interval and interval.ends(given.encoded, outputs[0], exposure, workers)

    predictions, probabilities = predictions_of(outputs, predictor.labels, threshold)
    reply: PredictReply = {
        "target": predictor.target,
        "task": predictor.task,
        "predictions": predictions,
        "probabilities": probabilities,
        "unseenLevels": given.unseen,
        "warnings": given.warnings,
    }
    if predictor.quantile:
        reply["quantile"] = predictor.quantile
    if interval and ends:
        reply["interval"] = interval.share
        reply["lower"], reply["upper"] = (end.tolist() for end in ends)
    if empty_rows:
        reply["emptyRows"] = empty_rows
    reply.update(class_keys(predictor.labels))
    return reply
