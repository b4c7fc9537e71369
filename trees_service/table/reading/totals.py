"""A spreadsheet's last row of totals, which would otherwise pass for one more observation."""

import re

import numpy as np

from trees_service.table.reading.cells import Cells
from trees_service.table.reading.table import Column, folded

_LABEL = re.compile(r"(grand |sub)?(totals?|sum|average|mean):?")
_ADVICE = "so that row looks like a total, not an observation. Remove it"
_FEWEST_TERMS = 8  # in a shorter column, a value may equal the sum of the others by chance


def refuse_totals(cells: Cells, target: Column) -> None:
    """Raise if the last row is labelled as a total, or its target is the sum of the others."""
    last = cells.table.rows - 1
    if last < 2:
        return
    for column in cells.table.columns:
        cell = column.distinct(slice(last, None))[1][0]
        if isinstance(cell, str) and _LABEL.fullmatch(folded(cell)):
            codes, _, keys = cells.words(column)
            if sum(keys[code] == folded(cell) for code in codes.tolist()) == 1:
                raise cells.fault(column, last, _ADVICE)
        if cell is not None:
            break
    values = cells.numbers(target).values
    terms = values[:last][values[:last] > 0]
    if (
        len(terms) >= _FEWEST_TERMS
        and terms.max() < 1e300
        and np.isclose(values[last], terms.sum(), 1e-9, 0)
    ):
        raise cells.fault(target, last, f"which is the sum of the rows above, {_ADVICE}")
