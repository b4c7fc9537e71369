"""Comparing gains with no rounding at all, in Python's integers."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from math import lcm

from trees_service.protocol import limits

# Multiplying by _WEIGHTS[n] divides by n, up to one factor that is the same for every n.
_COMMON = lcm(*range(1, limits.ROWS + 1))
_WEIGHTS = [0, *(_COMMON // size for size in range(1, limits.ROWS + 1))]
_SELF_POWERS: list[int] = [count**count for count in range(limits.ROWS + 1)]
# Distinct fractions with denominators up to D differ by 1/D² or more, so this many bits keep
# their order and their ties.
_FRACTION_BITS = 2 * _SELF_POWERS[-1].bit_length()


def shortest_decimal(value: float) -> tuple[int, int]:
    """The fraction that a person means by this float: 1/10 for 0.1."""
    return Decimal(repr(value)).as_integer_ratio()


def whole_numbers(values: Sequence[float]) -> list[int]:
    """The values' shortest decimals, all multiplied by one factor that makes them whole."""
    fractions = [shortest_decimal(value) for value in values]
    common = lcm(*(denominator for _, denominator in fractions))
    return [numerator * (common // denominator) for numerator, denominator in fractions]


def squared_errors(values: Sequence[float], subsets: list[list[int]]) -> list[Fraction]:
    """For each list of rows, the sum of squared deviations of their shortest decimals."""
    one, *wholes = whole_numbers([1.0, *values])
    errors = []
    for rows in subsets:
        total, squares = sum(wholes[row] for row in rows), sum(wholes[row] ** 2 for row in rows)
        errors.append(Fraction(squares * len(rows) - total**2, len(rows) * one**2))
    return errors


def boosted_residuals(residuals: list[int], leaves: list[list[int]], rate: float) -> list[int]:
    """Whole residuals after a stage whose leaves hold these rows, up to a common factor.

    No gain's rank depends on that factor, nor on a shift, so the baseline need not be subtracted
    first: a shift of all residuals stays a shift of all residuals.
    """
    numerator, denominator = shortest_decimal(rate)
    common = lcm(*map(len, leaves))
    after = [residual * denominator * common for residual in residuals]
    for rows in leaves:
        fitted = sum(residuals[row] for row in rows) * numerator * (common // len(rows))
        for row in rows:
            after[row] -= fitted
    return after


class ExactGains:
    """Ranks the cuts of a subset by their true gain."""

    def __init__(self, criterion: str, targets: list[int]) -> None:
        self.targets = targets
        self._by_entropy = criterion == "entropy"
        # The sum of the targets for each value of each byte of a subset.
        self._byte_sums = []
        for start in range(0, limits.ROWS, 8):
            sums = [0]
            for target in targets[start : start + 8]:
                sums += [total + target for total in sums]
            self._byte_sums.append(sums)

    def merits(self, subset: int, lefts: list[int]) -> list[int]:
        """For each left side, an integer that rises with the gain and ties when the gain ties."""
        a, b, c, d = self._byte_sums
        *sums, total = [
            a[rows & 255] + b[rows >> 8 & 255] + c[rows >> 16 & 255] + d[rows >> 24]
            for rows in (*lefts, subset)
        ]
        size = subset.bit_count()
        sides = zip(map(int.bit_count, lefts), sums)
        if self._by_entropy:
            return [_entropy_merit(n, ones, size - n, total - ones) for n, ones in sides]
        # Gini's risk is twice the squared error of the labels, so one formula serves both.
        return [s * s * _WEIGHTS[n] + (total - s) ** 2 * _WEIGHTS[size - n] for n, s in sides]


@lru_cache(maxsize=8192)
def _entropy_merit(left: int, left_ones: int, right: int, right_ones: int) -> int:
    """2 to the power of minus both sides' risks, in fixed point."""
    power = _SELF_POWERS
    likelihood = power[left_ones] * power[left - left_ones]
    likelihood *= power[right_ones] * power[right - right_ones]
    return (likelihood << _FRACTION_BITS) // (power[left] * power[right])
