"""A new table's columns, read and binned as a fitted model needs them."""

from __future__ import annotations

from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.errors import InvalidRequest, InvalidTable, quoted
from trees_service.table.arrays import Floats
from trees_service.table.contract.refusing import refuse_over
from trees_service.table.core.calendar import Times
from trees_service.table.core.encoder import EncodedRows, Feature, Levels
from trees_service.table.core.model.predictor import Predictor
from trees_service.table.ingest import drift
from trees_service.table.ingest.columns import refuse_strays
from trees_service.table.ingest.reading.cells import Cells, KnownColumn
from trees_service.table.ingest.reading.source import convert_ahead
from trees_service.table.ingest.reading.table import MISSING_WORDS, Column, folded
from trees_service.table.ingest.reading.words import FLAGS, matches
from trees_service.table.ingest.target import known_column
from trees_service.table.ingest.weighting import read_exposure
from trees_service.table.workers import Workers

if TYPE_CHECKING:
    from trees_service.table.contract.replies import UnseenLevels

_EXAMPLES = 5
_GAP_WORDS = {folded(word) for word in MISSING_WORDS if word}


class NewRows(NamedTuple):
    encoded: EncodedRows
    unseen: list[UnseenLevels]
    warnings: list[str]


def threshold_for(predictor: Predictor, asked: float | None) -> float:
    if asked is not None and predictor.classes != 2:
        has = f"{predictor.classes} classes" if predictor.classes else "a number"
        problem = f"A threshold is for two classes, and this model predicts {has}."
        raise InvalidRequest(problem, "/threshold")
    return 0.5 if asked is None else asked


def read_rows(predictor: Predictor, cells: Cells, workers: Workers) -> NewRows:
    """Refuses a table on which the model would pass a limit."""
    rows, encoder, is_used = cells.table.rows, predictor.encoder, predictor.used_columns
    refuse_over(rows * len(encoder.columns), limits.TABLE_CELLS, "cells")
    refuse_over(rows * predictor.classes, limits.TABLE_CELLS, "probabilities (rows × classes)")
    refuse_over(
        rows * predictor.steps_for_a_row, limits.TABLE_WORK, "steps of work (rows × depth × trees)"
    )

    unseen: list[UnseenLevels] = []
    found = [cells.table.column(feature.name, "/table") for feature in encoder.columns]
    # Converting numbers is most of a small model's time, so skip those that no split reads.
    convert_ahead(cells, list(compress(found, is_used & ~encoder.is_text[: len(found)])), workers)
    columns = [
        levels_for(cells, column, feature, unseen)
        if feature.kind == "text"
        else (values_for(cells, column, feature) if used else None)
        for column, feature, used in zip(found, encoder.columns, is_used)
    ]
    encoded, warnings = encoder.encode(columns, rows, workers, predictor.needs_numbers), list[str]()
    for number in is_used.nonzero()[0].tolist():
        warnings += drift.warnings(predictor, number, columns[number], encoded.bins[number])
    return NewRows(encoded, unseen, warnings)


def exposure_column(predictor: Predictor, cells: Cells) -> Column | None:
    if predictor.exposure is None:
        return None
    if not cells.table.matching(name := predictor.exposure.name):
        problem = f"The model predicts a rate for each unit of {quoted(name)}"
        advice = "For the rate itself, add that column with 1 in every row."
        raise InvalidTable(f"{problem}, and the table has no such column.", "/table", advice=advice)
    return cells.table.column(name, "/table")


def exposure_of(predictor: Predictor, cells: Cells) -> Floats | None:
    """Of every row, if the model predicts a rate."""
    if (column := exposure_column(predictor, cells)) is None:
        return None
    return read_exposure(cells, column, known=known_column(predictor.exposure)).values


def values_for(cells: Cells, column: Column, feature: Feature) -> Floats | Times:
    trained = KnownColumn(feature.spelling, feature.unit, feature.range)
    read = (cells.dates if feature.kind == "date" else cells.numbers)(column, trained)
    if read.strays is not None and feature.is_flag:  # trained on 0 and 1, and given yes and no
        words = cells.words(column)
        flags = np.array([FLAGS.get(folded(key), np.nan) for key in words.keys]).take(words.codes)
        if not np.isnan(flags[read.strays]).any():
            return np.where(read.strays, flags, read.values)
    refuse_strays(cells, column, read, f"but the model needs {feature.kind}s")
    return Times(read.values, read.offsets) if feature.kind == "date" else read.values


def levels_for(
    cells: Cells, column: Column, feature: Feature, unseen: list[UnseenLevels]
) -> Levels:
    """Levels that training never saw are added to `unseen`."""
    words, known = cells.words(column, feature.is_exact), [*feature.levels, *feature.rare_levels]
    own = words.keys
    if feature.is_exact and (gaps := _GAP_WORDS.intersection(map(folded, own))):
        gaps -= set(map(folded, known))  # NA is missing as usual, unless it is a level
        own = ["" if folded(key) in gaps else key for key in own]
    places = matches(own, known)
    is_new = np.array([bool(key) and place is None for key, place in zip(own, places)])
    if is_new.any():
        counts = np.bincount(words.codes, minlength=len(is_new)) * is_new
        if examples := [words.written[index] for index in counts.nonzero()[0][:_EXAMPLES]]:
            unseen.append({"column": feature.name, "rows": int(counts.sum()), "examples": examples})
    keys = [key if place is None else known[place] for key, place in zip(own, places)]
    return Levels(words.codes, keys)
