"""The models that a request asks for: named, filled in, and with each stack's bases found."""

from collections.abc import Sequence
from itertools import count
from typing import TypeVar

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.errors import InvalidRequest, LimitExceeded, quoted, suggestion
from trees_service.table.arrays import Outputs
from trees_service.table.contract import budget
from trees_service.table.contract.specs import (
    BaseSpec,
    BoostingSpec,
    ForestSpec,
    Spec,
    StackSpec,
    one_of_each,
)
from trees_service.table.data.dataset import Dataset
from trees_service.table.learners import training
from trees_service.table.learners.problem import Problem
from trees_service.table.learners.stacking import fit_layer
from trees_service.table.model.models import Layer

S = TypeVar("S", bound=Spec)

_ENOUGH_TREES = 30  # with fewer, a row's out-of-bag trees are too few to stand for the forest
_ENOUGH_ROWS = 10_000  # for the tenth that a lone booster holds out to fit a layer


class Roster:
    """`bases` are all the models that are not stacks, those given inline included."""

    def __init__(self, problem: Problem, specs: Sequence[Spec], paths: Sequence[str]) -> None:
        self._problem = problem
        self.specs: list[Spec] = []
        self._taken = {spec.name for spec in specs}
        for spec, path in zip(specs, paths):
            if any(spec.name == earlier.name for earlier in self.specs):
                raise InvalidRequest(f"Two models are named {quoted(spec.name)}.", path + "/name")
            self.specs.append(self._filled(spec, path))
        self.bases = [spec for spec in self.specs if not isinstance(spec, StackSpec)]
        self.named = {spec.name: index for index, spec in enumerate(self.bases)}
        self.stacks = [spec for spec in self.specs if isinstance(spec, StackSpec)]
        self.members = {
            spec.name: self._members(spec, path)
            for spec, path in zip(self.specs, paths)
            if isinstance(spec, StackSpec)
        }
        if len(self.bases) > limits.TABLE_MODELS:
            message = f"The limit for models, inline ones included, is {limits.TABLE_MODELS}."
            raise LimitExceeded(message, "/models")
        # Each base is cross-validated once for each number of folds, however many stacks use it.
        self._folded = dict.fromkeys(
            (index, stack.folds)
            for stack in self.stacks
            if stack.fit_on == "outOfFold"
            for index in self.members[stack.name]
            if not self._holds_out_rows(self.bases[index])
        )
        self._out_of_fold: dict[tuple[int, int], Outputs] = {}

    def _filled(self, spec: S, path: str) -> S:
        """With its defaults. An unnamed model is named for its kind: tree, tree 2, …"""
        filled: S = spec.filled(self._problem.size, path)  # type: ignore[assignment]
        if spec.name is None:
            names = (f"{spec.kind} {number}".removesuffix(" 1") for number in count(1))
            filled.name = next(name for name in names if name not in self._taken)
            self._taken.add(filled.name)
        return filled

    def _members(self, stack: StackSpec, path: str) -> list[int]:
        """Positions in `bases`. The stack's `base` is filled in on the way."""
        given: Sequence[str | BaseSpec] = stack.base or list(self.named) or one_of_each()
        stack.base = [
            entry if isinstance(entry, str) else self._filled(entry, f"{path}/base/{position}")
            for position, entry in enumerate(given)
        ]
        members = []
        for position, entry in enumerate(stack.base):
            if not isinstance(entry, str):
                self.bases.append(entry)
            elif entry not in self.named:
                raise InvalidRequest(
                    f"No tree, forest or boosting model is named {quoted(entry)}."
                    + suggestion(entry, self.named),
                    f"{path}/base/{position}",
                )
            members.append(self.named[entry] if isinstance(entry, str) else len(self.bases) - 1)
        return members

    def _holds_out_rows(self, spec: BaseSpec) -> bool:
        """Whether training alone gives enough outputs for rows that their trees never saw."""
        if isinstance(spec, BoostingSpec) and spec.rounds is None:
            return spec.folds > 1 or self._problem.rows >= _ENOUGH_ROWS
        return isinstance(spec, ForestSpec) and spec.trees >= _ENOUGH_TREES

    def plan(self, fits: list[BaseSpec]) -> None:
        """Check the work of these fits and of the folds, and expect progress through it."""
        size = self._problem.size
        folded = [self.bases[i] for i, folds in self._folded for _ in range(min(folds, size.rows))]
        steps = {stack.name: stack.layer_steps or 0 for stack in self.stacks if size.classes}
        member_steps = sum(count * len(self.members[name]) for name, count in steps.items())
        budget.check_work(fits + folded, size, member_steps)
        trees = sum(budget.trees_grown(spec, size) for spec in fits + folded)
        self._problem.workers.expect(trees + sum(steps.values()))

    def layer(self, stack: StackSpec, members: list[training.Result], data: Dataset) -> Layer:
        """Fit a stack's second layer, given its members' results on all of `data`."""
        part = data.parts["train" if stack.fit_on == "outOfFold" else stack.fit_on]
        inputs = np.array([member.outputs[:, part] for member in members])
        if stack.fit_on == "outOfFold":
            for place, index in enumerate(self.members[stack.name]):
                key = index, stack.folds
                if key in self._folded and key not in self._out_of_fold:
                    spec = self.bases[index]
                    self._out_of_fold[key] = training.cross_validated(self._problem, spec, key[1])
                inputs[place] = self._out_of_fold.get(key, members[place].out_of_fold)
        known = ~np.isnan(inputs[:, 0]).any(axis=0)
        targets = data.targets[part][known]
        return fit_layer(inputs[:, :, known], targets, self._problem, stack.layer_steps)
