"""Marking bagging and boosting. Later steps are judged from the student's own earlier ones."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import lcm
from typing import Literal

from trees_service.exact.contract.answers import Answer, AnswerNode, Figure
from trees_service.exact.contract.question import Question
from trees_service.exact.engine.choice import ChoiceRule
from trees_service.exact.engine.rationals import Rationals, exactly
from trees_service.exact.engine.setup import rows_of
from trees_service.exact.engine.squared_error import SquaredError
from trees_service.exact.ensembles.bagging import bag_rules
from trees_service.exact.ensembles.sampling import Stream
from trees_service.exact.grading.marks import NOISE, Marks
from trees_service.exact.grading.trees import TreeKey, size_of
from trees_service.protocol import lcg

# Which value of a leaf a student went on with: the true one unless theirs is a slip; the one that
# they wrote, though rounded; or the true one, though they then copied it down wrongly.
Carried = Literal["slips", "written", "true"]
WAYS: tuple[Carried, ...] = ("slips", "written", "true")


class _Ensemble:
    def __init__(self, question: Question, count: int) -> None:
        self._rows, self._settings, self._count = rows_of(question), question.settings, count
        self._classifies, targets = bool(question.classes), question.targets
        self._targets, self._scale = list(map(exactly, targets)), max(map(abs, targets), default=0)

    def _outputs(
        self, root: AnswerNode, means: dict[int, Fraction], marks: Marks, way: Carried
    ) -> list[Fraction]:
        """What a marked tree gives each of the question's rows."""
        values, outputs = dict[int, Fraction](), []
        for point in self._rows.points:
            if (key := id(leaf := root.leaf_for(list(point)))) not in values:
                written, true = (leaf.value and leaf.value.value) or 0.0, means.get(key)
                if (
                    true is None
                    or way == "written"
                    or self._classifies
                    or (
                        way == "slips"
                        and not marks.is_close(written, float(true), NOISE * self._scale)
                    )
                ):
                    true = exactly(written)
                values[key] = true
            outputs.append(values[key])
        return outputs

    def _mark_count(self, answer: Answer, given: int, marks: Marks, each: str, worth: int) -> None:
        if given != self._count:
            hint = f"There should be one tree for each {each}."
            lacking = max(self._count - given, 0) * worth
            marks.wrong(answer.trees_path, "wrong_count", hint, self._count, max(lacking, 1))


class BaggingKey(_Ensemble):
    def __init__(self, question: Question) -> None:
        super().__init__(question, count := question.request.count)
        size = len(question.ids)
        stream = Stream(question.request.seed, size, question.settings)
        self._bags = [lcg.draws(start, size, size) for start in stream.seeds(count)[0]]
        self._keys = [
            TreeKey(rule, stream.seeds(count)[1][number], self._scale)
            for number, rule in enumerate(bag_rules(question, self._bags, ChoiceRule))
        ]

    def right_trees(self, done: int = 0) -> Iterator[list[AnswerNode]]:
        for tree in self._keys[done].right_trees() if done < self._count else ():
            yield from ([tree, *rest] for rest in self.right_trees(done + 1))
        yield from [[]] * (done == self._count)

    def mark(self, answer: Answer, trees: list[AnswerNode], marks: Marks, way: Carried) -> None:
        votes: list[list[Fraction]] = [[] for _ in self._targets]
        for root, key, bag in zip(trees, self._keys, self._bags):
            outputs = self._outputs(root, key.mark(root, marks), marks, way)
            for row in set(range(len(votes))).difference(bag):
                votes[row].append(outputs[row])
        worth = size_of(next(self._keys[-1].right_trees())) if len(trees) < self._count else 0
        self._mark_count(answer, len(trees), marks, "bag", worth)
        if answer.total:
            pairs = zip(votes, self._targets)
            means = [(sum(some, Fraction(0)) / len(some), y) for some, y in pairs if some]
            self._mark_metric(answer.total, means, marks)

    def _mark_metric(
        self, given: Figure, means: list[tuple[Fraction, Fraction]], marks: Marks
    ) -> None:
        hint = (
            "Each row is judged by your trees whose bags lack it; a row in every bag is left out."
        )
        if not means:
            if given.value is None:
                marks.right()
            else:
                marks.wrong(given.path, "wrong_oob", hint, None)
        elif self._classifies:
            sure = sum((2 * mean > 1) == y for mean, y in means if 2 * mean != 1)
            tied = [y for mean, y in means if 2 * mean == 1]  # either label is right
            counts = [sure + tied.count(Fraction(0)), *range(sure, sure + len(tied) + 1)]
            shares = [count / len(means) for count in counts]
            marks.figure(
                given, shares, 0, "wrong_oob", f"{hint} Give the share that is right, from 0 to 1."
            )
        else:
            error = float(sum((mean - y) ** 2 for mean, y in means) / len(means))
            noise = NOISE * self._scale * (2 * error**0.5 + NOISE * self._scale)
            marks.figure(given, [error], noise, "wrong_oob", f"{hint} Give the mean squared error.")


class BoostingKey(_Ensemble):
    def __init__(self, question: Question) -> None:
        super().__init__(question, question.request.stages if question.ids else 0)
        self._rate = exactly(question.request.rate)
        mean = sum(self._targets, Fraction(0)) / max(len(question.ids), 1)
        self._first_residuals = [y - mean for y in self._targets]

    def _key(self, residuals: list[Fraction]) -> TreeKey:
        unit = lcm(*(residual.denominator for residual in residuals))
        targets = Rationals([int(residual * unit) for residual in residuals], unit)
        rule = ChoiceRule(self._rows, self._settings, SquaredError(targets, None))
        return TreeKey(rule, 0, self._scale)

    def _after(
        self, residuals: list[Fraction], root: AnswerNode, marks: Marks, way: Carried
    ) -> list[Fraction]:
        outputs = self._outputs(root, self._key(residuals).mark(root, marks), marks, way)
        return [residual - self._rate * output for residual, output in zip(residuals, outputs)]

    def right_trees(
        self, done: int = 0, residuals: list[Fraction] | None = None
    ) -> Iterator[list[AnswerNode]]:
        residuals = residuals or self._first_residuals
        for tree in self._key(residuals).right_trees() if done < self._count else ():
            rest = self.right_trees(done + 1, self._after(residuals, tree, Marks(0), "true"))
            yield from ([tree, *later] for later in rest)
        yield from [[]] * (done == self._count)

    def mark(self, answer: Answer, trees: list[AnswerNode], marks: Marks, way: Carried) -> None:
        residuals, noise = self._first_residuals, NOISE * self._scale
        for root in trees[: self._count]:
            residuals = self._after(residuals, root, marks, way)
        worth = size_of(next(self._key(residuals).right_trees())) if len(trees) < self._count else 0
        self._mark_count(answer, len(trees), marks, "stage", worth)
        errors = [list(map(float, residuals))]
        if answer.predictions is not None:
            expected = [float(y - residual) for y, residual in zip(self._targets, residuals)]
            self._mark_predictions(answer.predictions, expected, marks)
            errors.insert(0, [float(y) - own for y, own in zip(self._targets, answer.predictions)])
        if answer.total and residuals:
            losses = [sum(error**2 for error in some) / len(some) / 2 for some in errors]
            hint = "The loss is half the mean squared difference of targets and predictions."
            marks.figure(
                answer.total, losses, noise * (losses[0] ** 0.5 + noise), "wrong_loss", hint
            )

    def _mark_predictions(self, given: list[float], expected: list[float], marks: Marks) -> None:
        """Several that are wrong are one slip, such as a forgotten rate."""
        pairs = enumerate(zip(given, expected))
        wrong = [row for row, pair in pairs if not marks.is_close(*pair, NOISE * self._scale)]
        hint = "A prediction is the targets' mean, plus the rate times its leaf in each tree."
        if len(wrong) == 1:
            marks.wrong(f"/predictions/{wrong[0]}", "wrong_prediction", hint, expected[wrong[0]])
        elif wrong:
            marks.wrong(
                "/predictions", "wrong_prediction", f"{len(wrong)} are off. {hint}", expected
            )
        else:
            marks.right()
