"""Marking boosting and AdaBoost. Each tree is judged on what the student's last one left."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import exp
from typing import Any

from trees_service.exact.contract.answers import Answer, AnswerNode, Figure
from trees_service.exact.contract.question import Question
from trees_service.exact.engine.choice import ChoiceRule
from trees_service.exact.engine.rationals import Rationals
from trees_service.exact.engine.setup import rows_of
from trees_service.exact.ensembles.adaboost import AdaboostStage, alpha_of
from trees_service.exact.ensembles.boosting import probability
from trees_service.exact.ensembles.boosting_stage import BoostingStage
from trees_service.exact.ensembles.stages import Stage
from trees_service.exact.grading import hints
from trees_service.exact.grading.key import TreeKey
from trees_service.exact.grading.markers import Carried, Marker
from trees_service.exact.grading.marks import Marks
from trees_service.exact.grading.visits import Visit, visited


class _StageMarker(Marker):
    member = "stage"

    def __init__(self, question: Question, first: Stage) -> None:
        super().__init__(question)
        self._rows, self._first = rows_of(question), first
        self._stage_keys: dict[Stage, TreeKey] = {}
        self._next: dict[Any, Stage] = {}

    def _key(self, stage: Stage) -> TreeKey:
        if stage not in self._stage_keys:
            rule = ChoiceRule(self._rows, self._question.settings, stage.criterion)
            self._stage_keys[stage] = TreeKey(rule, 0)
        return self._stage_keys[stage]

    def _after(self, stage: Stage, root: Visit, marks: Marks | None, way: Carried) -> Any:
        """Without `marks`, the tree is a right one."""
        key = self._key(stage)
        leaves = tuple(
            (leaf.node.subset, self._carried(leaf, key, marks, way) if marks else _own(leaf, key))
            for leaf in root.leaves()
            if leaf.node.subset
        )
        if (stage, leaves) not in self._next:
            self._next[stage, leaves] = stage.after(leaves)
        return self._next[stage, leaves]

    def right_trees(self, done: int = 0, stage: Stage | None = None) -> Iterator[list[AnswerNode]]:
        stage = stage or self._first
        if done == self._question.tree_count() or stage.is_last:
            yield []
            return
        for tree in self._key(stage).right_trees():
            after = self._after(stage, visited(self._key(stage), tree), None, "true")
            yield from ([tree, *later] for later in self.right_trees(done + 1, after))


def _own(leaf: Visit, key: TreeKey) -> Any:
    return leaf.given.value.value if key.classifies and leaf.given.value else leaf.values[0]


class BoostingMarker(_StageMarker):
    def __init__(self, question: Question) -> None:
        super().__init__(question, first := BoostingStage.first(question))
        self._without_rate = BoostingStage(first.recipe._replace(rate=Fraction(1)), first.scores)

    @property
    def ways(self) -> tuple[Carried, ...]:
        return "slips", "written", "true"

    def mark(self, answer: Answer, trees: list[AnswerNode], marks: Marks, way: Carried) -> None:
        question, count = self._question, self._question.tree_count()
        stage: Any = self._without_rate if "rate_left_out" in marks.conventions else self._first
        for number, tree in enumerate(trees[:count]):
            stage = self._after(
                stage, self._marked(self._key(stage), tree, number, marks), marks, way
            )
        if len(trees) != count:
            self._mark_count(answer, len(trees), count, self._key(stage), marks)
        as_chances = "probabilities_given" in marks.conventions
        losses = [stage.loss] if "loss" in answer.totals else []
        if given := answer.totals.get("predictions"):
            expected = (
                list(map(probability, stage.predictions)) if as_chances else stage.predictions
            )
            part, complaint = marks.part_for("predictions"), hints.for_predictions(question)
            marks.figures_by_row(
                part,
                given,
                question.ids,
                "",
                expected,
                self._noise,
                ("wrong_prediction", complaint),
            )
            if losses and not as_chances and all(one.value is not None for one in given):
                losses.append(stage.recipe.loss.mean(Rationals.of(one.value for one in given)))
        if losses:
            noise = self._noise * (losses[0] ** 0.5 + self._noise)
            part, hint = marks.part_for("loss"), hints.for_loss(question)
            marks.figure(part, answer.totals["loss"], "loss", losses, noise, ("wrong_loss", hint))


class AdaboostMarker(_StageMarker):
    def __init__(self, question: Question) -> None:
        super().__init__(question, AdaboostStage.first(question))

    @property
    def ways(self) -> tuple[Carried, ...]:
        return "slips", "true"

    def mark(self, answer: Answer, trees: list[AnswerNode], marks: Marks, way: Carried) -> None:
        stage: Any = self._first
        due, written = self._question.tree_count(), stage.weights.floats()
        for number, tree in enumerate(trees[:due]):
            root = self._marked(self._key(stage), tree, number, marks)
            stage, written = self._mark_update(
                answer, number, self._after(stage, root, marks, way), written, marks, way
            )
            # A wrong tree may end the rounds early. If the student went on, so do we.
            if stage.is_last and (not marks.faults or number + 1 == len(trees)):
                due = number + 1
                break
        if len(trees) != due:
            self._mark_count(answer, len(trees), due, self._key(stage), marks)
        for name in answer.totals if marks.scheme.complete else ():
            marks.lose(marks.part_for(name), max(due - len(trees), 0) * self._size_of(name))

    def _size_of(self, name: str) -> int:
        return len(self._question.ids) if name == "weights" else 1

    def _mark_update(
        self,
        answer: Answer,
        number: int,
        after: AdaboostStage,
        before: list[float],
        marks: Marks,
        way: Carried,
    ) -> tuple[AdaboostStage, list[float]]:
        """Returns the stage that the student went on with, and its weights as they wrote them.

        Each figure may follow from the true ones before it, or from the student's own.
        """
        question, lead = self._question, f"stage {number + 1}, "
        is_wrong = [after.wrong >> row & 1 for row in range(len(before))]
        errors = [float(after.error or 0), sum(w for w, wrong in zip(before, is_wrong) if wrong)]
        if given := self._given(answer, "errors", number):
            is_flipped = "accuracy_as_error" in marks.conventions
            accepted = [1 - error for error in errors] if is_flipped else errors
            part = marks.part_for("errors")
            marks.figure(part, given, lead + "error", accepted, 0, ("wrong_error", hints.ERROR))
            if given.value is not None:
                errors = [*errors, 1 - given.value if is_flipped else given.value]
        is_halved = question.request.half_alpha != ("other_alpha" in marks.conventions)
        # Each is the log of the factor by which the wrong rows gain on the right ones.
        steps = [step for error in errors if (step := alpha_of(error, False)) is not None]
        if (given := self._given(answer, "alphas", number)) and 0 < errors[0] < 1:
            accepted, part = [step / (1 + is_halved) for step in steps], marks.part_for("alphas")
            hint = hints.for_alpha(question)
            marks.figure(part, given, lead + "alpha", accepted, 0, ("wrong_alpha", hint))
            steps += [] if given.value is None else [given.value * (1 + is_halved)]
        true = after.weights.floats()
        figures = self._given(answer, "weights", number)
        if not figures or not 0 < errors[0] < 1:
            return after, true
        own = [true, *(_reweighed(before, is_wrong, step) for step in steps)]
        values = [figure.value for figure in figures]
        if "weights_not_scaled" in marks.conventions and None not in values and sum(values) > 0:
            values = [value / sum(values) for value in values]
            figures = [figure._replace(value=value) for figure, value in zip(figures, values)]
        nearest = max(own, key=lambda some: sum(map(marks.is_close, values, some)))
        part, where = marks.part_for("weights"), lead + "weights of "
        marks.figures_by_row(
            part, figures, question.ids, where, nearest, 0, ("wrong_weight", hints.WEIGHTS)
        )
        if None in values or min(values) <= 0:
            return after, true
        if way == "true" or all(map(marks.is_close, values, true)):
            return after, values if all(map(marks.is_close, values, true)) else true
        carried = nearest if all(map(marks.is_close, values, nearest)) else values
        return AdaboostStage(
            question, Rationals.of(carried).shares(), after.wrong, after.error
        ), values

    def _given(self, answer: Answer, name: str, number: int) -> Any:
        """A list that is too short is blank from there on."""
        if (entries := answer.totals.get(name)) is None:
            return None
        if number < len(entries):
            return entries[number]
        path = f"/{name}/{number}"
        if name != "weights":
            return Figure(None, path)
        return [Figure(None, f"{path}/{row}") for row in range(len(self._question.ids))]


def _reweighed(weights: list[float], is_wrong: list[int], step: float) -> list[float]:
    factor = exp(max(min(step, 100), -100))
    raised = [weight * (factor if wrong else 1) for weight, wrong in zip(weights, is_wrong)]
    return [weight / sum(raised) for weight in raised]
