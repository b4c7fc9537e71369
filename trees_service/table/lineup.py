"""The models that a request asks for: named, filled in, and with each stack's bases found."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.call import Progress
from trees_service.protocol.errors import InvalidRequest, LimitExceeded, quoted, suggestion
from trees_service.table import budget, training
from trees_service.table.arrays import Floats
from trees_service.table.dataset import Dataset, S
from trees_service.table.learning.stacking import Layer, fit_layer
from trees_service.table.specs import BaseSpec, Spec, StackSpec, one_of_each


class Lineup:
    """`bases` are all the models that are not stacks, those given inline included."""

    def __init__(self, data: Dataset, specs: Sequence[Spec], paths: Sequence[str]) -> None:
        self._data = data
        self.specs: list[Spec] = []
        self._taken = {spec.name for spec in specs}
        for spec, path in zip(specs, paths):
            if any(spec.name == earlier.name for earlier in self.specs):
                raise InvalidRequest(f"Two models are named {quoted(spec.name)}.", path + "/name")
            self.specs.append(self._filled(spec))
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
        )
        self._out_of_fold: dict[tuple[int, int], Floats] = {}

    def _filled(self, spec: S) -> S:
        """With its defaults. An unnamed model is named for its kind: tree, tree 2, …"""
        filled = self._data.filled(spec)
        if spec.name is None:
            names = (f"{spec.kind} {number}".removesuffix(" 1") for number in count(1))
            filled.name = next(name for name in names if name not in self._taken)
            self._taken.add(filled.name)
        return filled

    def _members(self, stack: StackSpec, path: str) -> list[int]:
        """Positions in `bases`. The stack's `base` is filled in on the way."""
        given: Sequence[str | BaseSpec] = stack.base or list(self.named) or one_of_each()
        stack.base = [entry if isinstance(entry, str) else self._filled(entry) for entry in given]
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

    def settings(self) -> list[dict[str, Any]]:
        return [spec.model_dump(by_alias=True) for spec in self.specs]

    def plan(self, fits: list[BaseSpec], report: Progress | None) -> None:
        """Check the work of these fits and of the folds, and report progress through it."""
        rows = len(self._data.problem.targets)
        fits = fits + [self.bases[i] for i, folds in self._folded for _ in range(min(folds, rows))]
        budget.check_work(self._data.problem.table, fits)
        self._data.problem.on_trees = budget.Steps(
            report, sum(map(budget.tree_count, fits))
        ).advance

    def layer(self, stack: StackSpec, outputs: Callable[[], Floats]) -> Layer:
        """Fit a stack's second layer. `outputs` gives its bases' for all rows, if it needs them."""
        data = self._data
        if stack.fit_on != "outOfFold":
            part = data.parts[stack.fit_on]
            return fit_layer(outputs()[:, part], data.targets[part], data.classifies)
        keys = [(index, stack.folds) for index in self.members[stack.name]]
        for key in keys:
            if key not in self._out_of_fold:
                self._out_of_fold[key] = training.out_of_fold(
                    data.problem, self.bases[key[0]], key[1]
                )
        inputs = np.array([self._out_of_fold[key] for key in keys])
        return fit_layer(inputs, data.problem.targets, data.classifies)
