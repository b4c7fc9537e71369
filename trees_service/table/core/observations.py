"""What is known of some rows beside their features: targets, weights and exposures."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from trees_service.table.arrays import Flags, Floats, Integers, Outputs

_WIDEST_RATIO = 1e15  # a row that is lighter still, beside the heaviest, counts as this light
_KEPT_BITS = 30
_LIGHTEST_FEW, _MOST_COPIES_OF_LIGHTEST = 0.02, 12


@dataclass(frozen=True)
class Observations:
    targets: Floats  # numbers, or classes counted from 0
    weights: Floats | None = None  # positive; None if the rows count alike
    exposure: Floats | None = None  # positive; a model then predicts a rate for each unit of it

    def __len__(self) -> int:
        return len(self.targets)

    def take(self, rows: Integers | Flags | slice) -> Self:
        weights, exposure = (
            None if one is None else one[rows] for one in (self.weights, self.exposure)
        )
        return type(self)(self.targets[rows], weights, exposure)

    def as_rates(self) -> Self:
        """Targets for each unit of exposure, weighted by it. Fitting these fits the rate."""
        if self.exposure is None:
            return self
        weights = self.exposure * (1 if self.weights is None else self.weights / self.weights.max())
        return type(self)(self.targets / self.exposure, weights)

    def expected(self, outputs: Outputs) -> Outputs:
        """What a model's outputs predict for these rows."""
        return outputs if self.exposure is None else outputs * self.exposure

    def mean(self, values: Floats | Flags) -> float:
        if self.weights is None:
            return float(values.mean())
        return float((values * self.row_shares).mean())

    @property
    def row_shares(self) -> Floats:
        """The weights, scaled so that their mean is 1."""
        return np.ones(len(self)) if self.weights is None else self.weights / self.weights.mean()

    @property
    def total_weight(self) -> float:
        return float(len(self) if self.weights is None else self.weights.sum())

    @property
    def effective_rows(self) -> float:
        """Kish's figure: how many rows of equal weight would give as steady a mean."""
        return len(self) if self.weights is None else len(self) / float((self.row_shares**2).mean())


def relative_weights(weights: Floats | None) -> Floats | None:
    """In units of the lightest; None if all are alike.

    The last bits are rounded off, so that weights of any overall size give the very same numbers.
    """
    if weights is None:
        return None
    fractions, powers = np.frexp(weights / max(weights.min(), weights.max() / _WIDEST_RATIO))
    rounded: Floats = np.ldexp(np.rint(np.ldexp(fractions, _KEPT_BITS)), powers - _KEPT_BITS).clip(
        1
    )
    return rounded if rounded.max() > 1 else None


def as_copies(weights: Floats) -> Floats | None:
    """Weights such as 20, 30 and 50 as 2, 3 and 5 copies of a row; None if they are no such thing.

    The lightest few have no say in the unit, or one row of 0.001 would make thousands of the rest.
    """
    usual = np.sort(weights)[int(_LIGHTEST_FEW * len(weights)) :]
    for lightest in range(1, _MOST_COPIES_OF_LIGHTEST + 1):
        copies = usual * (lightest / usual[0])
        if (abs(copies - np.rint(copies)) < np.minimum(1e-8 * copies, 0.01)).all():
            every: Floats = weights * (lightest / usual[0])
            return np.where(abs(every - np.rint(every)) < 1e-8 * every, np.rint(every), every)
    return None


def ideal_outputs(targets: Floats, classes: int) -> Outputs:
    """The outputs that would be exactly right. `classes` is 0 for numbers."""
    if classes <= 2:
        return targets[None]
    return np.equal(np.arange(classes)[:, None], targets).astype(np.float64)
