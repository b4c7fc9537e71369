"""A class list, as a course site exports it. Reading one needs the tables extra."""

from trees_service.classroom.assignment import Roster
from trees_service.protocol import limits
from trees_service.protocol.call import Json
from trees_service.protocol.errors import InvalidTable, quoted
from trees_service.protocol.validation import parse
from trees_service.table.contract.requests import TableRequest
from trees_service.table.ingest.reading.source import open_cells
from trees_service.table.ingest.reading.table import folded

_CANVAS_POINTS = "points possible"  # ends the rows that Canvas puts above the students
_CANVAS_TEST_STUDENT = ("student, test", "test student")
_BRIGHTSPACE_COLUMN = "End-of-Line Indicator"  # such a file has a # before each id


def read_roster(source: Json, id_column: str) -> tuple[Roster, list[str]]:
    """From a request's `table`. With notes on what was guessed or left out."""
    table = open_cells(parse(TableRequest, {"table": source})).table
    names, notes = [column.name for column in table.columns], list(table.notes)
    id_column = table.column(id_column, "").name
    lines = list(zip(*(column.texts().to_pylist() for column in table.columns)))
    tops = [folded(cells[0] or "") for cells in lines[:3]]
    start = tops.index(_CANVAS_POINTS) + 1 if _CANVAS_POINTS in tops else 0
    notes += ['The rows down to "Points Possible" are not students.'] * bool(start)

    rows, seen = dict[str, list[str]](), dict[str, tuple[str, int]]()
    for row, line in enumerate(lines[start:], start):
        cells = [cell or "" for cell in line]
        student = cells[names.index(id_column)].strip()
        student = student.removeprefix("#") if _BRIGHTSPACE_COLUMN in names else student
        if start and folded(cells[0]) in _CANVAS_TEST_STUDENT:
            notes.append("Canvas's test student was left out.")
            continue
        if not student or len(student) > limits.ID_LENGTH:
            fault = f"has over {limits.ID_LENGTH} characters" if student else "is blank"
            raise InvalidTable(
                f"The {quoted(id_column)} of {table.place(row)} {fault}. "
                "Give that student an id, or remove the row."
            )
        other, first = seen.setdefault(folded(student), (student, row))
        if first != row:
            fault = (
                f"The id {quoted(student)} comes twice"
                if other == student
                else f"The ids {quoted(other)} and {quoted(student)} differ only in case or spacing"
            )
            raise InvalidTable(
                f"{fault}, in {table.place(first)} and {table.place(row)}. "
                "Each student needs an id of their own."
            )
        rows[student] = cells
    if not rows:
        raise InvalidTable("The roster has no students.")
    return Roster(idColumn=id_column, columns=names, rows=rows), notes
