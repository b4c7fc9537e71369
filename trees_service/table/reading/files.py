"""Users' files, for the command line and the Python functions. No request names a file."""

import os

from bs4.dammit import UnicodeDammit

from trees_service.protocol import limits
from trees_service.protocol.errors import InvalidTable, LimitExceeded


def read_text(path: os.PathLike[str]) -> str:
    """A file's text: UTF-8, UTF-16 with a byte-order mark, or Windows-1252, as Excel saves them."""
    with open(path, "rb") as stream:
        data = stream.read(limits.FILE_BYTES + 1)  # a pipe has no size to ask for
    if len(data) > limits.FILE_BYTES:
        raise LimitExceeded(f"{path} is over the limit of {limits.FILE_BYTES // limits.MIB} MiB.")
    if not data:
        raise InvalidTable(f"{path} is empty.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InvalidTable(f"{path} is a workbook or an archive, not text. Save it as CSV.")
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    return decoded.unicode_markup or ""
