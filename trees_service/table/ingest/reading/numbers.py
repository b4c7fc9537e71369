"""Numbers as people write them: 1,234.5 or 1.234,5, with a currency, a per cent sign or a unit."""

import re
from collections import Counter
from collections.abc import Sequence
from math import nan
from typing import NamedTuple

import numpy as np

from trees_service.table.arrays import Floats
from trees_service.table.ingest.reading import buffers
from trees_service.table.ingest.reading.shapes import CellShape

MARKS = (".", ",")
_CURRENCY = "[$€£¥₹₺₽₩]"


def _pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    group = rf"[{grouping} '’\u00a0\u202f\u2009]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})"
    return re.compile(
        rf"(?:{_CURRENCY}\s?(?=\())?(?P<open>\()?(?P<sign>[-+−–]?)\s?{_CURRENCY}?\s?(?P<inner>[-−]?)"
        rf"(?=[{decimal}]?\d)(?P<whole>{whole})?(?:[{decimal}](?P<part>\d*))?"
        rf"(?P<power>[eE][-+]?\d+)?(?P<after>-)?\s?"
        rf"(?:(?(power)(?!)|(?P<percent>%))|{_CURRENCY}|(?P<unit>[°'\"]|°?[^\W\d_][^\d\s]{{0,11}}))?"
        rf"(?(open)\))"
    )


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_NOT_DIGITS = re.compile(r"\D")


class _Spelling(NamedTuple):
    bare: str  # with the word's own digits, as `float` reads them
    scale: str  # moving the exponent, not dividing, gives 12.3% the very float of 0.123
    unit: str
    is_grouped: bool


def _spelling(word: str, decimal: str) -> _Spelling | None:
    match = _PATTERNS[decimal].fullmatch(word)
    if match is None:
        return None
    bracket, sign, inner, whole, part, power, after, percent, unit = match.groups("")
    minus = "-" * bool(bracket or inner or after or sign not in ("", "+"))
    digits = _NOT_DIGITS.sub("", whole)
    unit = unit.removesuffix("s") if len(unit) > 2 and unit.isalpha() else unit  # 1 day, 2 days
    return _Spelling(f"{minus}{digits}.{part}{power}", "e-2" * len(percent), unit, digits != whole)


def read_number(word: str, decimal: str) -> float:
    """The value of a stripped word, given the decimal mark; NaN if it is not such a number."""
    found = _spelling(word, decimal)
    return nan if found is None or found.unit else float(found.bare + found.scale)


def commonest_unit(shapes: Sequence[CellShape]) -> str:
    """Empty if most numbers have none."""
    rows: Counter[str] = Counter()
    for shape in shapes:
        if found := _spelling(shape.text, ".") or _spelling(shape.text, ","):
            rows[found.unit] += len(shape.rows)
    return max(rows, key=rows.__getitem__, default="")


def read_numbers(shapes: Sequence[CellShape], rows: int, decimal: str, units: set[str]) -> Floats:
    """NaN for each cell that is not a number in one of these units, or is in a rarer currency."""
    values, currencies = np.full(rows, nan), Counter[str]()
    for shape in shapes:
        currencies.update(dict.fromkeys(re.findall(_CURRENCY, shape.text), len(shape.rows)))
    rarer = [sign for sign, _ in currencies.most_common()[1:]]
    for shape in shapes:
        found = _spelling(shape.text, decimal)
        if found is None or found.unit not in units or any(sign in shape.text for sign in rarer):
            continue
        template = np.frombuffer((found.bare + found.scale).encode(), np.uint8)
        written = np.tile(template, (len(shape.rows), 1))
        written[:, template == ord("1")] = shape.digits
        bounds = np.arange(len(written) + 1) * len(template)
        numbers = buffers.texts_from(written, bounds).cast("float64")
        values[shape.rows] = buffers.numbers_of(numbers, np.float64, nan)
        if found.is_grouped:  # 0,125 has no thousands
            values[shape.rows[shape.digits[:, 0] == ord("0")]] = nan
    return values
