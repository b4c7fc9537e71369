"""Setting each student a question. One that has been set is never changed."""

import secrets

from trees_service.classroom.assignment import Assignment, Roster, Student, code_for
from trees_service.exact.contract.exercise_request import ExerciseRequest
from trees_service.exact.contract.questions import unwrapped
from trees_service.exact.grading.exercise import with_prompt
from trees_service.exact.grading.grade import gradable
from trees_service.protocol import codec
from trees_service.protocol.call import Json
from trees_service.protocol.errors import InvalidRequest, quoted
from trees_service.protocol.validation import parse
from trees_service.render.blocks import MOST_ROWS
from trees_service.service import dispatch
from trees_service.table.ingest.reading.table import folded

_ASSIGNMENT_DIGITS, _STUDENT_DIGITS = 8, 16  # as `answer_text` reads them


def own_question(document: object, ask: list[str] | None) -> Json:
    """The teacher's request, if it can be done from a sheet."""
    if not isinstance(document, dict) or not {"rows", "table"} & unwrapped(document).keys():
        raise InvalidRequest("--question takes a request with a table, as `tree --request` prints.")
    request = unwrapped(document) | ({"ask": ask} if ask else {})
    question = gradable(request, [])
    if question.settings.drawn_features:
        raise InvalidRequest(
            "This question draws features at each node (mtry), and a student could not know the "
            "draws. Leave mtry out."
        )
    if not (0 < len(question.ids) <= MOST_ROWS and question.tree_count()):
        raise InvalidRequest(f"A sheet's question needs a tree, and 1 to {MOST_ROWS} rows.")
    return codec.plain_copy(with_prompt(request)["question"])


def new_assignment(title: str, settings: Json, secret: str | None, roster: Roster) -> Assignment:
    secret = secrets.token_hex(16) if secret is None else secret
    if not (secret and secret.isprintable()):
        raise InvalidRequest("--secret should be printable text. Leave it out for a random one.")
    if "question" not in settings:
        settings = {"kind": "tree"} | settings
        parse(ExerciseRequest, settings | {"seed": "", "secret": secret})
    code = code_for(secret, settings, _ASSIGNMENT_DIGITS)
    return Assignment(
        title=title, code=code, secret=secret, settings=settings, roster=roster, students={}
    )


def refuse_changes(
    assignment: Assignment, settings: Json, secret: str | None, roster: Roster
) -> None:
    """What is left out of `settings` stays as it was."""
    before = assignment.settings | {"secret": assignment.secret, "id": assignment.roster.id_column}
    now = settings | {"id": roster.id_column} | ({} if secret is None else {"secret": secret})
    for key, value in now.items():
        if before.get(key) != value:
            was = "with another" if key in before else "without"
            raise InvalidRequest(
                f"{quoted(assignment.title)} has been assigned, and its questions never change.",
                advice=f"It was made {was} {{{key}}}. To add students, give only the roster, "
                "--id and -o. For new questions, give -o a new folder.",
            )


def enrol(assignment: Assignment, roster: Roster) -> tuple[list[str], list[str]]:
    """Make this the roster. Returns the students who are new, and those who have now left."""
    known = {folded(student): student for student in assignment.students}
    rows = {known.get(folded(student), student): cells for student, cells in roster.rows.items()}
    new = [student for student in rows if student not in assignment.students]
    left = [student for student in assignment.roster.rows if student not in rows]
    if assignment.students and len(new) == len(rows):
        raise InvalidRequest(
            f"Nobody on this roster has been assigned {quoted(assignment.title)}.",
            advice="To add students, give the whole roster with them in it. For another class, "
            "give -o a new folder.",
        )
    for student in new:
        code = code_for(assignment.secret, [assignment.code, student], _STUDENT_DIGITS)
        assignment.students[student] = Student(code=code, question=_question(assignment, student))
    assignment.roster = roster.model_copy(update={"rows": rows})
    return new, left


def _question(assignment: Assignment, student: str) -> Json | None:
    if "question" in assignment.settings:
        return None
    request = {"operation": "exercise", "seed": student, "secret": assignment.secret}
    question: Json = dispatch(request | assignment.settings)["question"]
    return question
