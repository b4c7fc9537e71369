"""A request's table, in whichever form it came."""

from collections.abc import Sequence

from trees_service.table.contract.requests import TableRequest
from trees_service.table.reading.cells import Cells
from trees_service.table.reading.mapping import read_columns


def open_cells(request: TableRequest, missing: Sequence[str] = ()) -> Cells:
    source, missing = request.table, [*missing, *request.missing]
    if source.csv is None:
        table = read_columns(source.columns)
    else:
        from trees_service.table.reading.csv_text import read_csv  # loads Arrow

        table = read_csv(source.csv, source.delimiter, missing)
    return Cells(table, missing, source.decimal, source.date_order)
