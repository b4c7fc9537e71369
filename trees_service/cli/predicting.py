"""`predict` on a file: a fitted model in, CSV out."""

import argparse
import csv
import io
import os
from math import isnan
from pathlib import Path
from typing import Any

from trees_service import service
from trees_service.api import fitted_model
from trees_service.cli.flags import keys_from
from trees_service.cli.writing import STDOUT, check_destinations, write_file, write_stdout
from trees_service.errors import InvalidJson, quoted
from trees_service.files import read_text
from trees_service.table.dataset import open_cells
from trees_service.table.reading.numbers import read_number
from trees_service.table.reading.table import listed
from trees_service.table.requests import TableRequest
from trees_service.terminal import complain, printable
from trees_service.validation import parse
from trees_service.wire import codec

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def predict(options: argparse.Namespace) -> int:
    check_destinations([options.output], [options.model, options.file])
    model = _stored_model(options.model)
    reading = keys_from(options, {"table": {"csv": read_text(options.file)}})
    columns = _kept_columns(reading, options.keep)
    reply, _ = service.answer(reading | {"operation": "predict", "model": model})
    columns.append((f"predicted {reply['target']}", reply["predictions"]))
    if reply["probabilities"] is not None:
        columns.append((f"probability of {reply['positive']}", reply["probabilities"]))

    on_screen = not options.output and os.isatty(STDOUT)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(zip(*(_inert([name, *cells], on_screen) for name, cells in columns)))
    if options.output:
        write_file(options.output, text.getvalue().encode())
    else:
        write_stdout(text.getvalue().encode())
    for unseen in reply["unseenLevels"]:
        complain(
            f"note: column {quoted(unseen['column'])} has levels that the model never saw, "
            f"in {unseen['rows']:,} of the rows: {listed(unseen['examples'])}"
        )
    return 0


def _stored_model(path: Path) -> Any:
    try:
        stored = codec.decode(read_text(path).encode())
    except InvalidJson as error:
        raise InvalidJson(f"{path} is not a model file. {error.message}") from None
    return fitted_model(stored)


def _kept_columns(reading: dict[str, Any], names: list[str]) -> list[tuple[str, list[Any]]]:
    if not names:
        return []
    table = open_cells(parse(TableRequest, reading)).table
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
