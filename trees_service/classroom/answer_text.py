"""The text that a sheet hands in, as a file or pasted. `templates/handing.js` writes it.

    TREESANSWER version 1 for <assignment's code> by <student's code> check <Adler-32>
    <JSON in base 32, in short groups>
    END OF ANSWER

Only its letters and digits count, so no wrapping, markup, quoting or encoding can harm it. The
codes come first, so that the owner of a text that was cut short can still be told.
"""

import re
import zlib
from base64 import b32decode
from typing import NamedTuple

from trees_service.protocol import codec
from trees_service.protocol.call import Json
from trees_service.protocol.errors import InvalidRequest, ServiceError
from trees_service.protocol.validation import RequestModel, parse

VERSION = 1
MOST_ANSWERS = 5_000  # in one file, such as a form's responses

_START, _END = b"TREESANSWER", b"ENDOFANSWER"
_HEADING = re.compile(rb"version(\d{1,6})(?:for([0-9a-f]{8})by([0-9a-f]{16}))?")
_BODY = re.compile(rb"check([0-9a-f]{8})([A-Z2-7]*)")
_MARKUP = re.compile(
    rb"<[^<>]*+>|&lt;(?:[^&<]++|&(?![lg]t;))*+&gt;|&(?:amp;)?#?\w{1,8};"  # HTML, or escaped again
    rb"|\\[nrt]|\\(?:par|line)\b|_x[0-9A-Fa-f]{4}_"  # line breaks in JSON, RTF and workbooks
)
_NOT_ALPHANUMERIC = bytes(byte for byte in range(256) if not bytes([byte]).isalnum())
_HEADING_BYTES = 4_096  # an editor may put a long tag round each word
_TEXT_BYTES = 1 << 20
_LONGEST = 128_000  # letters; twice what the weights of the largest question take


class Work(RequestModel):
    student: str
    assignment: str  # its title
    changed: str  # when the student last changed it, by their own clock: ISO 8601 in UTC
    answer: Json


class AnswerText(NamedTuple):
    """Only its heading has been read."""

    version: int
    assignment: str  # the codes; empty if they cannot be read
    student: str
    text: bytes

    def work(self) -> Work:
        """Raises a ServiceError that says what is wrong with it."""
        if self.version > VERSION:
            raise InvalidRequest(
                f"It has version {self.version}, and this program reads up to {VERSION}. "
                "Upgrade trees-service."
            )
        letters, end, _ = _letters(self.text).partition(_END)
        heading = _HEADING.match(letters)
        body = heading and _BODY.match(letters, heading.end())
        if not body:
            raise InvalidRequest("It holds no work. It may be the sheet itself, not its answer.")
        if len(body[2]) > _LONGEST:
            raise InvalidRequest("It is too long to be an answer.")
        if zlib.adler32(body[2]) != int(body[1], 16):
            raise InvalidRequest("It was changed after it was made." if end else "It is cut short.")
        try:
            return parse(Work, codec.decode(b32decode(body[2] + b"=" * (-len(body[2]) % 8))))
        except (ValueError, ServiceError):
            raise InvalidRequest("It was not made by a sheet.") from None


def heading_for(assignment: str, student: str) -> str:
    return f"{_START.decode()} version {VERSION} for {assignment} by {student}"


def answers_in(data: bytes) -> list[AnswerText]:
    # Without their zero bytes, UTF-16 and UTF-32 spell these letters as ASCII does.
    pieces = data.replace(b"\0", b"").split(_START, MOST_ANSWERS + 1)[1:]
    if len(pieces) > MOST_ANSWERS:
        raise InvalidRequest(f"It holds over {MOST_ANSWERS:,} answers, so none was read.")
    found = []
    for piece in dict.fromkeys(pieces):
        if heading := _HEADING.match(_letters(piece[:_HEADING_BYTES])):
            version, assignment, student = (part.decode() for part in heading.groups(b""))
            found.append(AnswerText(int(version), assignment, student, piece[:_TEXT_BYTES]))
    return found


def _letters(text: bytes) -> bytes:
    return _MARKUP.sub(b"", text).translate(None, _NOT_ALPHANUMERIC)
