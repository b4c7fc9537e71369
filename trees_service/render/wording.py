"""Numbers, names and lists as a report writes them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from math import exp
from typing import NamedTuple
from unicodedata import combining, east_asian_width

from trees_service.protocol.digits import digits_to_tell_apart, short

Format = Callable[[float | None], str]

UNDEFINED = "–"
LARGEST_LOG = 700  # whose exponential is still a float


class Impurity(NamedTuple):
    """A criterion's words."""

    name: str
    short: str
    by: str  # what splits are chosen by
    gain: str = "gain"
    sides: str = "weighted by rows"  # how the figures of a split's branches make one


IMPURITIES = {
    "gini": Impurity("Gini", "Gini", "Gini"),
    "entropy": Impurity("entropy", "entropy", "entropy"),
    "gainRatio": Impurity("entropy", "entropy", "gain ratio", "ratio"),
    "error": Impurity("misclassification error", "error", "misclassification error"),
    "stump": Impurity("error", "error", "the weight that it gets wrong"),
    "sse": Impurity("mean squared error", "MSE", "mean squared error"),
    "newton": Impurity("similarity", "similarity", "Newton's gain", sides="added up"),
}


def number(value: float | None, digits: int = 4) -> str:
    """With its thousands marked, from five digits on."""
    if value is None:
        return UNDEFINED
    whole, point, rest = (text := short(value, digits)).partition(".")
    return f"{int(whole):,}{point}{rest}" if abs(value) >= 1e4 and "e" not in text else text


def amount(value: float) -> str:
    """A count of rows, or their total weight."""
    return f"{value:,}" if isinstance(value, int) else number(value)


def weighted_count(value: float) -> str:
    """Rows; or their weight where the mean row has 1, for which one decimal is enough."""
    return f"{value:,}" if isinstance(value, int) else f"{value:,.1f}"


def factor(logarithm: float) -> str:
    """What adding this to a logarithm multiplies by, with digits enough to tell it from 1."""
    if abs(logarithm) > LARGEST_LOG:
        return UNDEFINED
    digits = next((d for d in range(4, 12) if abs(logarithm) >= 10 ** (2 - d)), 12)
    return f"×{number(exp(logarithm), digits)}"


def given_share(share: float) -> str:
    """A share that the user chose, as a percentage with no digit lost or added."""
    return f"{short(100 * share, 12)}%"


def in_full(value: float) -> str:
    """A number that the user wrote, with all its digits."""
    return short(value, 17)


def distinctly(values: Iterable[float | None]) -> Format:
    """A format with enough digits to tell these values apart."""
    digits = digits_to_tell_apart(value for value in values if value is not None)
    return lambda value: number(value, digits)


def percent(share: float | None) -> str:
    return UNDEFINED if share is None else f"{share if abs(share) >= 5e-4 else 0:.1%}"


def spelled(value: object) -> str:
    """A label or a setting, which may be text, a boolean or a number."""
    if isinstance(value, bool):
        return str(value).lower()
    return in_full(value) if isinstance(value, float) else str(value)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def width_of(text: str) -> int:
    """In a terminal's columns."""
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)


def clipped(name: str, width: int) -> str:
    """`name` without its middle, because long names tend to differ at one end or the other."""
    if len(name) <= width:
        return name
    tail = (width - 1) // 3
    return f"{name[: width - 1 - tail]}…{name[len(name) - tail :]}"


def shortened(names: Sequence[str], width: int) -> list[str]:
    """Each clipped, but those that differ still do: they keep the part where they begin to."""
    alike = defaultdict[str, list[str]](list)
    for name in dict.fromkeys(names):
        alike[clipped(name, width)].append(name)
    short_of, head = dict[str, str](), width // 4
    for clip, group in alike.items():
        shared = sum(1 for _ in takewhile(lambda letters: len(set(letters)) == 1, zip(*group)))
        start = max(shared - 1, head)
        kept = [f"{name[:head]}…{name[start:][: width - head - 2]}…" for name in group]
        if len(set(kept)) < len(group):
            kept = [f"{clipped(name, max(width - 3, 2))} #{n}" for n, name in enumerate(group, 1)]
        short_of |= zip(group, kept if len(group) > 1 else [clip])
    return [short_of[name] for name in names]


def class_titles(classes: Sequence[str], width: int) -> list[str]:
    """Over columns of counts, where a bare number would read as one."""
    return [
        f"y={name}" if name.lstrip("-").isdigit() else name for name in shortened(classes, width)
    ]


def rows_named(ids: Sequence[str], most: int) -> str:
    return f"{'rows' if ids[1:] else 'row'} {listed(ids, most)}" if ids else "no row"


def listed(items: Sequence[str], most: int = 32) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more if items else "none"
