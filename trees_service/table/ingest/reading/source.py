"""A request's table, in whichever form it came, with the settings for reading it."""

from collections.abc import Sequence

import pyarrow

from trees_service.protocol.errors import InvalidRequest, pointer
from trees_service.table.contract.fields import ALL_COLUMNS, MissingWords
from trees_service.table.contract.requests import TableRequest
from trees_service.table.ingest.reading.cells import Cells, ReadingSettings
from trees_service.table.ingest.reading.csv_text import read_csv
from trees_service.table.ingest.reading.frames import read_columns
from trees_service.table.ingest.reading.table import MISSING_WORDS, Column, folded
from trees_service.table.workers import Workers

_LONG = 10_000
_STEPS_PER_CELL = 20
_LARGE_TEXT = 1 << 26


def open_cells(request: TableRequest, remembered: MissingWords | None = None) -> Cells:
    """`remembered` are a model's words, which may be for columns that this table lacks."""
    source = request.table
    asked, known = (
        words if isinstance(words, dict) else {ALL_COLUMNS: words or []}
        for words in (request.missing, remembered)
    )
    if source.csv is None:
        if source.model_fields_set & {"header", "skip_lines", "quotes"}:
            raise InvalidRequest('"header", "skipLines" and "quotes" are for CSV.', "/table")
        table = read_columns(source.columns)
    else:
        listed = (
            word for by_name in (asked, known) for words in by_name.values() for word in words
        )
        data = source.csv.encode() if isinstance(source.csv, str) else source.csv
        table = read_csv(data, source, {folded(word) for word in (*MISSING_WORDS, *listed)})

    for_all = [*asked.get(ALL_COLUMNS, ()), *known.get(ALL_COLUMNS, ())]
    missing = dict.fromkeys(table.columns, for_all)
    for name, words in known.items():
        for column in table.matching(name):
            missing[column] = missing[column] + words
    for name, words in asked.items():
        if name != ALL_COLUMNS:
            column = table.column(name, pointer("missing", name))
            missing[column] = missing[column] + words
    types = getattr(request, "types", {})
    types = {table.column(name, pointer("types", name)): kind for name, kind in types.items()}
    return Cells(table, ReadingSettings(missing, types, source.decimal, source.date_order))


def convert_ahead(cells: Cells, columns: Sequence[Column], workers: Workers) -> None:
    """Have the numbers of long CSV columns converted side by side."""
    if cells.table.delimiter and cells.table.rows > _LONG:
        work = _STEPS_PER_CELL * cells.table.rows * len(columns)
        list(workers.map(cells.plain_numbers, columns, work))


def give_back_memory(request: TableRequest) -> None:
    """Call on dropping a large table's cells. Arrow keeps what it frees, out of NumPy's reach."""
    if len(request.table.csv or "") > _LARGE_TEXT:
        pyarrow.default_memory_pool().release_unused()
