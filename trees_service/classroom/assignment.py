"""`assignment.json`: what was set, and to whom. Its format must stay readable once released."""

import hmac
import re
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal

import orjson

from trees_service.protocol import codec
from trees_service.protocol.call import Json
from trees_service.protocol.errors import InvalidRequest, ServiceError
from trees_service.protocol.validation import RequestModel, parse

VERSION = 1
FILE, SHEETS = "assignment.json", "sheets"

_PLAIN_NAME = re.compile(r"[A-Za-z0-9][\w@+.-]{0,63}", re.ASCII)
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


class Roster(RequestModel):
    """The class list as it was last given, with each cell as it was written."""

    id_column: str
    columns: list[str]
    rows: dict[str, list[str]]  # by the student's id


class Student(RequestModel):
    """Anybody who was ever given a sheet."""

    code: str  # known only to their own sheet, so nobody else can hand in as them
    question: Json | None = None  # unless everybody has the teacher's own


class Assignment(RequestModel):
    version: Literal[1] = 1
    warning: str = "Do not hand this file out. It holds the secret and everybody's question."
    title: str
    code: str  # tells its answers from those to any other assignment
    secret: str
    settings: Json  # an `exercise` request without its seed; or `question`, the teacher's own
    roster: Roster
    students: dict[str, Student]

    def question_of(self, student: str) -> Json:
        return self.students[student].question or self.settings["question"]

    def encoded(self) -> bytes:
        return codec.encode(self.model_dump(by_alias=True, exclude_none=True)) + b"\n"


def load(folder: Path) -> Assignment:
    path = folder / FILE
    if not path.exists():
        raise InvalidRequest(f"{folder} has no {FILE}. Name the folder that assign wrote.")
    try:
        stored = codec.decode(path.read_bytes())
        version = stored.get("version") if isinstance(stored, dict) else None
        if not (isinstance(version, int) and version > VERSION):
            return _whole(parse(Assignment, stored))
    except ServiceError as error:
        raise InvalidRequest(f"{path} is damaged. {error.message}") from None
    raise InvalidRequest(
        f"{path} has version {version}, and this program reads up to {VERSION}. "
        "Upgrade trees-service."
    )


def _whole(assignment: Assignment) -> Assignment:
    roster, students = assignment.roster, assignment.students
    for student, cells in roster.rows.items():
        is_set = student in students and (
            students[student].question or "question" in assignment.settings
        )
        if not is_set or len(cells) != len(roster.columns):
            raise InvalidRequest("Its roster and its students do not agree.")
    return assignment


def code_for(secret: str, subject: Any, digits: int) -> str:
    message = orjson.dumps(subject, option=orjson.OPT_SORT_KEYS)
    return hmac.new(secret.encode(), message, sha256).hexdigest()[:digits]


def file_stem(name: str) -> str:
    """Safe on any system. Names that differ by more than case never get the same one."""
    if _PLAIN_NAME.fullmatch(name) and not _WINDOWS_DEVICE.match(name):
        return name
    letters = re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")[:40] or "id"
    return f"{letters}~{sha256(name.encode()).hexdigest()[:12]}"  # no plain name has a ~


def page_name(student: str) -> str:
    return f"{file_stem(student)}.html"
