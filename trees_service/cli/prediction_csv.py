"""Predictions as CSV text, in which no cell acts on a spreadsheet or a terminal."""

import csv
import io
from math import isnan
from typing import Any

from trees_service.protocol.validation import parse
from trees_service.render.escaping import printable
from trees_service.table.contract.requests import TableRequest
from trees_service.table.reading.numbers import read_number
from trees_service.table.reading.source import open_cells

Columns = list[tuple[str, list[Any]]]  # each one's heading and cells

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def as_csv(kept: Columns, reply: dict[str, Any], on_screen: bool) -> str:
    columns = [*kept, (f"predicted {reply['target']}", reply["predictions"])]
    if "classes" in reply:
        for place, label in enumerate(reply["classes"]):
            columns.append((f"probability of {label}", [p[place] for p in reply["probabilities"]]))
    elif reply["probabilities"] is not None:
        columns.append((f"probability of {reply['positive']}", reply["probabilities"]))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(zip(*(_inert([name, *cells], on_screen) for name, cells in columns)))
    return text.getvalue()


def kept_columns(reading: dict[str, Any], names: list[str]) -> Columns:
    if not names:
        return []
    table = open_cells(parse(TableRequest, {"table": reading["table"]})).table
    columns = [table.column(name, "") for name in names]
    found = [(column.name, *column.distinct()) for column in columns]
    return [(name, [cells[code] for code in codes.tolist()]) for name, codes, cells in found]


def _inert(cells: list[Any], on_screen: bool) -> list[Any]:
    """The cells, such that neither a spreadsheet nor a terminal acts on their text."""

    def guarded(text: str) -> str:
        # A lone carriage return would go unquoted, and start a new row.
        text = printable(text) if on_screen else text.replace("\r\n", "\n").replace("\r", "\n")
        bare = text.strip()
        is_formula = bare.startswith(_FORMULA_STARTS) and all(
            isnan(read_number(bare, m)) for m in ".,"
        )
        return "'" + text if is_formula else text

    safe = {cell: guarded(cell) for cell in set(cells) if isinstance(cell, str)}
    return list(map(safe.get, cells, cells))
