"""A new table's columns, read and binned as a fitted model needs them."""

from __future__ import annotations

from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.errors import InvalidRequest
from trees_service.table.arrays import Bins, Floats
from trees_service.table.contract import budget
from trees_service.table.data.encoder import Encoder, Feature
from trees_service.table.data.roles import refuse_strays
from trees_service.table.model import storage
from trees_service.table.model.models import Model
from trees_service.table.reading.cells import Cells, Words
from trees_service.table.reading.source import convert_ahead
from trees_service.table.reading.table import Column
from trees_service.table.workers import Workers

if TYPE_CHECKING:
    from trees_service.table.contract.replies import UnseenLevels

_EXAMPLES = 5


def threshold_for(model: Model, asked: float | None) -> float:
    if asked is not None and model.classes != 2:
        has = f"{model.classes} classes" if model.classes else "a number"
        problem = f"A threshold is for two classes, and this model predicts {has}."
        raise InvalidRequest(problem, "/threshold")
    return 0.5 if asked is None else asked


def bins_for(
    model: Model, encoder: Encoder, cells: Cells, workers: Workers
) -> tuple[Bins, list[UnseenLevels]]:
    """Refuses a table on which the model would pass a limit."""
    rows, forests = cells.table.rows, [member.trees for member in storage.members_of(model)]
    budget.refuse_over(rows * len(encoder.features), limits.TABLE_CELLS, "cells")
    budget.refuse_over(rows * model.classes, limits.TABLE_CELLS, "probabilities (rows × classes)")
    steps = sum(t.size * (int(t.nodes["depth"].max()) + t.values.shape[1]) for t in forests)
    budget.refuse_over(rows * steps, limits.TABLE_WORK, "steps of work (rows × depth × trees)")

    uses = sum(trees.split_counts(len(encoder.features)) for trees in forests)
    unseen: list[UnseenLevels] = []
    found = [cells.table.column(feature.name, "/table") for feature in encoder.features]
    # Converting numbers is most of a small model's time, so skip those that no split reads.
    is_read = np.greater(uses, 0) | encoder.is_text
    convert_ahead(cells, list(compress(found, is_read & ~encoder.is_text)), workers)
    columns = [
        _read(cells, column, feature, unseen) if wanted else None
        for column, feature, wanted in zip(found, encoder.features, is_read)
    ]
    return encoder.encode(columns, rows, workers), unseen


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
