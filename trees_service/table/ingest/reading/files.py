"""Users' files, for the command line and the Python functions. No request names a file."""

import gzip
import io
import os
import sys
import zlib
from typing import Any, BinaryIO, NamedTuple

from trees_service.protocol import limits
from trees_service.protocol.errors import InvalidRequest, InvalidTable, LimitExceeded
from trees_service.table.ingest.reading.decoding import as_utf8
from trees_service.table.ingest.reading.frames import read_columns

Path = str | os.PathLike[str]

_PIECE = 1 << 20
_OTHER_FORMATS = b"BZh9", b"\xfd7zXZ", b"7z\xbc", b"(\xb5/\xfd", b"ARROW1", b"<stata_dta>", b"%PDF"
_WORKBOOKS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class Opened(NamedTuple):
    table: dict[str, Any]  # for a request, though CSV stays in bytes and columns stay Arrow's
    notes: list[str]  # on what was guessed


def open_table(path: Path, encoding: str | None = None, sheet: str | None = None) -> Opened:
    """CSV, a workbook or Parquet, perhaps gzipped, whatever it is called. `-` is stdin."""
    data = read_bytes(path)
    if data.startswith(_WORKBOOKS):
        from trees_service.table.ingest.reading.workbooks import sheet_as_csv

        text, notes = sheet_as_csv(data, sheet, str(path))
        return Opened({"csv": text, "delimiter": ",", "quotes": True}, notes)
    if sheet is not None:
        raise InvalidRequest(f"{path} is not a workbook.", advice="Leave out {sheet}.")
    if data.startswith(b"PAR1") and data.endswith(b"PAR1"):
        from trees_service.table.ingest.reading.parquet import parquet_columns

        return Opened({"columns": parquet_columns(data, str(path))}, [])
    if data.startswith(_OTHER_FORMATS):
        raise InvalidTable(
            f"{path} is not CSV, a workbook or Parquet. Unpack it, or save it as one."
        )
    text, notes = as_utf8(data, encoding, str(path))
    return Opened({"csv": text}, notes)


def as_json(table: dict[str, Any]) -> dict[str, Any]:
    """The `table` of `Opened`, as the loop would take it."""
    if "csv" in table:
        return table | {"csv": table["csv"].decode("utf-8-sig")}
    columns = read_columns(table["columns"]).columns
    plain = {c.name: (c.texts() if c.kind == "date" else c.cells).to_pylist() for c in columns}
    return table | {"columns": plain}


def read_bytes(path: Path) -> bytes:
    if str(path) == "-":
        data = _whole(sys.stdin.buffer, path) if sys.stdin else b""
    else:
        with open(path, "rb") as stream:
            data = _whole(stream, path)
    if data.startswith(b"\x1f\x8b"):
        try:
            data = _whole(gzip.GzipFile(fileobj=io.BytesIO(data)), path)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InvalidTable(f"{path} is a damaged gzip file: {error}.") from None
    if not data:
        raise InvalidTable(f"{path} is empty.")
    return data


def _whole(stream: BinaryIO | gzip.GzipFile, path: Path) -> bytes:
    """In pieces, since a pipe has no size to ask for."""
    held = io.BytesIO()
    while piece := stream.read(_PIECE):
        if held.tell() + len(piece) > limits.FILE_BYTES:
            limit = limits.FILE_BYTES // limits.MIB
            raise LimitExceeded(f"{path} holds more than the limit of {limit} MiB.")
        held.write(piece)
    return held.getvalue()
