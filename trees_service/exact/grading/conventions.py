"""Conventions that a student may have misread. Each is one fault, however often it recurs."""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from trees_service.exact.contract.answers import Answer, AnswerNode
from trees_service.exact.contract.question import Question
from trees_service.exact.contract.split import SplitRule
from trees_service.exact.grading.marks import AnswerLocation, Marks

if TYPE_CHECKING:
    from trees_service.exact.contract.grading_replies import FaultCode

_SWAPPED = "The sides are swapped. Rows at or below a threshold, or of the levels named, go left."
_MISFITS = ("wrong_value", "illegal_split", "wrong_impurity")  # what swapped sides bring about
_MISCOPIED = "This threshold is not that of the split which the rest of your figures follow."
_MOST_LONE_SWAPS = 8  # that are tried


class Reading(NamedTuple):
    """Another way to read an answer. Most change only how it is marked, and not `answer`."""

    code: FaultCode
    message: str
    place: AnswerLocation
    answer: Answer
    explains: int = 1  # the fewest faults that it must account for


def readings(question: Question, answer: Answer, marks: Marks) -> Iterator[Reading]:
    """Those that could account for some of the faults."""
    request, operation = question.request, question.operation
    firsts = {
        fault["code"]: AnswerLocation(fault["path"], fault["where"]) for fault in marks.faults[::-1]
    }
    every_tree = AnswerLocation(answer.trees_path, "every stage")

    def when(found: FaultCode, code: FaultCode, message: str, where: str) -> list[Reading]:
        if found not in firsts or code in marks.conventions:
            return []
        return [Reading(code, message, AnswerLocation(firsts[found].path, where), answer)]

    if marks.count(*_MISFITS) and "sides_swapped" not in marks.conventions:
        yield from _swaps(answer, marks)
    if operation != "tree" and "miscopied_threshold" not in marks.conventions:
        yield from _miscopied(answer, marks)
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
            slips = len(marks.faults) - marks.count("unanswered")
            yield Reading("rate_left_out", message, every_tree, answer, slips // 2 + 1)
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
    is_one_tree = len(answer.trees or ()) == 1
    if faulty:
        where = "every split" if splits[1:] else "first split"
        place = AnswerLocation(splits[0].path if is_one_tree else answer.trees_path, where)
        yield _swap(answer, splits, place)._replace(explains=marks.count(*_MISFITS) // 2 + 1)
    for node in faulty[:_MOST_LONE_SWAPS] if splits[1:] else ():
        first = next(f for f in marks.faults if _is_under(f["path"], node.children[0].path))
        reading = _swap(
            answer, [node], AnswerLocation(node.path, f"the split above {first['where']}")
        )
        # In an ensemble, other slips can leave two leaves that merely look swapped.
        yield reading._replace(explains=2 if is_one_tree else len(marks.faults))


def _miscopied(answer: Answer, marks: Marks) -> Iterator[Reading]:
    """The first wrong split may be a right one whose threshold was copied down wrongly."""
    nodes = {node.path: node for tree in answer.trees or () for node in tree.walk()}
    for fault in marks.faults[:1] if len(marks.faults) > 2 else ():
        split = nodes[fault["path"]].split if fault["path"] in nodes else None
        told: Any = fault["expected"] if split and not split.levels else []
        for best in [best for best in told if split and best["feature"] == split.feature][:2]:
            right = SplitRule(best["feature"], best["threshold"])
            trees = [_with_split(tree, fault["path"], right) for tree in answer.trees or ()]
            place, mended = (
                AnswerLocation(fault["path"], fault["where"]),
                answer._replace(trees=trees),
            )
            yield Reading("miscopied_threshold", _MISCOPIED, place, mended, len(marks.faults))


def _with_split(node: AnswerNode, path: str, split: SplitRule) -> AnswerNode:
    children = tuple(_with_split(child, path, split) for child in node.children)
    return node._replace(split=split if node.path == path else node.split, children=children)


def _is_under(path: str, top: str) -> bool:
    return path == top or path.startswith(top + "/")


def _swap(answer: Answer, splits: list[AnswerNode], place: AnswerLocation) -> Reading:
    paths = {node.path for node in splits}
    trees = [_mirrored(tree, paths) for tree in answer.trees or ()]
    return Reading("sides_swapped", _SWAPPED, place, answer._replace(trees=trees))


def _mirrored(node: AnswerNode, paths: Container[str]) -> AnswerNode:
    children = tuple(_mirrored(child, paths) for child in node.children)
    return node._replace(children=children[::-1] if node.path in paths else children)
