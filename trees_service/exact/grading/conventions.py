"""Conventions that a student may have misread. Each is one fault, however often it recurs."""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import TYPE_CHECKING, NamedTuple

from trees_service.exact.contract.answers import Answer, AnswerNode
from trees_service.exact.contract.question import Question
from trees_service.exact.grading.marks import Marks, Place

if TYPE_CHECKING:
    from trees_service.exact.contract.grading_replies import FaultCode

_SWAPPED = "The sides are swapped. Rows at or below a threshold, or of the levels named, go left."
_MOST_LONE_SWAPS = 8  # that are tried


class Reading(NamedTuple):
    """Another way to read an answer. Most change only how it is marked, and not `answer`."""

    code: FaultCode
    message: str
    place: Place
    answer: Answer


def readings(question: Question, answer: Answer, marks: Marks) -> Iterator[Reading]:
    """Those that could account for some of the faults."""
    request, operation = question.request, question.operation
    firsts = {fault["code"]: Place(fault["path"], fault["where"]) for fault in marks.faults[::-1]}
    every_tree = Place(answer.trees_path, "every stage")

    def when(found: FaultCode, code: FaultCode, message: str, where: str) -> list[Reading]:
        if found not in firsts or code in marks.conventions:
            return []
        return [Reading(code, message, Place(firsts[found].path, where), answer)]

    misfits = firsts.keys() & {"wrong_value", "illegal_split"}  # as swapped sides leave
    if misfits and "sides_swapped" not in marks.conventions:
        yield from _swaps(answer, marks)
    message = "This is the children's impurity. The gain is the node's impurity less that."
    yield from when("wrong_gain", "impurity_as_gain", message, "the gains")
    if operation == "bagging" and question.classes:
        message = "This is the share that is wrong. The accuracy is the share that is right."
        yield from when("wrong_oob", "error_as_accuracy", message, "out-of-bag accuracy")
    if operation == "boosting" and request.rate != 1:
        message = "Your leaves are already multiplied by the rate. A leaf holds the whole value."
        yield from when("wrong_value", "leaves_scaled", message, "the leaves")
        if "rate_left_out" not in marks.conventions:
            message = (
                "Only the rate's share of each tree is added, and the residuals follow from that."
            )
            yield Reading("rate_left_out", message, every_tree, answer)
    if operation == "boosting" and request.loss == "log":
        message = "These are probabilities. Give the predictions as log-odds."
        yield from when("wrong_prediction", "probabilities_given", message, "the predictions")
    if operation == "adaboost":
        message = "This is the weight of the rows that are right. The error is that of the others."
        yield from when("wrong_error", "accuracy_as_error", message, "the errors")
        message = f"Alpha has {'a' if request.half_alpha else 'no'} factor of ½ in this question."
        yield from when("wrong_alpha", "other_alpha", message, "the alphas")
        message = "The weights are in the right proportions. Scale them to add up to 1."
        yield from when("wrong_weight", "weights_not_scaled", message, "the weights")


def _swaps(answer: Answer, marks: Marks) -> Iterator[Reading]:
    """Of every split in two, and then of each alone that has faults on both of its sides."""
    nodes = [node for tree in answer.trees or () for node in tree.walk()]
    splits = [node for node in nodes if node.split and not node.split.is_multiway]
    faulty = [
        node
        for node in splits
        if all(
            any(_is_under(f["path"], child.path) for f in marks.faults) for child in node.children
        )
    ]
    if faulty:
        where = "every split" if splits[1:] else "first split"
        yield _swap(
            answer,
            splits,
            Place(splits[0].path if len(answer.trees or ()) == 1 else answer.trees_path, where),
        )
    for node in faulty[:_MOST_LONE_SWAPS] if splits[1:] else ():
        first = next(f for f in marks.faults if _is_under(f["path"], node.children[0].path))
        yield _swap(answer, [node], Place(node.path, f"the split above {first['where']}"))


def _is_under(path: str, top: str) -> bool:
    return path == top or path.startswith(top + "/")


def _swap(answer: Answer, splits: list[AnswerNode], place: Place) -> Reading:
    paths = {node.path for node in splits}
    trees = [_mirrored(tree, paths) for tree in answer.trees or ()]
    return Reading("sides_swapped", _SWAPPED, place, answer._replace(trees=trees))


def _mirrored(node: AnswerNode, paths: Container[str]) -> AnswerNode:
    children = tuple(_mirrored(child, paths) for child in node.children)
    return node._replace(children=children[::-1] if node.path in paths else children)
