"""What the teacher is told of a class: its marks, its commonest faults, and what needs a look."""

from collections import Counter
from statistics import mean, median
from typing import get_args

from trees_service.classroom.gradebook import written
from trees_service.classroom.marking import Marked, Status
from trees_service.render.blocks import Block, Paragraph, Report, Row, Section, Table
from trees_service.render.wording import counted, listed

_COMMONEST = 8


def summary(title: str, marked: Marked, points: float, most: int) -> Report:
    """Each list stops after `most` entries."""
    results = marked.results
    counts = Counter(result.status for result in results)
    tally = ", ".join(f"{counts[one]:,} {one}" for one in get_args(Status) if counts[one])
    blocks: list[Block] = [Paragraph(f"{counted(len(results), 'student')}: {tally}.", "lead")]
    if scores := [result.score for result in results if result.marks]:
        average, middle = written(mean(scores), points), written(median(scores), points)
        figures = f"a mean of {average} and a median of {middle}, out of {written(1, points)}"
        blocks.append(Paragraph(f"The answers that were marked have {figures}."))
    if rows := _commonest(marked):
        blocks.append(Section("The commonest faults", [Table(["students", "fault"], rows, (1,))]))
    missing = [result.student for result in results if result.status == "missing"]
    lists = {
        "Answers to look at": [f"{one.student}: {note}" for one in results for note in one.notes],
        "Not marked": [f"{file}: {why}" for file, why in marked.strays],
        "Files that hold no answer": marked.empty,
        "Students with no answer": [listed(missing, 4 * most)] * bool(missing),
    }
    for heading, lines in lists.items():
        more = [f"… and {len(lines) - most:,} more."] * (len(lines) > most)
        if lines:
            blocks.append(Section(heading, list(map(Paragraph, lines[:most] + more))))
    return Report(f"{title}: the class", blocks)


def _commonest(marked: Marked) -> list[Row]:
    """A student counts once for each kind of fault, however often they made it."""
    students = Counter[tuple[str, str]]()
    for result in marked.results:
        faults = result.marks["faults"] if result.marks else ()
        students.update(dict.fromkeys(((one["code"], one["message"]) for one in faults), 1))
    return [
        [f"{count:,}", f"{code.replace('_', ' ').capitalize()}: {message}"]
        for (code, message), count in students.most_common(_COMMONEST)
    ]
