"""Marking a whole answer. Later steps are judged from the student's own earlier ones."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, Literal

from trees_service.exact.contract.answers import Answer, AnswerNode, AnswerNumber
from trees_service.exact.contract.question import Question
from trees_service.exact.engine.choice import ChoiceRule
from trees_service.exact.engine.rationals import exactly
from trees_service.exact.engine.setup import criterion_of, rows_of
from trees_service.exact.ensembles.bagging import bag_rules
from trees_service.exact.ensembles.sampling import bags_of
from trees_service.exact.grading import hints
from trees_service.exact.grading.key import TreeKey
from trees_service.exact.grading.marks import AnswerLocation, Marks
from trees_service.exact.grading.trees import TreeMarker, is_right_value, leaf_factor
from trees_service.exact.grading.visits import Visit, visited

# Which value of a leaf a student went on with: the true one unless theirs is a slip; the one that
# they wrote, though rounded; or the true one, though they then copied it down wrongly.
Carried = Literal["slips", "written", "true"]


class Marker:
    """For a single tree. The ensembles' markers build on it."""

    member = "tree"

    def __init__(self, question: Question) -> None:
        self._question = question
        self._keys: list[TreeKey] = []

    def ways(self) -> tuple[Carried, ...]:
        if self._question.operation == "tree":
            return ("slips",)
        classifies = self._question.classes and self._question.operation != "boosting"
        return ("slips", "true") if classifies else ("slips", "written", "true")

    def mark(self, answer: Answer, trees: list[AnswerNode], marks: Marks, way: Carried) -> None:
        if not self._keys:
            question = self._question
            rule = ChoiceRule(rows_of(question), question.settings, criterion_of(question))
            self._keys.append(TreeKey(rule, question.seed))
        TreeMarker(self._question, self._keys[0], marks).mark(visited(self._keys[0], trees[0]))

    def right_trees(self) -> Iterator[list[AnswerNode]]:
        """Under every tie-break, for an answer that gives only totals."""
        return iter(())

    def _marked(self, key: TreeKey, tree: AnswerNode, number: int, marks: Marks) -> Visit:
        root = visited(key, tree)
        TreeMarker(self._question, key, marks, f"{self.member} {number + 1}, ").mark(root)
        return root

    def _is_slip(self, leaf: Visit, key: TreeKey, marks: Marks) -> bool:
        given = leaf.given.value
        return bool(given) and not is_right_value(self._question, key, marks, leaf)

    def _carried(self, leaf: Visit, key: TreeKey, marks: Marks, way: Carried) -> Any:
        """What the student's later steps took this leaf to hold."""
        written = leaf.given.value and leaf.given.value.value
        if written is None or way == "true":
            return true_value(leaf, key)
        if key.classifies:
            return written
        if way == "written" or self._is_slip(leaf, key, marks):
            return exactly(written) / exactly(leaf_factor(self._question, marks))
        return leaf.values[0]

    def _mark_count(
        self, answer: Answer, trees: list[AnswerNode], due: int, key: TreeKey, marks: Marks
    ) -> None:
        """Each missing tree loses what one from `key` would earn. A spare blank is no tree."""
        missing = max(due - len(trees), 0)
        spare = sum(bool(tree.split or tree.value) for tree in trees[due:])
        if missing or spare:
            hint = f"There should be one tree for each {self.member}."
            marks.fault(AnswerLocation(answer.trees_path, "the trees"), "wrong_count", hint, due)
            marks.lose("splits", (missing + spare) * max(len(self._question.ids), 1))
        for _ in range(missing):
            marks.lose("leaves")
            TreeMarker(self._question, key, marks).forgo(visited(key, AnswerNode("")))


def true_value(leaf: Visit, key: TreeKey) -> Any:
    """Of classes that tie, the student's."""
    written = leaf.given.value and leaf.given.value.value
    return written if key.classifies and written in leaf.values else leaf.values[0]


class BaggingMarker(Marker):
    member = "bag"

    def __init__(self, question: Question) -> None:
        super().__init__(question)
        self._bags, seeds = bags_of(question)
        self._keys = list(map(TreeKey, bag_rules(question, self._bags, ChoiceRule), seeds))

    def right_trees(self, done: int = 0) -> Iterator[list[AnswerNode]]:
        if done == len(self._keys):
            yield []
            return
        for tree in self._keys[done].right_trees():
            yield from ([tree, *rest] for rest in self.right_trees(done + 1))

    def mark(self, answer: Answer, trees: list[AnswerNode], marks: Marks, way: Carried) -> None:
        points = self._question.points
        votes: list[list[Any]] = [[] for _ in points]
        for number, (tree, key, bag) in enumerate(zip(trees, self._keys, self._bags)):
            root = self._marked(key, tree, number, marks)
            for row in set(range(len(points))).difference(bag):
                votes[row].append(self._carried(root.leaf_for(points[row]), key, marks, way))
        if self._keys:
            self._mark_count(answer, trees, len(self._keys), self._keys[-1], marks)
        if "oobMetric" in answer.totals:
            self._mark_metric(answer.totals["oobMetric"], votes, marks)

    def _mark_metric(self, given: AnswerNumber, votes: list[list[Any]], marks: Marks) -> None:
        question, part = self._question, marks.part_for("oobMetric")
        weights = question.weights or [1] * len(votes)
        scored = [(some, y, w) for some, y, w in zip(votes, question.targets, weights) if some]
        where = f"out-of-bag {'accuracy' if question.classes else 'error'}"
        if not scored:
            if given.value is not None:
                marks.wrong(part, AnswerLocation(given.path, where), "wrong_oob", hints.OUT_OF_BAG)
            return
        size, noise = sum(weight for _, _, weight in scored), 0.0
        if question.classes:
            hint = "Give the share that is right, from 0 to 1."
            accepted = [right / size for right in _right_weights(scored)]
            if "error_as_accuracy" in marks.conventions:
                accepted = [1 - share for share in accepted]
        else:
            hint = "Give the mean squared error."
            errors = (
                w * (sum(some, Fraction(0)) / len(some) - exactly(y)) ** 2 for some, y, w in scored
            )
            accepted = [float(sum(errors) / size)]
            noise = marks.scheme.noise * (2 * accepted[0] ** 0.5 + marks.scheme.noise)
        marks.figure(
            part, given, where, accepted, noise, ("wrong_oob", f"{hints.OUT_OF_BAG} {hint}")
        )


_MOST_SUMS = 4096


def _right_weights(scored: list[tuple[list[Any], float, float]]) -> list[float]:
    """The weight of the rows that are voted right: first as we break ties, and then in any way."""
    own, sums = 0.0, {0.0}
    for votes, y, weight in scored:
        most = max(map(votes.count, votes))
        winners = sorted({vote for vote in votes if votes.count(vote) == most})
        own += weight * (winners[0] == y)
        if y in winners:
            is_open = len(winners) > 1 and len(sums) < _MOST_SUMS
            sums = {total + weight for total in sums} | (sums if is_open else set())
    return [own, *sums]
