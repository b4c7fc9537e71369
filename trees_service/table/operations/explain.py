"""The `explain` operation."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.call import Call
from trees_service.protocol.errors import InvalidRequest, InvalidTable
from trees_service.protocol.validation import parse
from trees_service.table.arrays import Integers
from trees_service.table.contract.refusing import refuse_over
from trees_service.table.contract.requests import ExplainRequest
from trees_service.table.core.encoder import Encoder, Feature
from trees_service.table.core.model.ensemble import Ensemble
from trees_service.table.core.model.loading import loaded
from trees_service.table.explaining import shapley
from trees_service.table.explaining.contributions import Contributions, Explainer
from trees_service.table.explaining.dependence import column_effect
from trees_service.table.explaining.spelling import spelled_levels
from trees_service.table.ingest.new_rows import exposure_of, read_rows, threshold_for
from trees_service.table.ingest.reading.cells import Cells
from trees_service.table.ingest.reading.source import open_cells
from trees_service.table.operations.answers import class_keys, predictions_of
from trees_service.table.workers import Workers

if TYPE_CHECKING:
    from trees_service.table.contract.replies import ExplainReply

_FIRST_ROWS = 10
_SAMPLE = 300  # rows, over which effects are averaged
_RANKING_WORK, _LEAST_RANKED = 500_000_000, 16  # so a huge model ranks its features on fewer
_NO_COUNTS = (
    "This model's format does not say how its training rows spread, so this table's rows stand in "
    "for them. Give many rows, or fit it again."
)


def explain(call: Call) -> ExplainReply:
    request = parse(ExplainRequest, call.body)
    predictor = loaded(request.model)
    threshold, encoder = threshold_for(predictor, request.threshold), predictor.encoder
    cells, features = open_cells(request, predictor.missing), len(encoder.features)
    rows, members = _chosen_rows(request.rows, cells.table.rows), predictor.model.members
    work = features + sum(
        shapley.work_for_a_row(m.trees, features) for m in members if isinstance(m, Ensemble)
    )
    refuse_over(
        len(rows) * len(encoder.columns), limits.TABLE_CONTRIBUTIONS, "amounts (rows × features)"
    )
    refuse_over(len(rows) * work, limits.TABLE_WORK // 10, "steps of work (rows × nodes × depth)")
    with Workers(request.threads) as workers:
        given, exposure = read_rows(predictor, cells, workers), exposure_of(predictor, cells)
        explainer = Explainer(predictor, given.encoded.bins, workers)
        found = explainer.explain(
            given.encoded.take(rows), None if exposure is None else exposure[rows]
        )
        effects = []
        if request.effects:
            sample = given.encoded.take(
                np.random.default_rng(0).permutation(cells.table.rows)[:_SAMPLE]
            )
            ranked = sample.take(slice(max(_RANKING_WORK // work, _LEAST_RANKED)))
            amounts = explainer.explain(ranked).amounts
            sizes = abs(encoder.by_column(amounts)).mean(axis=1)
            leading = (-sizes).argsort(kind="stable")[: min(request.effects, (sizes > 0).sum())]
            effects = [
                column_effect(
                    predictor,
                    sample,
                    amounts,
                    number,
                    _levels(cells, encoder.columns[number]),
                    workers,
                )
                for number in leading.tolist()
            ]

    reply: Any = {
        "target": predictor.target,
        "task": predictor.task,
        "scale": explainer.scale,
        "exact": explainer.is_exact,
        "sampledRows": min(cells.table.rows, _SAMPLE),
        "effects": effects,
        "contributions": _records(found, rows, encoder, cells, predictor.labels, threshold),
        "unseenLevels": given.unseen,
        "warnings": given.warnings + [_NO_COUNTS] * (not explainer.has_counts),
        **({"exposure": predictor.exposure.name} if predictor.exposure else {}),
    }
    whole: ExplainReply = reply | class_keys(predictor.labels)
    return whole


def _chosen_rows(asked: list[int] | None, count: int) -> Integers:
    if not count:
        raise InvalidTable("The table has no rows to explain.", "/table")
    for place, row in enumerate(asked or ()):
        if row >= count:
            problem = f"That row is past the end of the table, which has {count:,}."
            raise InvalidRequest(problem, f"/rows/{place}")
    return np.arange(min(count, _FIRST_ROWS)) if asked is None else np.array(asked, np.int64)


def _levels(cells: Cells, feature: Feature) -> list[str]:
    if feature.kind != "text":
        return []
    column = cells.table.column(feature.name, "/table")
    return spelled_levels(feature, cells.words(column, feature.is_exact))


def _records(
    found: Contributions,
    rows: Integers,
    encoder: Encoder,
    cells: Cells,
    labels: list[Any],
    threshold: float,
) -> list[dict[str, Any]]:
    names, outputs = [feature.name for feature in encoder.columns], found.outputs
    predictions = predictions_of(outputs, labels, threshold)[0]
    chances = outputs.max(axis=0).tolist() if labels else [None] * len(rows)
    texts = [cells.texts_in(cells.table.column(name, "/table"), rows) for name in names]
    sums = (found.bases + found.amounts.sum(axis=0)).tolist()
    figures = zip(rows.tolist(), predictions, chances, found.bases.tolist(), sums)
    return [
        dict(zip(("row", "prediction", "probability", "base", "output"), own))
        | {"features": dict(zip(names, amounts)), "cells": dict(zip(names, written))}
        for own, amounts, written in zip(
            figures, encoder.by_column(found.amounts).T.tolist(), zip(*texts)
        )
    ]
