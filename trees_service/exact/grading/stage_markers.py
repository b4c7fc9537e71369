"""Marking boosting. Each tree is judged on what the student's last one left."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from trees_service.exact.contract.answers import Answer, AnswerNode
from trees_service.exact.contract.question import Question
from trees_service.exact.engine.choice import ChoiceRule
from trees_service.exact.engine.rationals import Rationals
from trees_service.exact.engine.setup import rows_of
from trees_service.exact.ensembles.boosting import probability
from trees_service.exact.ensembles.boosting_stage import BoostingStage
from trees_service.exact.ensembles.stages import EnsembleState
from trees_service.exact.grading import hints
from trees_service.exact.grading.key import TreeKey
from trees_service.exact.grading.markers import Carried, Marker, true_value
from trees_service.exact.grading.marks import Marks
from trees_service.exact.grading.visits import Visit, visited


class Trail:
    """How far one reading of an answer has got."""

    def __init__(self, first: EnsembleState) -> None:
        self.stage: Any = first  # what the student's own trees and figures lead to
        self.sound: Any = first  # what their splits would lead to with the right figures
        self.is_astray = False  # whether those differ by more than one likely slip
        self.slips = 0
        self.partings: list[set[int]] = []  # the rows of each branch of each tree's first split


class StageMarker(Marker):
    member = "stage"

    def __init__(self, question: Question, first: EnsembleState) -> None:
        super().__init__(question)
        self._rows, self._first = rows_of(question), first
        self._stage_keys: dict[EnsembleState, TreeKey] = {}
        self._next: dict[Any, EnsembleState] = {}

    def _key(self, stage: EnsembleState) -> TreeKey:
        if stage not in self._stage_keys:
            rule = ChoiceRule(self._rows, self._question.settings, stage.criterion)
            self._stage_keys[stage] = TreeKey(rule, 0)
        return self._stage_keys[stage]

    def _after(
        self, stage: EnsembleState, root: Visit, value_of: Callable[[Visit], Any]
    ) -> EnsembleState:
        leaves = tuple(
            (leaf.node.subset, value_of(leaf)) for leaf in root.leaves() if leaf.node.subset
        )
        if (after := self._next.get((stage, leaves))) is None:
            after = self._next[stage, leaves] = stage.after(leaves)
        return after

    def _mark_stage(
        self, trail: Trail, tree: AnswerNode, number: int, marks: Marks, way: Carried
    ) -> None:
        """Mark one tree, and move the trail past it."""
        parting = set(self._rows.parted(self._rows.everything, tree.split)) if tree.split else set()
        if trail.is_astray and parting in trail.partings:
            # Wrong figures can make the last split best again, with no search at all.
            trail.stage = trail.sound
        trail.partings.append(parting)
        stage, key = trail.stage, self._key(trail.stage)
        root = self._marked(key, tree, number, marks)
        for leaf in root.leaves() if way != "true" else ():
            if leaf.node.subset and self._is_slip(leaf, key, marks):
                trail.slips += 1
                trail.is_astray |= trail.slips > 1 or not self._is_likely(leaf, key)
        trail.stage = self._after(stage, root, lambda leaf: self._carried(leaf, key, marks, way))
        if trail.slips or trail.is_astray:
            sound = self._key(trail.sound)
            root = visited(sound, tree)
            trail.sound = self._after(trail.sound, root, lambda leaf: true_value(leaf, sound))
        else:
            trail.sound = trail.stage

    def _is_likely(self, leaf: Visit, key: TreeKey) -> bool:
        """Whether a wrong leaf is of a size that a slip of the pencil could give."""
        if key.classifies or not leaf.given.value:
            return False
        reach = max(map(abs, key.criterion.targets.floats())) + abs(float(leaf.values[0]))
        return abs((leaf.given.value.value or 0) - float(leaf.values[0])) <= reach  # type: ignore[no-any-return]

    def right_trees(
        self, done: int = 0, stage: EnsembleState | None = None
    ) -> Iterator[list[AnswerNode]]:
        stage = stage or self._first
        if done == self._question.tree_count() or stage.is_last:
            yield []
            return
        key = self._key(stage)
        for tree in key.right_trees():
            after = self._after(stage, visited(key, tree), lambda leaf: true_value(leaf, key))
            yield from ([tree, *later] for later in self.right_trees(done + 1, after))


class BoostingMarker(StageMarker):
    def __init__(self, question: Question) -> None:
        super().__init__(question, first := BoostingStage.first(question))
        self._without_rate = BoostingStage(first.recipe._replace(rate=Fraction(1)), first.scores)

    def mark(self, answer: Answer, trees: list[AnswerNode], marks: Marks, way: Carried) -> None:
        question, count = self._question, self._question.tree_count()
        trail = Trail(self._without_rate if "rate_left_out" in marks.conventions else self._first)
        for number, tree in enumerate(trees[:count]):
            self._mark_stage(trail, tree, number, marks, way)
        stage, noise = trail.stage, marks.scheme.noise
        if len(trees) != count:
            self._mark_count(answer, trees, count, self._key(stage), marks)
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
                noise,
                ("wrong_prediction", complaint),
            )
            if losses and not as_chances and all(one.value is not None for one in given):
                losses.append(stage.recipe.loss.mean(Rationals.of(one.value for one in given)))
        if losses:
            noise *= losses[0] ** 0.5 + noise
            part, hint = marks.part_for("loss"), hints.for_loss(question)
            marks.figure(part, answer.totals["loss"], "loss", losses, noise, ("wrong_loss", hint))
