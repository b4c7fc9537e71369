"""Gradescope's `results.json`, for one submission."""

from trees_service.classroom.assignment import Assignment
from trees_service.classroom.gradebook import scaled
from trees_service.classroom.marking import Marked, MarkedSubmission
from trees_service.protocol.call import Json
from trees_service.protocol.errors import quoted
from trees_service.render.escaping import printable
from trees_service.render.reports.grading import faults_table, parts_table

_MOST_REASONS = 10


def results(assignment: Assignment, marked: Marked, student: str | None, points: float) -> Json:
    """`student` is the one who submitted, if that is known."""
    found = [one for one in marked.results if one.status != "missing"]
    own = [one for one in found if student is None or one.student.casefold() == student.casefold()]
    if len(own) == 1 and own[0].marks:
        return _marked(own[0], own[0].marks, assignment.question_of(own[0].student), points)
    if len(own) == 1:
        reasons = own[0].notes
    elif own:
        reasons = ["This holds the answers of several students. Hand in only your own."]
    elif found:
        reasons = [f"This answer was not made on the sheet of {quoted(student)}."]
    else:
        reasons = ["No answer was found. Hand in the file that your sheet downloads."]
        reasons += [f"{file}: {why}" for file, why in marked.strays]
    return {"score": 0, "output": _as_text(reasons[:_MOST_REASONS]), "visibility": "visible"}


def _marked(result: MarkedSubmission, marks: Json, question: Json, points: float) -> Json:
    receipt = _as_text([f"The answer of {quoted(result.student)} was read.", *result.notes])
    tests: list[Json] = [{"name": "Handed in", "output": receipt, "visibility": "visible"}]
    for (title, *_), part in zip(parts_table(marks["parts"]).cells(), marks["parts"].values()):
        earned, possible = scaled(part["earned"], points), scaled(part["possible"], points)
        tests.append({"name": title.text.capitalize(), "score": earned, "max_score": possible})
    if marks["faults"]:
        lines = [
            f"{where.text}: {hint.text}" + "".join(f" Expected: {one.text}" for one in expected)
            for where, hint, *expected in faults_table(question, marks["faults"]).cells()
        ]
        tests.append({"name": "Faults", "output": _as_text(lines)})
    # Marks that were shown at once could be raised by trying one split after another.
    return {"score": scaled(result.score, points), "visibility": "after_due_date", "tests": tests}


def _as_text(lines: list[str]) -> str:
    """Gradescope may show it as HTML, and a file's name is a student's own text."""
    text = "\n".join(map(printable, lines))
    return text.replace("<=", "≤").replace("<", "‹")
