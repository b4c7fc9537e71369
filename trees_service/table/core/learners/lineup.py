"""The models to train: named, filled in, and with each stack's bases found."""

from collections.abc import Sequence
from itertools import count
from typing import Any, TypeVar

from trees_service.protocol import limits
from trees_service.protocol.errors import InvalidRequest, LimitExceeded, quoted, suggestion
from trees_service.table.contract.specs import BaseSpec, Size, Spec, StackSpec, one_of_each

S = TypeVar("S", bound=Spec)


class Lineup:
    """`bases` are all the models that are not stacks, those given inline included."""

    def __init__(self, size: Size, specs: Sequence[Spec], paths: Sequence[str]) -> None:
        self._size = size
        self.specs: list[Spec] = []
        self._taken = {spec.name for spec in specs}
        for spec, path in zip(specs, paths):
            if any(spec.name == earlier.name for earlier in self.specs):
                raise InvalidRequest(f"Two models are named {quoted(spec.name)}.", path + "/name")
            self.specs.append(self._filled(spec, path, size))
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

    def _filled(self, spec: S, path: str, size: Size) -> S:
        """With its defaults. An unnamed model is named for its kind: tree, tree 2, …"""
        filled: S = spec.filled(size, path)  # type: ignore[assignment]
        if spec.name is None:
            names = (f"{spec.kind} {number}".removesuffix(" 1") for number in count(1))
            filled.name = next(name for name in names if name not in self._taken)
            self._taken.add(filled.name)
        return filled

    def _members(self, stack: StackSpec, path: str) -> list[int]:
        """Positions in `bases`. The stack's `base` is filled in on the way."""
        given: Sequence[str | BaseSpec] = stack.base or self._usual_bases(stack)
        # Its own bases train by its loss, unless they name another.
        size = self._size._replace(
            usual_loss=stack.loss or "squared", usual_quantile=stack.quantile
        )
        stack.base = [
            entry
            if isinstance(entry, str)
            else self._filled(entry, f"{path}/base/{position}", size)
            for position, entry in enumerate(given)
        ]
        members = []
        for position, entry in enumerate(stack.base):
            if not isinstance(entry, str):
                self.bases.append(entry)
            elif entry not in self.named:
                raise InvalidRequest(
                    f"No tree, forest, boosting or linear model is named {quoted(entry)}."
                    + suggestion(entry, self.named),
                    f"{path}/base/{position}",
                )
            members.append(self.named[entry] if isinstance(entry, str) else len(self.bases) - 1)
        return members

    def _usual_bases(self, stack: StackSpec) -> Sequence[str | BaseSpec]:
        """One huge target ruins a mean, so a stack for a quantile prefers bases with a loss."""
        aim = stack.predicted_quantile
        if not self.named:
            return [one for one in one_of_each() if not aim or hasattr(one, "loss")]
        suited = [name for name, n in self.named.items() if self.bases[n].predicted_quantile == aim]
        return suited if aim and suited else list(self.named)

    def folds(self) -> list[int]:
        """For each base, the folds that a stack needs of it; 0 if none does."""
        for_stacks = [0] * len(self.bases)
        for stack in self.stacks:
            for index in self.members[stack.name] if stack.fit_on == "outOfFold" else ():
                for_stacks[index] = max(for_stacks[index], stack.folds)
        return for_stacks

    @property
    def layer_steps(self) -> int:
        """Over all stacks and their members."""
        steps = sum((s.layer_steps or 0) * len(self.members[s.name]) for s in self.stacks)
        return steps if self._size.classes else 0

    def for_fit(self, name: str) -> dict[str, Any]:
        """A model's settings, with nothing that needs the other models or validation rows."""
        spec = next(spec for spec in self.specs if spec.name == name)
        settings = spec.settings()
        if isinstance(spec, StackSpec):
            settings["base"] = [self.bases[index].settings() for index in self.members[name]]
            settings["fitOn"] = "outOfFold" if spec.fit_on == "validation" else spec.fit_on
        return settings
