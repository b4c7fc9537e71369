"""Predictions and other columns as CSV, in which no cell acts on a spreadsheet or a terminal."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal

from trees_service.protocol.validation import parse
from trees_service.render.escaping import printable

if TYPE_CHECKING:
    from trees_service.table.ingest.reading.cells import Cells
    from trees_service.table.ingest.reading.table import Column

Columns = list[tuple[str, list[Any]]]  # each one's heading and cells
Sink = Literal["file", "pipe", "screen"]

# A spreadsheet that expects another separator cuts cells at that, and ignores our quotes.
_FORMULA = re.compile(r"""^(?=[\t\r])|(?:^|(?<=[;|\t\r\n]))(?=[^\S\t\r\n]*"*[-=+@＝＋－＠])""")
_NUMBER = re.compile(r" *[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?%? *", re.ASCII)
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def as_csv(kept: Columns, reply: dict[str, Any], sink: Sink) -> bytes:
    """With a line for each row of the input, empty ones too."""
    return columns_as_csv([*kept, *_predicted(reply)], sink, reply.get("emptyRows", ()))


def out_of_fold_csv(kept: Columns, reply: dict[str, Any]) -> bytes:
    """The same as a file, from a `compare` reply. A row that was never tested has empty cells."""
    tested = reply["outOfFold"]
    folds = [None if fold is None else fold + 1 for fold in tested["folds"]]
    columns = [*kept, *_predicted(reply["data"] | tested), ("fold", folds)]
    return columns_as_csv(columns, "file", tested.get("emptyRows", ()))


def _predicted(reply: dict[str, Any]) -> Columns:
    target, chances = reply["target"], reply["probabilities"]
    columns = [(f"predicted {target}", reply["predictions"])]
    columns += [(f"{end} {target}", reply[end]) for end in ("lower", "upper") if end in reply]
    if "classes" in reply:
        for place, label in enumerate(reply["classes"]):
            columns.append((f"probability of {label}", [row and row[place] for row in chances]))
    elif chances is not None:
        columns.append((f"probability of {reply['positive']}", chances))
    return columns


def columns_as_csv(columns: Columns, sink: Sink, empty_rows: Iterable[int] = ()) -> bytes:
    """`empty_rows` are the places, among all rows, of those that `columns` leave out."""
    shown = printable if sink == "screen" else str
    filled = map(",".join, zip(*(_written([name, *cells], shown) for name, cells in columns)))
    empty, blank = set(empty_rows), "," * (len(columns) - 1) or '""'
    rows = range(-1, len(columns[-1][1]) + len(empty))
    text = "".join([(blank if row in empty else next(filled)) + "\n" for row in rows])
    # Excel takes a file for UTF-8 only by its byte-order mark.
    return text.encode("utf-8-sig" if sink == "file" and not text.isascii() else "utf-8")


def kept_columns(reading: dict[str, Any], names: list[str]) -> Columns:
    if not names:
        return []
    # Writing CSV needs no tables extra, but this does.
    from trees_service.table.contract.requests import TableRequest
    from trees_service.table.ingest.reading.source import open_cells

    keys = {key: reading[key] for key in ("table", "missing") if key in reading}
    cells = open_cells(parse(TableRequest, keys))
    columns = [cells.table.column(name, "") for name in names]
    return [(column.name, _as_given(cells, column)) for column in columns]


def _as_given(cells: Cells, column: Column) -> list[Any]:
    if column.kind != "number":
        return list(column.texts().to_pylist())
    words = cells.words(column)  # Arrow would write a long id that is a float with an exponent
    return [words.written[code] for code in words.codes.tolist()]


def _written(cells: list[Any], shown: Callable[[str], str]) -> list[str]:
    def inert(text: str) -> str:
        text = shown(text) if _NUMBER.fullmatch(text) else _FORMULA.sub("'", shown(text))
        return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text

    texts: dict[Any, str] = {cell: inert(cell) for cell in set(cells) if isinstance(cell, str)}
    texts[None] = ""
    return [texts[cell] if cell in texts else str(cell) for cell in cells]
