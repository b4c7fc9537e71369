"""The `grade` operation."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from trees_service.exact.contract.answers import PARTS, Answer, AnswerNode, AnswerReader, malformed
from trees_service.exact.contract.boosting_request import BoostingRequest
from trees_service.exact.contract.ensemble_requests import BaggingRequest
from trees_service.exact.contract.grading_requests import GradeRequest
from trees_service.exact.contract.question import Question
from trees_service.exact.contract.reading import read_question
from trees_service.exact.contract.requests import RowsRequest, TreeRequest
from trees_service.exact.engine.choice import ChoiceRule
from trees_service.exact.engine.setup import criterion_of, rows_of
from trees_service.exact.grading.ensembles import WAYS, BaggingKey, BoostingKey
from trees_service.exact.grading.marks import Marks
from trees_service.exact.grading.trees import TreeKey
from trees_service.protocol import limits
from trees_service.protocol.call import Call
from trees_service.protocol.errors import InvalidRequest, NumericOverflow, ServiceError
from trees_service.protocol.validation import parse

if TYPE_CHECKING:
    from trees_service.exact.contract.grading_replies import FaultCode, GradeReply

_QUESTIONS: dict[str, type[RowsRequest]] = {
    "tree": TreeRequest,
    "bagging": BaggingRequest,
    "boosting": BoostingRequest,
}
_MOST_TIE_BREAKS = 500  # to try, for an answer that does not show its trees


def grade(call: Call) -> GradeReply:
    request = parse(GradeRequest, call.body)
    operation, question = _question(request.question, call)
    names, classes = question.naming.features, question.naming.classes or []
    answer = AnswerReader(operation, names, classes, len(question.ids)).read(request.answer)
    try:
        marks = _marks(question, answer, request.tolerance)
        if len(marks.faults) > 1:
            marks = _as_one_slip(question, answer, request.tolerance) or marks
    except OverflowError:
        raise NumericOverflow("The numbers are too large to be marked.", "/answer") from None
    unanswered = [part for part in PARTS[operation] if part not in answer.given]
    for part in unanswered if request.complete else ():
        # The trees are most of the work.
        worth = 3 * len(PARTS[operation]) if part == "trees" else 1
        marks.wrong(f"/{part}", "unanswered", "This part is missing.", None, worth)
    for fault in () if request.reveal else marks.faults:
        del fault["expected"]
    return {
        "correct": not marks.faults,
        "score": 1 - marks.lost / max(marks.items, 1),
        "faults": marks.faults,
        "unanswered": unanswered,
    }


def _question(given: Any, call: Call) -> tuple[str, Question]:
    if not isinstance(given, dict):
        raise InvalidRequest('"question" should be an object.', "/question")
    if "rows" not in given and isinstance(given.get("question"), dict):  # an exercise's reply
        given = given["question"]
    operation = given.get("operation", "tree")
    if not isinstance(operation, str) or operation not in _QUESTIONS:
        raise InvalidRequest(
            "A question is a tree, bagging or boosting request.", "/question/operation"
        )
    inner = Call({key: given[key] for key in given if key not in ("operation", "requestId")})
    try:
        question = read_question(_QUESTIONS[operation], inner)
    except ServiceError as error:
        error.path = "/question" + error.path
        raise
    call.ignored += ["/question" + path for path in inner.ignored]
    settings = question.settings._replace(exact=True, as_reference=False)
    return operation, question._replace(settings=settings)


def _marks(question: Question, answer: Answer, tolerance: float) -> Marks:
    key: BaggingKey | BoostingKey
    if isinstance(question.request, BaggingRequest):
        key = BaggingKey(question)
    elif isinstance(question.request, BoostingRequest):
        key = BoostingKey(question)
    else:
        scale, marks = max(map(abs, question.targets), default=0), Marks(tolerance)
        rule = ChoiceRule(rows_of(question), question.settings, criterion_of(question))
        tree = TreeKey(rule, question.seed, scale)
        tree.mark((answer.trees or [])[0], marks)
        return marks
    if answer.trees is not None:
        return _fewest_faults(key, answer, answer.trees, tolerance, bool(question.classes))
    return _without_trees(key, answer, tolerance)


def _as_one_slip(question: Question, answer: Answer, tolerance: float) -> Marks | None:
    """For an answer that is right but for one common slip, which shows in many places."""
    readings: list[tuple[Question, Answer, str, FaultCode, str]] = []
    if isinstance(question.request, BoostingRequest):
        hint = "Only the rate's share of each tree is added, and the residuals follow from that."
        whole = question._replace(request=question.request.model_copy(update={"rate": 1.0}))
        readings.append((whole, answer, answer.trees_path, "rate_left_out", hint))
    elif isinstance(question.request, TreeRequest) and answer.trees:
        root, hint = answer.trees[0], "Rows at or below the threshold go left."
        paths = list(islice(_split_paths(root), 2**limits.DEPTH))
        for some in [*([path] for path in paths), paths] if paths else ():
            mirrored = answer._replace(trees=[_swapped(root, some)])
            readings.append((question, mirrored, some[0], "sides_swapped", hint))
    for asked, read, path, code, hint in readings:
        if not (marks := _marks(asked, read, tolerance)).faults:
            marks.wrong(path, code, hint, None)
            return marks
    return None


def _split_paths(node: AnswerNode) -> Iterator[str]:
    yield from [node.path] if node.children else []
    for child in node.children:
        yield from _split_paths(child)


def _swapped(node: AnswerNode, paths: list[str]) -> AnswerNode:
    children = tuple(_swapped(child, paths) for child in node.children)
    return node._replace(children=children[::-1] if node.path in paths else children)


def _fewest_faults(
    key: BaggingKey | BoostingKey,
    answer: Answer,
    trees: list[AnswerNode],
    tolerance: float,
    classifies: bool,
) -> Marks:
    tried = []
    for way in WAYS[:1] if classifies else WAYS:
        tried.append(marks := Marks(tolerance))
        key.mark(answer, trees, marks, way)
        if not marks.faults:
            break
    return min(tried, key=lambda marks: len(marks.faults))


def _without_trees(key: BaggingKey | BoostingKey, answer: Answer, tolerance: float) -> Marks:
    """The figures are right if any right trees give them."""
    tried, candidates = [], key.right_trees()
    for trees in islice(candidates, _MOST_TIE_BREAKS):
        tried.append(marks := Marks(tolerance))
        key.mark(answer, trees, marks, "true")
        marks.items = len(answer.given)  # the trees were not the student's work
        if not marks.faults:
            return marks
    if next(candidates, None) is not None:
        raise malformed('This question has too many ties to be marked without "trees"', "/trees")
    return min(tried, key=lambda marks: len(marks.faults))
