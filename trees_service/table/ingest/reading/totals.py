"""A spreadsheet's row of totals, which would otherwise pass for one more observation."""

import re

import numpy as np

from trees_service.table.ingest.reading.cells import Cells
from trees_service.table.ingest.reading.table import Column, folded

_LABEL = re.compile(r"(grand |sub)?(totals?|sum|average|mean):?")
_ADVICE = "so that row looks like a total, not an observation. Remove it"
_FEWEST_TERMS = 8  # in a shorter column, a value may equal the sum of the others by chance


def refuse_totals(cells: Cells, target: Column) -> None:
    """Raise if the last row that has a target is labelled as a total, or sums the others.

    Notes may follow it.
    """
    values = cells.numbers(target).values
    filled = ~np.isnan(values)
    last = int(filled.nonzero()[0][-1]) if filled.any() else cells.table.rows - 1
    if last < 2:
        return
    for column in cells.table.columns:
        cell = folded(cells.cell(column, last))
        if _LABEL.fullmatch(cell):
            words = cells.words(column)
            is_same = np.array([folded(text) == cell for text in words.written])
            if is_same.take(words.codes).sum() == 1:
                raise cells.fault(column, last, _ADVICE)
        if cell:
            break
    terms = values[:last][values[:last] > 0]
    if (
        len(terms) >= _FEWEST_TERMS
        and terms.max() < 1e300
        and np.isclose(values[last], terms.sum(), 1e-9, 0)
    ):
        raise cells.fault(target, last, f"which is the sum of the rows above, {_ADVICE}")
