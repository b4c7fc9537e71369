"""A text file's bytes as UTF-8. It is never one `str`, which an emoji makes four times as big."""

import codecs
import io
import re

from trees_service.protocol.errors import InvalidRequest, InvalidTable, quoted

# The last never fails, so no detector is asked that may or may not be installed.
_USUAL = ["utf-8", "windows-1252", "iso-8859-1"]
# From the first byte outside ASCII to a whole character, in steps that keep UTF-16 whole too.
_FIRST_FOREIGN = re.compile(rb"[\x80-\xff](?:.(?:..)+?(?<=[\0-\x7f])|.*)", re.DOTALL)
_PIECE = 1 << 20


def as_utf8(data: bytes, encoding: str | None, name: str) -> tuple[bytes, list[str]]:
    """And a note, if it was taken to be in another encoding."""
    if encoding is None and data.isascii():
        return data, []
    codec = encoding or _encoding_of(data)
    try:
        is_utf8 = codecs.lookup(codec).name == "utf-8"
        text, recoded, lines = (
            io.TextIOWrapper(io.BytesIO(data), codec, newline=""),
            io.BytesIO(),
            1,
        )
    except (LookupError, ValueError):
        problem = f"No text encoding is called {quoted(codec)}."
        raise InvalidRequest(problem, advice="Set {encoding} to one such as cp1251.") from None
    try:
        while piece := text.read(_PIECE):
            recoded.write(b"" if is_utf8 else piece.encode())
    except UnicodeError as error:
        failed = getattr(error, "object", b"")[getattr(error, "start", 0) :]
        lines += data.count(b"\n", 0, text.buffer.tell() - len(failed))
        problem = f"Line {lines:,} of {name} is not valid {codec}."
        advice = "Correct it, or set {encoding} to the file's own, such as cp1251 or cp850."
        raise InvalidTable(problem, advice=advice) from None
    note = (
        f"{name} is not UTF-8, and was read as {codec}. If its letters look wrong, name its "
        "encoding, such as cp1251 or cp850 (--encoding)."
    )
    return data if is_utf8 else recoded.getvalue(), [] if is_utf8 or encoding else [note]


def _encoding_of(data: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    sample = next(_FIRST_FOREIGN.finditer(data))
    return UnicodeDammit(sample[0], user_encodings=_USUAL).original_encoding or "utf-8"
