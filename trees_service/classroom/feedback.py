"""A student's feedback page: their marks, their question, and their answer drawn."""

from typing import Any, NamedTuple

from trees_service.classroom import pages
from trees_service.classroom.assignment import Assignment
from trees_service.classroom.gradebook import written
from trees_service.classroom.marking import MarkedSubmission
from trees_service.exact.contract.answers import AnswerNode, AnswerNumber, AnswerReader
from trees_service.exact.contract.naming import level_test
from trees_service.exact.contract.question import Question
from trees_service.exact.grading.grade import gradable
from trees_service.protocol.call import Json
from trees_service.render.blocks import MOST_ROWS, Block, Paragraph, Report
from trees_service.render.reports.grading import faults_table, parts_table
from trees_service.render.wording import counted, number

_UNMARKED = {"missing": "No answer was found.", "unreadable": "Your answer could not be read."}
_DIGITS = 6


class Line(NamedTuple):
    text: str
    is_faulted: bool


class Card(NamedTuple):
    """A node, as the student gave it."""

    test: str  # that leads to it
    head: Line
    working: list[Line]
    children: list["Card"]

    def columns(self) -> int:
        return sum(child.columns() for child in self.children) or 1


class TreeFeedback(NamedTuple):
    title: str
    root: Card | None
    totals: list[tuple[str, list[Line]]]


def feedback(assignment: Assignment, result: MarkedSubmission, points: float) -> str:
    request = assignment.question_of(result.student)
    question = gradable(request, [])
    blocks: list[Block] = [Paragraph(_verdict(result, points), "lead")]
    blocks += [Paragraph(note, "warning") for note in result.notes]
    parts = []
    if result.answer and result.marks:
        try:
            blocks += _tables(request, result.marks, points)
            parts = _Drawing(question, result.marks["faults"]).parts(result.answer)
        except Exception as bug:  # one odd answer must not cost the others their pages
            blocks.append(
                Paragraph(f"The answer cannot be shown. Please report {bug!r}.", "warning")
            )
    reports = [
        Report(f"{assignment.title}: marks for {result.student}", blocks),
        Report("Your question", pages.asked(question)),
    ]
    return pages.page("feedback.html", reports, parts=parts, has_faults=result.score < 1)


def _verdict(result: MarkedSubmission, points: float) -> str:
    if not result.marks:
        return _UNMARKED[result.status]
    faults = result.marks["faults"]
    found = counted(len(faults), "fault") if faults else "no fault"
    return f"You scored {written(result.score, points)} out of {written(1, points)}, with {found}."


def _tables(request: Json, marks: Json, points: float) -> list[Block]:
    parts = {
        name: {key: figure * points for key, figure in part.items()}
        for name, part in marks["parts"].items()
    }
    faults = [faults_table(request, marks["faults"][:MOST_ROWS])] if marks["faults"] else []
    return [*faults, parts_table(parts)]


class _Drawing:
    def __init__(self, question: Question, faults: list[Json]) -> None:
        self._question, self._faulted = question, {fault["path"] for fault in faults}

    def parts(self, given: Json) -> list[TreeFeedback]:
        answer, totals = AnswerReader(self._question).read(given), pages.totals_of(self._question)
        parts = []
        for place, (title, root) in enumerate(
            zip(pages.tree_titles(self._question), answer.trees or ())
        ):
            own = [
                self._total(total, entry)
                for total in totals
                if total.by_stage
                for entry in answer.totals.get(total.key, [])[place : place + 1]
            ]
            parts.append(TreeFeedback(title, self._card(root, ""), own))
        last = [
            self._total(total, answer.totals[total.key])
            for total in totals
            if not total.by_stage and total.key in answer.totals
        ]
        return parts + [TreeFeedback("all the trees together", None, last)] * bool(last)

    def _total(self, total: pages.Total, given: Any) -> tuple[str, list[Line]]:
        if not total.by_row:
            return total.label, [self._line("", given)]
        # One fault may stand for several rows, and only its words say which.
        is_faulted = given[0].path.rpartition("/")[0] in self._faulted
        lines = [self._line(f"{row}: ", one) for row, one in zip(self._question.ids, given)]
        return total.label + " ✗" * is_faulted, lines

    def _line(self, lead: str, figure: AnswerNumber) -> Line:
        text = "blank" if figure.value is None else number(figure.value, _DIGITS)
        return Line(lead + text, figure.path in self._faulted)

    def _card(self, node: AnswerNode, test: str) -> Card:
        naming, split = self._question.naming, node.split
        gains = {f"gain of {naming.features[f]}": one for f, one in (node.gains or {}).items()}
        figures = {"impurity": node.impurity} | gains | {"gain": node.gain}
        working = [self._line(f"{name} ", one) for name, one in figures.items() if one]
        text = naming.features[split.feature] if split else self._outcome(node.value)
        paths = {node.path, node.value and node.value.path}
        children = list(map(self._card, node.children, self._tests(node)))
        return Card(test, Line(text, bool(paths & self._faulted)), working, children)

    def _outcome(self, figure: AnswerNumber | None) -> str:
        if figure is None or figure.value is None:
            return "blank"
        question, text = self._question, number(figure.value, _DIGITS)
        is_class = question.classes and question.operation != "boosting"
        return (
            f"{question.naming.target or 'y'}: {question.naming.label(text)}" if is_class else text
        )

    def _tests(self, node: AnswerNode) -> list[str]:
        if (split := node.split) is None:
            return []
        if split.threshold is not None:
            return [f"{sign} {number(split.threshold, 12)}" for sign in "≤>"]
        names = self._question.naming.level_names
        return [level_test(names(split.feature, own)) for own in split.levels or ()]
