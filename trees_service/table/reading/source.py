"""A request's table, in whichever form it came."""

from collections.abc import Sequence

from trees_service.table.contract.requests import TableRequest
from trees_service.table.reading.cells import Cells
from trees_service.table.reading.mapping import read_columns
from trees_service.table.reading.table import Column
from trees_service.table.workers import Workers

_LONG = 10_000
_STEPS_PER_CELL = 20
_LARGE_TEXT = 1 << 26


def open_cells(request: TableRequest, missing: Sequence[str] = ()) -> Cells:
    source, missing = request.table, [*missing, *request.missing]
    if source.csv is None:
        table = read_columns(source.columns)
    else:
        from trees_service.table.reading.csv_text import read_csv  # loads Arrow

        table = read_csv(source.csv, source.delimiter, missing, request.threads)
    return Cells(table, missing, source.decimal, source.date_order)


def convert_ahead(cells: Cells, columns: Sequence[Column], workers: Workers) -> None:
    """Have the numbers of long CSV columns converted side by side. Each column keeps its own."""
    if cells.table.delimiter and cells.table.rows > _LONG:
        work = _STEPS_PER_CELL * cells.table.rows * len(columns)
        list(workers.map(lambda column: column.plain_numbers(), columns, work))


def give_back_memory(request: TableRequest) -> None:
    """Call on dropping a large table's cells. Arrow keeps what it frees, out of NumPy's reach."""
    if len(request.table.csv or "") > _LARGE_TEXT:
        import pyarrow

        pyarrow.default_memory_pool().release_unused()
