"""Columns of numbers as a hand calculation has them: fractions, not floats."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from math import lcm
from operator import mul
from typing import NamedTuple

# Each stage of an ensemble lengthens its fractions, and AdaBoost's double in length. Once they have
# grown by the first number of bits, they are rounded to the second, which is 77 digits.
_LONGEST_BITS, _KEPT_BITS = 1024, 256


def exactly(value: float) -> Fraction:
    """The fraction that a person means by this float: 1/10 for 0.1."""
    return Fraction(Decimal(repr(value)))


class Rationals(NamedTuple):
    """The numbers `whole / unit`. Sums of them are sums of integers, and so are exact."""

    wholes: list[int]
    unit: int = 1
    is_rounded: bool = False  # if so, figures that agree to many digits count as equal

    @classmethod
    def of(cls, values: Iterable[float]) -> Rationals:
        """Each float is taken as its shortest decimal."""
        ratios = [Decimal(repr(value)).as_integer_ratio() for value in values]
        unit = lcm(*(below for _, below in ratios))
        return cls([above * (unit // below) for above, below in ratios], unit)

    def floats(self) -> list[float]:
        return [whole / self.unit for whole in self.wholes]

    def picked(self, rows: Iterable[int]) -> Rationals:
        return self._replace(wholes=[self.wholes[row] for row in rows])

    def times(self, other: Rationals | None) -> Rationals:
        """Row by row. None stands for weights that were not given, and are all 1."""
        if other is None:
            return self
        wholes = list(map(mul, self.wholes, other.wholes))
        return Rationals(wholes, self.unit * other.unit, self.is_rounded or other.is_rounded)

    def minus(self, other: Rationals) -> Rationals:
        unit = lcm(self.unit, other.unit)
        own, others = unit // self.unit, unit // other.unit
        wholes = [a * own - b * others for a, b in zip(self.wholes, other.wholes)]
        return Rationals(wholes, unit, self.is_rounded or other.is_rounded)

    def plus(self, steps: Sequence[tuple[Iterable[int], Fraction]], grain: int) -> Rationals:
        """With each step added to its rows. Multiples of `1 / grain` are never rounded."""
        unit, is_rounded = self.unit, self.is_rounded
        for _, step in steps:
            unit = lcm(unit, step.denominator)
            if unit > grain << _LONGEST_BITS:
                unit, is_rounded = grain << _KEPT_BITS, True
                break
        wholes = [whole * unit // self.unit for whole in self.wholes]
        for rows, step in steps:
            amount = step.numerator * unit // step.denominator
            for row in rows:
                wholes[row] += amount
        return Rationals(wholes, unit, is_rounded)

    def shares(self) -> Rationals:
        """These positive numbers, scaled so that they add up to 1."""
        least = min(self.wholes).bit_length()
        surplus = least - _KEPT_BITS if least > _LONGEST_BITS else 0
        wholes = [whole >> surplus for whole in self.wholes]
        return Rationals(wholes, sum(wholes), self.is_rounded or surplus > 0)
