"""The columns that say how much a row counts: its weight, and its exposure."""

from typing import NamedTuple

import numpy as np

from trees_service.protocol.errors import InvalidRequest, InvalidTable, quoted
from trees_service.table.arrays import Flags, Floats
from trees_service.table.core.observations import relative_weights
from trees_service.table.ingest.columns import refuse_strays
from trees_service.table.ingest.reading.cells import Cells, KnownColumn, Values
from trees_service.table.ingest.reading.table import Column

_WIDEST_EXPOSURE = 1e20  # and its inverse, so that neither a rate nor a total overflows


class Weighting(NamedTuple):
    """Both arrays cover the whole table."""

    weights: Floats | None  # in units of the lightest row that counts; None if all count alike
    exposure: Floats | None
    is_counted: Flags  # the rows that have a target, and neither a weight nor an exposure of zero


def read_weighting(
    cells: Cells,
    targets: Floats,
    weights: Column | None,
    exposure: Column | None,
    known: KnownColumn | None = None,
) -> Weighting:
    """A row with no target needs neither, and a row of weight zero needs no exposure."""
    is_counted = ~np.isnan(targets)
    found = Weighting(None, None, is_counted)
    if weights and weights is exposure:
        raise InvalidRequest(
            f"{quoted(weights.name)} cannot be both the weights and the exposure.", "/weights"
        )
    if weights:
        values = read_amounts(cells, weights, is_counted, "a weight").values
        is_counted &= values > 0
        found = found._replace(weights=values)
    if exposure:
        values = read_exposure(cells, exposure, is_counted, known).values
        if (unexplained := is_counted & (values == 0) & (targets != 0)).any():
            problem = "but its target is not zero, and nothing can happen without exposure"
            raise cells.fault(exposure, int(unexplained.argmax()), problem)
        is_counted &= values > 0
        found = found._replace(exposure=values)
    if (weights or exposure) and not is_counted.any():
        raise InvalidTable(
            "Every row has a weight or an exposure of zero.", "/weights" if weights else "/exposure"
        )
    return found._replace(weights=_in_units_of_lightest(found.weights, is_counted))


def _in_units_of_lightest(weights: Floats | None, is_counted: Flags) -> Floats | None:
    """So that they neither overflow nor depend on their overall size. Other rows get 0."""
    if weights is None or (relative := relative_weights(weights[is_counted])) is None:
        return None
    by_row = np.zeros(len(weights))
    by_row[is_counted] = relative
    return by_row


def read_exposure(
    cells: Cells, column: Column, needed: Flags | bool = True, known: KnownColumn | None = None
) -> Values:
    read = read_amounts(cells, column, needed, "an exposure", known)
    values = read.values
    if (
        extreme := needed
        & ((values > _WIDEST_EXPOSURE) | ((values > 0) & (values < 1 / _WIDEST_EXPOSURE)))
    ).any():
        problem = (
            f"but an exposure must lie between {1 / _WIDEST_EXPOSURE:g} and {_WIDEST_EXPOSURE:g}"
        )
        raise cells.fault(column, int(extreme.argmax()), problem)
    return read


def read_amounts(
    cells: Cells, column: Column, needed: Flags | bool, what: str, known: KnownColumn | None = None
) -> Values:
    """Numbers, of which none that is `needed` is missing or negative."""
    read = cells.numbers(column, known, meant=True)
    if read.strays is not None and (strays := read.strays & needed).any():
        refuse_strays(
            cells, column, read._replace(strays=strays), f"but {what} must be a number", ""
        )
    if (faulty := needed & ~(read.values >= 0)).any():
        row = int(faulty.argmax())
        problem = (
            f"but {what} cannot be negative"
            if read.values[row] < 0
            else f"but every row needs {what}"
        )
        raise cells.fault(column, row, problem)
    return read
