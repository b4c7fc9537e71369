"""The `evaluate` operation."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from trees_service.protocol.call import Call
from trees_service.protocol.errors import InvalidTable, quoted
from trees_service.protocol.validation import parse
from trees_service.table.arrays import Floats
from trees_service.table.contract.requests import EvaluateRequest
from trees_service.table.core.links import LOG
from trees_service.table.core.model.loading import loaded
from trees_service.table.core.model.predictor import Predictor
from trees_service.table.core.observations import Observations
from trees_service.table.evaluation.curves import curves
from trees_service.table.evaluation.figures import figures
from trees_service.table.evaluation.metrics import (
    Mae,
    Metric,
    PinballLoss,
    PoissonDeviance,
    deciding_metric,
)
from trees_service.table.evaluation.uncertainty import Sampling
from trees_service.table.ingest.new_rows import exposure_column, read_rows, threshold_for
from trees_service.table.ingest.reading.cells import Cells
from trees_service.table.ingest.reading.source import open_cells
from trees_service.table.ingest.reading.table import Column
from trees_service.table.ingest.reading.totals import refuse_totals
from trees_service.table.ingest.target import known_column, targets_for_labels
from trees_service.table.ingest.weighting import read_weighting
from trees_service.table.operations.answers import class_keys
from trees_service.table.workers import Workers

if TYPE_CHECKING:
    from trees_service.table.contract.replies import EvaluateReply, IntervalCoverage


def evaluate(call: Call) -> EvaluateReply:
    request = parse(EvaluateRequest, call.body)
    predictor = loaded(request.model)
    threshold, classes = threshold_for(predictor, request.threshold), predictor.classes
    cells = open_cells(request, predictor.missing)
    targets = _targets(predictor, cells)
    weights_column = _weights_column(predictor, request.weights, cells)
    exposed_by, known = exposure_column(predictor, cells), known_column(predictor.exposure)
    weights, exposure, is_counted = read_weighting(
        cells, targets, weights_column, exposed_by, known
    )
    rows = is_counted.nonzero()[0]
    observed = Observations(targets, weights, exposure).take(rows)
    with Workers(request.threads) as workers:
        given = read_rows(predictor, cells, workers)
        encoded, interval = given.encoded.take(rows), predictor.interval
        outputs = predictor.model.predict(encoded, workers)
        predicted = observed.expected(outputs)[0]
        ends = interval and interval.ends(encoded, predicted, observed.exposure, workers)

    own, sampling = _own_metric(predictor, observed), Sampling.of(observed)
    guess = own.best_guess(observed, classes).repeat(len(rows), axis=1)
    untargeted = int(np.isnan(targets).sum())
    reply: Any = {
        "target": predictor.target,
        "task": predictor.task,
        "rows": len(rows),
        "droppedRows": untargeted,
        "metrics": figures(outputs, observed, classes, sampling, threshold, own=own),
        "baseline": figures(guess, observed, classes, sampling, own=own),
        **curves(outputs, observed, classes),
        "unseenLevels": given.unseen,
        "warnings": given.warnings,
    }
    if weights_column:
        reply["weights"] = weights_column.name
    elif predictor.weights is not None:
        reply["warnings"].append(
            f"The model was fitted with the weights {quoted(predictor.weights)}. This table has no "
            "such column, so here every row counts alike."
        )
    if weightless := len(targets) - untargeted - len(rows):
        reply["weightlessRows"] = weightless
    if exposed_by:
        reply["exposure"] = exposed_by.name
    if predictor.quantile:
        below = (1 + np.sign(predicted - observed.targets)) / 2
        reply["quantile"], reply["shareBelow"] = predictor.quantile, observed.mean(below)
    if interval and ends:
        reply["interval"] = _coverage(interval.share, *ends, observed)
    if classes == 2:
        reply["negative"], reply["threshold"] = predictor.labels[0], threshold
    whole: EvaluateReply = reply | class_keys(predictor.labels)
    return whole


def _own_metric(predictor: Predictor, observed: Observations) -> Metric:
    """The one that the model was trained for."""
    if predictor.quantile:
        return Mae() if predictor.quantile == 0.5 else PinballLoss(predictor.quantile)
    is_poisson = predictor.exposure or any(one.link is LOG for one in predictor.model.members)
    if is_poisson and observed.targets.min() >= 0:
        return PoissonDeviance()
    return deciding_metric(None, predictor.classes)


def _targets(predictor: Predictor, cells: Cells) -> Floats:
    column = cells.table.column(predictor.target, "/table")
    refuse_totals(cells, column)
    targets = targets_for_labels(cells, column, predictor.labels, predictor.target_reading)
    if np.isnan(targets).all():
        raise InvalidTable(f"The target {quoted(column.name)} is missing in every row.", "/table")
    return targets


def _weights_column(predictor: Predictor, asked: str | None, cells: Cells) -> Column | None:
    if asked is not None:
        return cells.table.column(asked, "/weights")
    if predictor.weights is not None and cells.table.matching(predictor.weights):
        return cells.table.column(predictor.weights, "/table")
    return None


def _coverage(
    share: float, lower: Floats, upper: Floats, observed: Observations
) -> IntervalCoverage:
    is_inside = (lower <= observed.targets) & (observed.targets <= upper)
    return {
        "share": share,
        "rows": int(is_inside.sum()),
        "coverage": observed.mean(is_inside),
        "meanWidth": observed.mean(upper - lower),
    }
