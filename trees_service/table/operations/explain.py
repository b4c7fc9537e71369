"""The `explain` operation."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.call import Call
from trees_service.protocol.errors import InvalidRequest, InvalidTable
from trees_service.protocol.validation import parse
from trees_service.table.arrays import Bins, Integers
from trees_service.table.contract.budget import refuse_over
from trees_service.table.contract.requests import ExplainRequest
from trees_service.table.data.encoder import Encoder
from trees_service.table.explaining import shapley
from trees_service.table.explaining.contributions import Contributions, Explainer
from trees_service.table.explaining.dependence import partial_dependence
from trees_service.table.explaining.words import spelled_levels
from trees_service.table.model import inputs, storage
from trees_service.table.model.models import Model, likeliest_class
from trees_service.table.reading.cells import Cells
from trees_service.table.reading.source import open_cells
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
    record = request.model
    model, encoder = storage.loaded(record)
    threshold = inputs.threshold_for(model, request.threshold)
    cells, features = open_cells(request, record.missing), len(encoder.features)
    rows = _chosen_rows(request.rows, cells.table.rows)
    work = sum(shapley.work_for_a_row(m.trees, features) for m in storage.members_of(model))
    refuse_over(len(rows) * features, limits.TABLE_CONTRIBUTIONS, "amounts (rows × features)")
    refuse_over(len(rows) * work, limits.TABLE_WORK // 10, "steps of work (rows × nodes × depth)")
    with Workers(request.threads) as workers:
        given = inputs.inputs_for(model, encoder, cells, workers)
        explainer = Explainer(model, given.bins, workers)
        found = explainer.explain(given.bins.take(rows, axis=1))
        effects = []
        if request.effects:
            sample = np.random.default_rng(0).permutation(cells.table.rows)[:_SAMPLE]
            bins = given.bins.take(sample, axis=1)
            ranked = bins[:, : max(_RANKING_WORK // work, _LEAST_RANKED)].copy()
            sizes = abs(explainer.explain(ranked).amounts).mean(axis=1)
            leading = (-sizes).argsort(kind="stable")[: min(request.effects, (sizes > 0).sum())]
            effects = [
                _effect(model, encoder, cells, bins, number, workers)
                | {"size": sizes[number].item()}
                for number in leading.tolist()
            ]

    reply: Any = {
        "target": record.target,
        "task": record.task,
        "scale": explainer.scale,
        "exact": explainer.is_exact,
        "sampledRows": min(cells.table.rows, _SAMPLE),
        "effects": effects,
        "contributions": _records(found, rows, encoder, cells, list(record.labels), threshold),
        "unseenLevels": given.unseen,
        "warnings": given.warnings + [_NO_COUNTS] * (not explainer.has_counts),
    }
    if model.classes == 2:
        reply["positive"] = record.labels[1]
    elif model.classes:
        reply["classes"] = list(record.labels)
    whole: ExplainReply = reply
    return whole


def _chosen_rows(asked: list[int] | None, count: int) -> Integers:
    if not count:
        raise InvalidTable("The table has no rows to explain.", "/table")
    for place, row in enumerate(asked or ()):
        if row >= count:
            problem = f"That row is past the end of the table, which has {count:,}."
            raise InvalidRequest(problem, f"/rows/{place}")
    return np.arange(min(count, _FIRST_ROWS)) if asked is None else np.array(asked, np.int64)


def _effect(
    model: Model, encoder: Encoder, cells: Cells, bins: Bins, number: int, workers: Workers
) -> dict[str, Any]:
    feature, levels = encoder.features[number], []
    if feature.kind == "text":
        column = cells.table.column(feature.name, "/table")
        levels = spelled_levels(feature, cells.words(column, feature.is_exact))
    curve = partial_dependence(model, bins, number, feature, levels, workers)
    return {"feature": feature.name, **curve}


def _records(
    found: Contributions,
    rows: Integers,
    encoder: Encoder,
    cells: Cells,
    labels: list[Any],
    threshold: float,
) -> list[dict[str, Any]]:
    names, outputs = [feature.name for feature in encoder.features], found.outputs
    predictions, chances = outputs[0].tolist(), [None] * len(rows)
    if labels:
        predictions = [labels[int(guess)] for guess in likeliest_class(outputs, threshold)]
        chances = outputs.max(axis=0).tolist()
    texts = [cells.texts_in(cells.table.column(name, "/table"), rows) for name in names]
    sums = (found.bases + found.amounts.sum(axis=0)).tolist()
    figures = zip(rows.tolist(), predictions, chances, found.bases.tolist(), sums)
    return [
        dict(zip(("row", "prediction", "probability", "base", "output"), own))
        | {"features": dict(zip(names, amounts)), "cells": dict(zip(names, written))}
        for own, amounts, written in zip(figures, found.amounts.T.tolist(), zip(*texts))
    ]
