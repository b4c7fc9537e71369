"""What every model offers, and a stack of several."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from trees_service.table.arrays import Floats, Outputs
from trees_service.table.contract.stored import LARGEST
from trees_service.table.core.encoder import EncodedRows
from trees_service.table.core.links import Link
from trees_service.table.core.model.terms import Term
from trees_service.table.workers import Workers

LEAST_CHANCE = 1e-3  # a member's 0 or 1 would have endless odds


class Model(ABC):
    @abstractmethod
    def predict(self, rows: EncodedRows, workers: Workers) -> Outputs:
        """Numbers, or probabilities. A row's do not depend on the other rows."""

    @property
    @abstractmethod
    def members(self) -> Sequence["Member"]:
        """The model itself, or a stack's base models."""


class Member(Model):
    """A model that adds up trees, linear terms or both. It can be a stack's base."""

    kind: Literal["tree", "forest", "boosting", "linear"]
    link: Link
    start: Floats  # one for each output
    terms: Sequence[Term]

    @abstractmethod
    def totals(self, rows: EncodedRows, workers: Workers) -> Outputs:
        """`start` plus the sum of its parts."""

    def margins(self, totals: Outputs) -> Outputs:
        """What the link is applied to."""
        return totals

    def finished(self, totals: Outputs) -> Outputs:
        return self.link.outputs(self.margins(totals))

    def predict(self, rows: EncodedRows, workers: Workers) -> Outputs:
        return self.finished(self.totals(rows, workers))

    @property
    def members(self) -> Sequence["Member"]:
        return [self]


class Layer(NamedTuple):
    """A stack's second layer: the link of a weighted sum of what its members give."""

    weights: Floats  # one for each member
    bias: Floats  # one for each output
    link: Link
    on_margins: bool = False  # whether it weighs the members' log-odds or logs, not their outputs
    floor: float = LEAST_CHANCE

    def inputs(self, outputs: Outputs) -> Outputs:
        return self.link.margins(outputs, self.floor) if self.on_margins else outputs

    def combined(self, members: Sequence[Outputs]) -> Outputs:
        margins = self.bias[:, None].repeat(members[0].shape[1], axis=1)
        for weight, outputs in zip(self.weights, members):
            margins += weight * self.inputs(outputs)
        return self.link.outputs(margins.clip(-LARGEST, LARGEST))  # so that squares stay finite


@dataclass
class Stack(Model):
    bases: Sequence[Member]
    layer: Layer

    def predict(self, rows: EncodedRows, workers: Workers) -> Outputs:
        return self.layer.combined([base.predict(rows, workers) for base in self.bases])

    @property
    def members(self) -> Sequence[Member]:
        return self.bases


def likeliest_class(outputs: Outputs, threshold: float = 0.5) -> Floats:
    """A tie goes to the first, which of two is the negative one. `threshold` is for two."""
    classes: Floats = outputs.argmax(axis=0) if len(outputs) > 1 else outputs[0] > threshold
    return classes.astype(np.float64)
