"""From the files that were handed in to a result for each student on the roster."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

from trees_service.classroom.answer_text import VERSION, AnswerText, Work, answers_in
from trees_service.classroom.assignment import Assignment
from trees_service.classroom.handed_in import File
from trees_service.protocol.call import Json
from trees_service.protocol.errors import ServiceError, quoted
from trees_service.service import dispatch

Status = Literal["marked", "duplicate", "unreadable", "missing"]

_MOST_COPIES = 50  # of one student's; more are no accident, and would only take time


class Copy(NamedTuple):
    file: str
    text: AnswerText


class MarkedSubmission(NamedTuple):
    student: str
    status: Status
    notes: list[str]  # on their files, for the teacher and the student alike
    answer: Json | None = None
    marks: Json | None = None  # the reply of `grade`

    @property
    def score(self) -> float:
        return self.marks["score"] if self.marks else 0


class Marked(NamedTuple):
    results: list[MarkedSubmission]
    strays: list[tuple[str, str]]  # a file with an answer that was not marked, and why
    empty: list[str]  # the files that hold no answer


def mark_class(assignment: Assignment, files: Iterable[File], options: Json) -> Marked:
    """`options` are those of `grade`."""
    owners = {student.code: name for name, student in assignment.students.items()}
    copies = defaultdict[str, list[Copy]](list)
    strays, is_empty = dict[tuple[str, str], None](), dict[str, bool]()
    for name, data, problem in files:
        try:
            texts = answers_in(data)
        except ServiceError as error:
            texts, problem = [], error.message
        is_empty[name] = is_empty.get(name, True) and not (texts or problem)
        if problem:
            strays[name, problem] = None
        for text in texts:
            owner = owners.get(text.student, "")
            if problem := _why_stray(assignment, text, owner):
                strays[name, problem] = None
            elif len(copies[owner]) < _MOST_COPIES:
                copies[owner].append(Copy(name, text))
            else:
                strays[name, f"{quoted(owner)} has over {_MOST_COPIES} answers already."] = None
    results = [_result(assignment, one, copies[one], options) for one in assignment.roster.rows]
    return Marked(results, list(strays), [name for name in is_empty if is_empty[name]])


def _why_stray(assignment: Assignment, text: AnswerText, owner: str) -> str:
    if not text.assignment and text.version > VERSION:
        return f"It holds an answer of version {text.version}. Upgrade trees-service."
    if not text.assignment:
        return "It holds an answer that is too damaged to tell whose it is."
    if text.assignment != assignment.code:
        return "It holds an answer to another assignment."
    if not owner:
        return "It holds an answer whose code is no student's."
    if owner not in assignment.roster.rows:
        return f"It holds the answer of {quoted(owner)}, who has left the roster."
    return ""


def _result(
    assignment: Assignment, student: str, copies: list[Copy], options: Json
) -> MarkedSubmission:
    readable, notes = list[tuple[Work, str]](), list[str]()
    for file, text in copies:
        try:
            readable.append((text.work(), file))
        except ServiceError as error:
            notes.append(f"The answer in {file} cannot be read. {error.message}")
    notes = list(dict.fromkeys(notes))
    if not readable:
        return MarkedSubmission(student, "unreadable" if copies else "missing", notes)

    # The latest, and not the best: or handing in every possible tree would earn full marks.
    work, file = max(readable, key=lambda pair: (pair[0].changed, pair[1]))
    if others := dict.fromkeys(name for own, name in readable if own.answer != work.answer):
        notes.append(
            f"The answers differ. The one that was changed last is in {file}, and was marked. "
            f"The others are in {', '.join(others)}."
        )
    request = {"question": assignment.question_of(student), "answer": work.answer}
    try:
        marks = dispatch({"operation": "grade"} | request | options)
    except Exception as error:  # not even a bug that one answer reaches may stop the class
        why = error.message if isinstance(error, ServiceError) else f"Please report {error!r}."
        notes.append(f"The answer in {file} cannot be marked. {why}")
        return MarkedSubmission(student, "unreadable", notes)
    return MarkedSubmission(student, "duplicate" if others else "marked", notes, work.answer, marks)
