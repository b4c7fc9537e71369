"""The `predict` operation."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.call import Call
from trees_service.protocol.validation import parse
from trees_service.table import binning, budget
from trees_service.table.arrays import Bins, Floats, add_rows
from trees_service.table.dataset import open_cells
from trees_service.table.features import refuse_strays
from trees_service.table.learning.problem import logistic
from trees_service.table.learning.stacking import Layer
from trees_service.table.learning.trees import Trees
from trees_service.table.model_format import StoredFeature
from trees_service.table.reading.cells import Cells
from trees_service.table.reading.table import Column
from trees_service.table.requests import PredictRequest
from trees_service.table.storing import loaded_trees

if TYPE_CHECKING:
    from trees_service.table.replies import PredictReply, UnseenLevels

_EXAMPLES = 5


def predict(call: Call) -> PredictReply:
    request = parse(PredictRequest, call.body)
    model = request.model
    classifies = model.task == "classification"
    cells = open_cells(request, model.missing)
    budget.refuse_over(cells.table.rows * len(model.features), limits.TABLE_CELLS, "cells")
    blank = np.zeros(cells.table.rows, np.uint8)
    table = binning.assemble(model.features, [blank] * len(model.features))
    bin_counts = np.array([binning.bin_count(feature) for feature in model.features])
    loaded = [loaded_trees(m, table, bin_counts, number) for number, m in enumerate(model.members)]
    work = table.rows * sum(len(trees.roots) * max(trees.depth, 1) for trees in loaded)
    budget.refuse_over(work, limits.TABLE_WORK, "steps of work (rows × depth × trees)")

    unseen: list[UnseenLevels] = []
    read = {start for trees in loaded for start in np.unique(trees.column[trees.rule > 0]).tolist()}
    for number, feature in enumerate(model.features):
        column = cells.table.column(feature.name, "/table")
        # Converting numbers is most of a small model's time, so skip those that no split reads.
        if feature.kind == "text" or number * table.rows in read:
            table.bins[number] = _bins(cells, column, feature, unseen)

    inputs = [
        member_outputs(m.kind, m.start, [t], classifies) for m, t in zip(model.members, loaded)
    ]
    outputs = inputs[0]
    if model.layer is not None:
        outputs = Layer(model.layer.weights, model.layer.bias).outputs(np.array(inputs), classifies)
    numbers = outputs.tolist()
    reply: PredictReply = {
        "target": model.target,
        "task": model.task,
        "predictions": numbers,
        "probabilities": None,
        "unseenLevels": unseen,
    }
    if classifies:
        reply["probabilities"] = numbers
        reply["predictions"] = np.array(model.labels, object).take(outputs > 0.5).tolist()
        reply["positive"] = model.labels[1]
    return reply


def member_outputs(kind: str, start: float, batches: Sequence[Trees], classifies: bool) -> Floats:
    """The outputs of a tree, forest or boosted model for every row of its trees' table."""
    rows = np.arange(batches[0].table.rows)
    total: Floats = np.full(len(rows), start)
    for trees in batches:
        for *_, values in trees.predict(rows, [trees.depth]):
            add_rows(total, values)
    if kind == "boosting":
        return logistic(total) if classifies else total
    total /= sum(len(trees.roots) for trees in batches)
    return total


def _bins(cells: Cells, column: Column, feature: StoredFeature, unseen: list[UnseenLevels]) -> Bins:
    """The bins of the feature's column. Levels that training never saw are added to `unseen`."""
    if feature.kind != "text":
        if feature.kind == "date":
            read = cells.dates(column, feature.date_order)
        else:
            read = cells.numbers(column, feature.decimal)
        problem = f"but the model needs a {feature.kind} there"
        refuse_strays(cells, column, read, problem, "Correct it, or list it in {missing}.")
        return binning.number_bins(read.values, feature.thresholds)
    words = cells.words(column)
    known = {"", *feature.levels, *feature.rare_levels}
    is_new = np.array([key not in known for key in words.keys], np.bool_)
    if count := int(is_new.take(words.codes).sum()):
        examples = [str(words.cells[i]).strip() for i in is_new.nonzero()[0][:_EXAMPLES]]
        unseen.append({"column": feature.name, "rows": count, "examples": examples})
    return binning.level_bins(words, feature.levels)
