"""Marking AdaBoost. A figure may follow from the true ones before it, or from the student's own."""

from __future__ import annotations

from math import exp
from typing import Any

from trees_service.exact.contract.answers import Answer, AnswerNode, AnswerNumber
from trees_service.exact.contract.question import Question
from trees_service.exact.engine.rationals import Rationals
from trees_service.exact.ensembles.adaboost import AdaboostStage, alpha_of
from trees_service.exact.grading import hints
from trees_service.exact.grading.markers import Carried
from trees_service.exact.grading.marks import Marks
from trees_service.exact.grading.stage_markers import StageMarker, Trail

_VAST = 1e50  # a weight beyond this, or its reciprocal, would overflow the later stages


class AdaboostMarker(StageMarker):
    def __init__(self, question: Question) -> None:
        super().__init__(question, AdaboostStage.first(question))

    def mark(self, answer: Answer, trees: list[AnswerNode], marks: Marks, way: Carried) -> None:
        trail, due = Trail(self._first), self._question.tree_count()
        written = AdaboostStage.first(self._question).weights.floats()
        for number, tree in enumerate(trees[:due]):
            faults = len(marks.faults)
            self._mark_stage(trail, tree, number, marks, way)
            # A tree that is not right may end the rounds early, but the later ones are still due.
            is_finished = trail.stage.is_last and len(marks.faults) == faults
            update = _Update(self._question, answer, number, trail.stage, written, marks)
            written = update.mark()
            if way != "true" and (own := update.carried):
                trail.stage, trail.is_astray = own, True
            if is_finished:
                due = number + 1
                if number == 0 and not trail.stage.error:
                    marks.not_due.update(("alphas", "weights"))
                break
        self._mark_count(answer, trees, due, self._key(trail.stage), marks)
        missing, rows = max(due - len(trees), 0), len(self._question.ids)
        for name in answer.totals:
            marks.lose(marks.part_for(name), missing * (rows if name == "weights" else 1))


class _Update:
    """One stage's error, alpha and weights. `before` are its weights as the student had them."""

    def __init__(
        self,
        question: Question,
        answer: Answer,
        number: int,
        after: AdaboostStage,
        before: list[float],
        marks: Marks,
    ) -> None:
        self._question, self._totals, self._number = question, answer.totals, number
        self._after, self._before, self._marks = after, before, marks
        self._is_wrong = [bool(after.wrong >> row & 1) for row in range(len(before))]
        self._lead = f"stage {number + 1}, "
        self.carried: AdaboostStage | None = None  # if the student went on with other weights

    def mark(self) -> list[float]:
        """Returns the next weights as the student had them."""
        errors = self._mark_error()
        if errors[0] in (0, 1):
            return self._after.weights.floats()
        return self._mark_weights(self._mark_alpha(errors))

    def _given(self, name: str) -> Any:
        """A list that is too short is blank from there on."""
        entries, path = self._totals.get(name), f"/{name}/{self._number}"
        if entries is None:
            return None
        if self._number < len(entries):
            return entries[self._number]
        if name != "weights":
            return AnswerNumber(None, path)
        return [AnswerNumber(None, f"{path}/{row}") for row in range(len(self._before))]

    def _mark_error(self) -> list[float]:
        """Returns the errors that the student may have gone on with, the true one first."""
        marks = self._marks
        own = sum(weight for weight, is_wrong in zip(self._before, self._is_wrong) if is_wrong)
        errors = [float(self._after.error or 0), own]
        if given := self._given("errors"):
            is_flipped = "accuracy_as_error" in marks.conventions
            accepted = [1 - error for error in errors] if is_flipped else errors
            part, where = marks.part_for("errors"), self._lead + "error"
            marks.figure(part, given, where, accepted, 0, ("wrong_error", hints.ERROR))
            if given.value is not None:
                errors.append(1 - given.value if is_flipped else given.value)
        return errors

    def _mark_alpha(self, errors: list[float]) -> list[float]:
        """Returns the logs of the factors by which the wrong rows may have gained on the others."""
        marks, question = self._marks, self._question
        share = 0.5 if question.request.half_alpha != ("other_alpha" in marks.conventions) else 1
        steps = [step for error in errors if (step := alpha_of(error, False)) is not None]
        if given := self._given("alphas"):
            # An error that was not written down was summed from rounded weights.
            rounding = (
                0 if "errors" in self._totals else marks.scheme.rounding * sum(self._is_wrong)
            )
            noise = share * rounding / (errors[0] * (1 - errors[0]))
            accepted, complaint = [share * step for step in steps], hints.for_alpha(question)
            part, where = marks.part_for("alphas"), self._lead + "alpha"
            marks.figure(part, given, where, accepted, noise, ("wrong_alpha", complaint))
            steps += [] if given.value is None else [given.value / share]
        return steps

    def _mark_weights(self, steps: list[float]) -> list[float]:
        marks, true, figures = self._marks, self._after.weights.floats(), self._given("weights")
        if not figures:
            return true
        values = [figure.value for figure in figures]
        rows = [row for row, value in enumerate(values) if value and 1 / _VAST < value < _VAST]
        is_usable = len(rows) == len(values)
        if rows and "weights_not_scaled" in marks.conventions:
            scale = sum(true[row] for row in rows) / sum(values[row] for row in rows)
            values = [value and value * scale for value in values]
            figures = [figure._replace(value=value) for figure, value in zip(figures, values)]
        candidates = [true, *map(self._reweighed, steps)]
        nearest = max(candidates, key=lambda some: sum(map(marks.is_close, values, some)))
        part, lead, ids = marks.part_for("weights"), self._lead + "weights of ", self._question.ids
        marks.figures_by_row(part, figures, ids, lead, nearest, 0, ("wrong_weight", hints.WEIGHTS))
        if not is_usable:
            return true
        if not all(map(marks.is_close, values, true)):
            own = Rationals.of(nearest if all(map(marks.is_close, values, nearest)) else values)
            after = self._after
            self.carried = AdaboostStage(self._question, own.shares(), after.wrong, after.error)
        return values

    def _reweighed(self, step: float) -> list[float]:
        factor = exp(max(min(step, 100), -100))
        pairs = zip(self._before, self._is_wrong)
        raised = [weight * factor if is_wrong else weight for weight, is_wrong in pairs]
        total = sum(raised)
        return [weight / total for weight in raised]
