"""Numbers as people write them: 1,234.5 or 1.234,5, with a currency or a per cent sign."""

import re
from math import nan

_CURRENCY = "[$€£¥₹₺₽₩]"


def _pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    group = rf"[{grouping} '’\u00a0\u202f\u2009]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})"
    return re.compile(
        rf"(?P<open>\()?(?P<sign>[-+−–]?)\s?{_CURRENCY}?\s?(?P<inner>[-−]?)"
        rf"(?=[{decimal}]?\d)(?P<whole>{whole})?(?:[{decimal}](?P<part>\d*))?"
        rf"(?P<power>[eE][-+]?\d+)?\s?(?:(?P<percent>%)|{_CURRENCY})?(?(open)\))"
    )


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_NOT_DIGITS = re.compile(r"\D")


def read_number(word: str, decimal: str) -> float:
    """The value of a stripped word, given the decimal mark; NaN if it is not such a number."""
    match = _PATTERNS[decimal].fullmatch(word)
    if match is None:
        return nan
    bracket, sign, inner, whole, part, power, percent = match.groups("")
    digits = whole if whole.isdigit() else _NOT_DIGITS.sub("", whole)
    # Moving the exponent, not dividing, gives 12.3% the very float of 0.123.
    value = float(f"{digits}.{part}{power or ('e-2' if percent else '')}")
    if power and percent:
        value /= 100
    return -value if bracket or inner or sign not in ("", "+") else value
