"""Sums written out, as on paper."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from math import floor, log10

from trees_service.render.wording import Format, number

MOST_TERMS = 12  # a longer sum of rows is given only as its total


def to_places(figures: Iterable[float], least: float = 0) -> Format:
    """Rounds all to one decimal place, so that a difference has no more digits than its terms.

    The largest figure keeps four digits, and `least` two.
    """
    largest = max(map(abs, figures), default=0)
    if not 1e-300 < largest < 1e12:
        return lambda value: number(value, 8)
    power = floor(log10(largest))
    places = max(3 - power + (power == 0), 2 * (power < 4))
    if least:
        places = max(places, min(1 - floor(log10(abs(least))), 11 - power))
    return lambda value: number(value and round(value, places), 12)


def signed(text: str) -> str:
    """A written number, with a minus sign to match the operators."""
    return "−" + text[1:] if text.startswith("-") else text


def bracketed(text: str) -> str:
    """A number or a sum, safe to raise to a power, subtract or divide."""
    return f"({signed(text)})" if text[0] in "-−" or " " in text else text


def added(terms: Sequence[str]) -> str:
    first, *rest = map(signed, terms)
    return first + "".join(f" − {t[1:]}" if t[0] == "−" else f" + {t}" for t in rest)


def weighed(weight: float, term: str) -> str:
    return term if weight == 1 else f"{number(weight)} × {signed(term)}"


def equation(*sides: str) -> str:
    """Without the sides that are empty, or that only repeat the one before."""
    return " = ".join(side for side, _ in groupby(map(signed, filter(None, sides))))
