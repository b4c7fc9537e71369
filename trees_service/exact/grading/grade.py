"""The `grade` operation."""

from __future__ import annotations

from collections.abc import Callable, Collection
from itertools import islice
from typing import TYPE_CHECKING, Any

from trees_service.exact.contract.answers import (
    NODE_FIGURES,
    TOTALS,
    Answer,
    AnswerReader,
    asked_figures,
    malformed,
    part_in_words,
    trees_key,
)
from trees_service.exact.contract.grading_requests import GradeRequest
from trees_service.exact.contract.question import Question
from trees_service.exact.contract.questions import question_in, unwrapped
from trees_service.exact.grading.adaboost_marker import AdaboostMarker
from trees_service.exact.grading.conventions import Reading, readings
from trees_service.exact.grading.markers import BaggingMarker, Marker
from trees_service.exact.grading.marks import CONVENTION, AnswerLocation, Marks, Scheme
from trees_service.exact.grading.stage_markers import BoostingMarker
from trees_service.protocol.call import Call
from trees_service.protocol.errors import InvalidRequest, NumericOverflow, ServiceError
from trees_service.protocol.validation import parse

if TYPE_CHECKING:
    from trees_service.exact.contract.grading_replies import FaultCode, GradeReply

_MARKERS: dict[str, Callable[[Question], Marker]] = {
    "tree": Marker,
    "bagging": BaggingMarker,
    "boosting": BoostingMarker,
    "adaboost": AdaboostMarker,
}
_NOISE = 1e-12  # of the largest target
_TREE_PARTS = {"firstSplit", "laterSplits", "splits", "leaves", "working"}
# For an answer that does not show its trees: the most tie-breaks to try, and cells to search.
_MOST_TIE_BREAKS, _MOST_CELLS = 500, 400_000


def grade(call: Call) -> GradeReply:
    request = parse(GradeRequest, call.body)
    question = gradable(request.question, call.ignored)
    scheme = Scheme(
        question.operation,
        asked_figures(question),
        request.tolerance,
        request.complete,
        noise=_NOISE * max(map(abs, question.targets), default=0),
        has_later_splits=question.settings.max_depth > 1
        and question.settings.max_leaves not in (1, 2),
    )
    answer = AnswerReader(question).read(request.answer)
    call.ignored += ["/answer" + path for path in answer.ignored]
    try:
        marks = _best_reading(question, answer, scheme)
    except OverflowError:
        raise NumericOverflow("The numbers are too large to be marked.", "/answer") from None
    for fault in () if request.reveal else marks.faults:
        del fault["expected"]
    return {
        "correct": not marks.faults,
        "score": marks.score(),
        "parts": marks.parts(),
        "faults": marks.faults,
        "unanswered": _unanswered(answer, marks),
        "ignored": call.ignored,
    }


def gradable(given: Any, ignored: list[str]) -> Question:
    """The question, to be worked as by hand whatever it says of ties."""
    if not isinstance(given, dict):
        raise InvalidRequest('"question" should be an object.', "/question")
    given, unused = unwrapped(given), list[str]()
    operation = given.get("operation", "tree")
    if not isinstance(operation, str) or operation not in _MARKERS:
        problem = "A question is a tree, bagging, boosting or adaboost request."
        raise InvalidRequest(problem, "/question/operation")
    try:
        question = question_in(given | {"trace": "compact"}, unused)
    except ServiceError as error:
        error.path = "/question" + error.path
        raise
    if not question.ids and operation == "boosting":
        raise InvalidRequest("Boosting cannot be marked without rows.", "/question/rows")
    ignored += ["/question" + path for path in unused]
    return question._replace(settings=question.settings._replace(exact=True, as_reference=False))


def _unanswered(answer: Answer, marks: Marks) -> list[str]:
    scheme, given = marks.scheme, {*answer.totals, *marks.not_due}
    totals = [n for n in TOTALS[scheme.operation] if n in scheme.asked and n not in given]
    return [trees_key(scheme.operation)] * (answer.trees is None) + totals


def _best_reading(question: Question, answer: Answer, scheme: Scheme) -> Marks:
    """The answer as it stands, or by each misread convention that explains some of its faults."""
    marker, taken = _MARKERS[question.operation](question), list[Reading]()
    marks = _marked(marker, question, answer, scheme, ())

    def tried(before: Marks, reading: Reading) -> Marks:
        codes = [*before.conventions, reading.code]
        return _marked(marker, question, reading.answer, scheme, codes)

    while marks.has_slips():
        options = [(tried(marks, one), [one]) for one in readings(question, answer, marks)]
        # Neither swapped sides nor scaled leaves shows while the other is unexplained.
        for own, (first,) in options[:1]:
            if first.code == "sides_swapped":
                seconds = (
                    r for r in readings(question, first.answer, own) if r.code == "leaves_scaled"
                )
                options += [(tried(own, second), [first, second]) for second in seconds]
        plain, count = marks.score() + marks.penalty, len(marks.faults)
        better = [
            (own, some)
            for own, some in options
            if count - len(own.faults) >= some[0].explains and own.score() > plain
        ]
        if not better:
            break
        best, some = max(better, key=lambda pair: (pair[0].score(), -len(pair[1])))
        # Naming a convention never costs more than leaving its faults as they were.
        best.penalty = marks.penalty + min(CONVENTION * len(some), best.score() - plain)
        marks, answer = best, some[-1].answer
        taken += some
    others, marks.faults = marks.faults, []
    for reading in taken:
        marks.fault(reading.place, reading.code, reading.message)
    marks.faults += others
    return marks


def _marked(
    marker: Marker,
    question: Question,
    answer: Answer,
    scheme: Scheme,
    conventions: Collection[FaultCode],
) -> Marks:
    if answer.trees is None:
        marks = _without_trees(marker, question, answer, Marks(scheme, conventions))
    else:
        tried = []
        for way in marker.ways():
            tried.append(own := Marks(scheme, conventions))
            marker.mark(answer, answer.trees, own, way)
            if not own.has_slips():
                break
        marks = min(tried, key=lambda own: len(own.faults))
    for name in _unanswered(answer, marks):
        parts = {name} if name in TOTALS[scheme.operation] else _TREE_PARTS
        if scheme.complete:
            marks.fault(
                AnswerLocation(f"/{name}", part_in_words(name)),
                "unanswered",
                "This part is missing.",
            )
        marks.leave_out(parts)
    return marks


def _without_trees(marker: Marker, question: Question, answer: Answer, blank: Marks) -> Marks:
    """The figures are right if any right trees give them."""
    cells = len(question.ids) * len(question.level_counts) * question.tree_count()
    tried, candidates = [], marker.right_trees()
    scheme = blank.scheme._replace(asked=set(blank.scheme.asked).difference(NODE_FIGURES))
    for trees in islice(candidates, min(_MOST_TIE_BREAKS, 1 + _MOST_CELLS // max(cells, 1))):
        tried.append(marks := Marks(scheme, blank.conventions))
        marker.mark(answer, trees, marks, "true")
        marks.scheme = blank.scheme
        if not marks.has_slips():
            return marks
    if next(candidates, None) is not None:
        raise malformed('This question has too many ties to be marked without "trees"', "/trees")
    return min(tried, key=lambda marks: len(marks.faults))
