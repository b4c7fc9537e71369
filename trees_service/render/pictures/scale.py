"""From any finite numbers to pixels, and the ticks that label them."""

from collections.abc import Iterable
from math import ceil, floor, isinf, log10

from trees_service.render.wording import distinctly, in_full


class Scale:
    """Maps the lowest of some values to `start` and the highest to `end`."""

    def __init__(self, values: Iterable[float], start: float = 0, end: float = 1) -> None:
        known = list(values) or [0.0]
        self.low, self.high = min(known), max(known)
        self.start, self.end = start, end

    def __call__(self, value: float) -> float:
        # Halving avoids overflow, but would merge the smallest subnormals.
        half = 0.5 if isinf(self.high - self.low) else 1
        span = self.high * half - self.low * half
        share = (value * half - self.low * half) / span if span else 0.5
        return self.start + min(max(share, 0), 1) * (self.end - self.start)

    def ticks(self, most: int, unit: str = "") -> list[tuple[float, str]]:
        """Round values in range and their labels; failing that, the two ends.

        `unit` is "whole" for counts and "%" for shares.
        """
        values = self._round_values(most, unit == "whole") or sorted({self.low, self.high})
        shown = [100 * value for value in values] if unit == "%" else values
        labels = list(map(distinctly(shown), shown))
        if len(set(labels)) < len(labels):
            labels = list(map(in_full, shown))
        return [(value, text + "%" * (unit == "%")) for value, text in zip(values, labels)]

    def _round_values(self, most: int, whole: bool) -> list[float]:
        span = self.high - self.low
        if not max(1e-300, 1e-10 * abs(self.high)) < span < 1e300:
            return []
        power = 10.0 ** floor(log10(span / most))
        step = next(power * k for k in (1, 2, 5, 10, 20) if span / (power * k) < most)
        step = max(step, 1) if whole else step
        multiples = range(ceil(self.low / step - 1e-9), floor(self.high / step + 1e-9) + 1)
        return [k * step for k in multiples] if len(multiples) > 1 else []
