"""A new table's columns, read and binned as a fitted model needs them."""

from __future__ import annotations

from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.errors import InvalidRequest
from trees_service.table.arrays import Bins, Floats
from trees_service.table.contract import budget
from trees_service.table.data import drift
from trees_service.table.data.encoder import Encoder, Feature, Levels
from trees_service.table.data.roles import refuse_strays
from trees_service.table.model import storage
from trees_service.table.model.models import Model
from trees_service.table.reading.cells import Cells, Trained
from trees_service.table.reading.source import convert_ahead
from trees_service.table.reading.table import MISSING_WORDS, Column, folded
from trees_service.table.reading.words import FLAGS, matches
from trees_service.table.workers import Workers

if TYPE_CHECKING:
    from trees_service.table.contract.replies import UnseenLevels

_EXAMPLES = 5


class Inputs(NamedTuple):
    bins: Bins
    unseen: list[UnseenLevels]
    warnings: list[str]
    empty_rows: list[int]


def threshold_for(model: Model, asked: float | None) -> float:
    if asked is not None and model.classes != 2:
        has = f"{model.classes} classes" if model.classes else "a number"
        problem = f"A threshold is for two classes, and this model predicts {has}."
        raise InvalidRequest(problem, "/threshold")
    return 0.5 if asked is None else asked


def inputs_for(model: Model, encoder: Encoder, cells: Cells, workers: Workers) -> Inputs:
    """Refuses a table on which the model would pass a limit."""
    rows, forests = cells.table.rows, [member.trees for member in storage.members_of(model)]
    budget.refuse_over(rows * len(encoder.features), limits.TABLE_CELLS, "cells")
    budget.refuse_over(rows * model.classes, limits.TABLE_CELLS, "probabilities (rows × classes)")
    steps = sum(t.size * (int(t.nodes["depth"].max()) + t.values.shape[1]) for t in forests)
    budget.refuse_over(rows * steps, limits.TABLE_WORK, "steps of work (rows × depth × trees)")

    is_used = np.greater(sum(trees.split_counts(len(encoder.features)) for trees in forests), 0)
    unseen: list[UnseenLevels] = []
    found = [cells.table.column(feature.name, "/table") for feature in encoder.features]
    # Converting numbers is most of a small model's time, so skip those that no split reads.
    convert_ahead(cells, list(compress(found, is_used & ~encoder.is_text)), workers)
    columns = [
        _levels(cells, column, feature, unseen)
        if feature.kind == "text"
        else (_values(cells, column, feature) if used else None)
        for column, feature, used in zip(found, encoder.features, is_used)
    ]
    bins, warnings = encoder.encode(columns, rows, workers), list[str]()
    for feature, read, own in compress(zip(encoder.features, columns, bins), is_used):
        warnings += drift.warnings(feature, read if isinstance(read, np.ndarray) else None, own)
    return Inputs(bins, unseen, warnings, cells.table.empty_rows)


def _values(cells: Cells, column: Column, feature: Feature) -> Floats:
    trained = Trained(feature.spelling, feature.unit, feature.known_range)
    read = (cells.dates if feature.kind == "date" else cells.numbers)(column, trained)
    if read.strays is not None and feature.is_flag:  # trained on 0 and 1, and given yes and no
        words = cells.words(column)
        flags = np.array([FLAGS.get(folded(key), np.nan) for key in words.keys]).take(words.codes)
        if not np.isnan(flags[read.strays]).any():
            return np.where(read.strays, flags, read.values)
    refuse_strays(cells, column, read, f"but the model needs {feature.kind}s")
    return read.values


def _levels(cells: Cells, column: Column, feature: Feature, unseen: list[UnseenLevels]) -> Levels:
    """Levels that training never saw are added to `unseen`."""
    words, known = cells.words(column, feature.is_exact), [*feature.levels, *feature.rare_levels]
    # Exact levels may include NA, but where they do not, it is missing as usual.
    gaps = {folded(word) for word in MISSING_WORDS} - set(
        map(folded, known if feature.is_exact else ())
    )
    own = (
        ["" if folded(key) in gaps else key for key in words.keys]
        if feature.is_exact
        else words.keys
    )
    places = matches(own, known)
    is_new = np.array([bool(key) and place is None for key, place in zip(own, places)])
    if is_new.any():
        counts = np.bincount(words.codes, minlength=len(is_new)) * is_new
        if examples := [words.written[index] for index in counts.nonzero()[0][:_EXAMPLES]]:
            unseen.append({"column": feature.name, "rows": int(counts.sum()), "examples": examples})
    keys = [key if place is None else known[place] for key, place in zip(own, places)]
    return Levels(words.codes, keys)
