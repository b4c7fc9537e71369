"""The `predict` operation."""

from __future__ import annotations

import gc
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.call import Call
from trees_service.protocol.validation import parse
from trees_service.table.arrays import Floats, Outputs
from trees_service.table.contract import budget
from trees_service.table.contract.requests import PredictRequest
from trees_service.table.data.encoder import Feature
from trees_service.table.data.roles import refuse_strays
from trees_service.table.model import storage
from trees_service.table.model.models import likeliest_class
from trees_service.table.reading.cells import Cells, Words
from trees_service.table.reading.source import convert_ahead, give_back_memory, open_cells
from trees_service.table.reading.table import Column
from trees_service.table.workers import Workers

if TYPE_CHECKING:
    from trees_service.table.contract.replies import PredictReply, UnseenLevels

_EXAMPLES = 5


def predict(call: Call) -> PredictReply:
    request = parse(PredictRequest, call.body)
    record = request.model
    model, encoder = storage.loaded(record)
    cells = open_cells(request, record.missing)
    rows, forests = cells.table.rows, [member.trees for member in storage.members_of(model)]
    budget.refuse_over(rows * len(record.features), limits.TABLE_CELLS, "cells")
    budget.refuse_over(rows * model.classes, limits.TABLE_CELLS, "probabilities (rows × classes)")
    steps = sum(t.size * (int(t.nodes["depth"].max()) + t.values.shape[1]) for t in forests)
    budget.refuse_over(rows * steps, limits.TABLE_WORK, "steps of work (rows × depth × trees)")

    uses = sum(trees.split_counts(len(record.features)) for trees in forests)
    unseen: list[UnseenLevels] = []
    found = [cells.table.column(feature.name, "/table") for feature in encoder.features]
    with Workers(request.threads) as workers:
        # Converting numbers is most of a small model's time, so skip those that no split reads.
        is_read = np.greater(uses, 0) | encoder.is_text
        convert_ahead(cells, list(compress(found, is_read & ~encoder.is_text)), workers)
        columns = [
            _read(cells, column, feature, unseen) if wanted else None
            for column, feature, wanted in zip(found, encoder.features, is_read)
        ]
        bins = encoder.encode(columns, rows, workers)
        del cells, found, columns
        give_back_memory(request)
        outputs = model.predict(bins, workers)

    numbers: Any = _lists_by_row(outputs) if len(outputs) > 1 else outputs[0].tolist()
    reply: PredictReply = {
        "target": record.target,
        "task": record.task,
        "predictions": numbers,
        "probabilities": None,
        "unseenLevels": unseen,
    }
    if model.classes:
        guesses = likeliest_class(outputs).astype(np.int64)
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


def _read(
    cells: Cells, column: Column, feature: Feature, unseen: list[UnseenLevels]
) -> Floats | Words:
    """Levels that training never saw are added to `unseen`."""
    if feature.kind != "text":
        read = (cells.dates if feature.kind == "date" else cells.numbers)(column, feature.spelling)
        problem = f"but the model needs a {feature.kind} there"
        refuse_strays(cells, column, read, problem, "Correct it, or list it in {missing}.")
        return read.values
    words = cells.words(column)
    known = {"", *feature.levels, *feature.rare_levels}
    is_new = np.array([key not in known for key in words.keys], np.bool_)
    if is_new.any() and (count := int(is_new.take(words.codes).sum())):
        examples = [str(words.cells[i]).strip() for i in is_new.nonzero()[0][:_EXAMPLES]]
        unseen.append({"column": feature.name, "rows": count, "examples": examples})
    return words
