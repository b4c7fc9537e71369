"""Whether a program's short answer is right, as the `grade` operation marks it."""

from collections.abc import Iterator, Sequence
from typing import Any

from trees_service.checking.homework import homework, simpler_homework
from trees_service.checking.programs import Run
from trees_service.checking.verdicts import Agreement, Failure, start_of, wrong_status
from trees_service.exact.contract.answers import AnswerNode, AnswerReader
from trees_service.exact.grading.grade import gradable
from trees_service.protocol.call import Json
from trees_service.protocol.errors import ServiceError
from trees_service.service import dispatch


class AnswerJudge:
    def __init__(self, tolerance: float) -> None:
        self._settings = {"tolerance": tolerance, "complete": True, "reveal": True}

    def requests(self) -> Iterator[Json]:
        return homework()

    def simpler(self, request: Json) -> Iterator[Json]:
        return simpler_homework(request)

    def verdict(self, request: Json, reply: Json, run: Run) -> Failure | Agreement:
        printed = start_of(run)
        if reply.get("error"):
            return Failure("refusal", request, "It refuses a valid request.", output=printed)
        try:
            marks = dispatch(
                {"operation": "grade", "question": request, "answer": reply, **self._settings}
            )
        except ServiceError as error:
            path = error.path.removeprefix("/answer")
            message = f"Its answer cannot be read{f' at {path}' * bool(path)}. {error.message}"
            return Failure("shape", request, message, path, output=printed)
        if marks["correct"]:
            return wrong_status(run, request, 0) or Agreement(_has_other_ties(request, reply))
        fault = marks["faults"][0]
        path, message, code = fault["path"], fault["message"], fault["code"]
        unknown = [own.removeprefix("/answer") for own in marks["ignored"] if "/answer/" in own]
        if code == "unanswered" and unknown:  # most likely a key under another name
            message += f" The key at {unknown[0]} is not one that an answer has."
        expected, got = fault["expected"], _at(reply, path)
        return Failure(
            "fault", request, message, path, expected, got, printed, fault["where"], code
        )


def _at(value: Any, path: str) -> Any:
    try:
        for step in path.split("/")[1:]:
            value = value[int(step) if isinstance(value, list) else step]
    except (LookupError, TypeError, ValueError):
        return None
    return value


def _has_other_ties(request: Json, reply: Json) -> bool:
    """Whether a right answer took another of the best splits, or of a leaf's classes, than ours."""
    question, own = gradable(request, []), dispatch(request | {"ties": "exact"})
    ours, theirs = (AnswerReader(question).read(one).trees or [] for one in (own, reply))

    def differ(one: AnswerNode, other: AnswerNode, points: Sequence[Any]) -> bool:
        if one.split and other.split:
            sides = [one.split.branch(point) for point in points]
            is_same = sides == [other.split.branch(point) for point in points]
            return not (is_same and one.split.feature == other.split.feature) or any(
                differ(*pair, [point for point, at in zip(points, sides) if at == side])
                for side, pair in enumerate(zip(one.children, other.children))
            )
        classes = {node.value.value for node in (one, other) if node.value}
        return bool(question.classes) and len(classes) > 1

    by_id = dict(zip(question.ids, question.points))
    bags = request.get("bags", [question.ids] * len(ours))
    return any(
        differ(one, other, [by_id[row] for row in bag])
        for one, other, bag in zip(ours, theirs, bags)
    )
