"""Figures, names and splits as a person writes them."""

import re
from math import isfinite
from typing import Any

from trees_service.exact.contract.fields import is_finite_number, place_among, spelled
from trees_service.exact.contract.question import Question
from trees_service.exact.contract.split import SplitRule
from trees_service.protocol.errors import InvalidRequest, quoted

# A comma is a decimal mark, unless it could mark thousands, as in 1,250.
_NUMBER = r"(?![1-9]\d{0,2},\d{3}(?!\d))(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?"
FIGURE = rf" *([-+−]?) *({_NUMBER}) *(?:/ *({_NUMBER}) *|(%) *)?"  # valid in a page's `pattern` too
_LONGEST_FIGURE = 100


def figure_of(value: Any, path: str) -> float:
    """From 0.667, "0.667", "0,667", "2/3" or "66.7%"."""
    if is_finite_number(value):
        return float(value)
    is_short = isinstance(value, str) and len(value) <= _LONGEST_FIGURE
    if is_short and (found := re.fullmatch(FIGURE, value.strip(), re.ASCII)):
        sign, above, below, percent = (part and part.replace(",", ".") for part in found.groups())
        divisor = float(below or (100 if percent else 1))
        if divisor and isfinite(number := float(above) / divisor):
            return -number if sign in ("-", "−") else number
    problem = f'{quoted(value, 30)} should be a number, such as 0.667, "2/3" or "66.7%".'
    raise InvalidRequest(problem, path)


def split_of(question: Question, given: dict[str, Any], path: str) -> SplitRule:
    """From its `feature`, with a `threshold`, the `levels` that go left, or neither."""
    feature = feature_index(given["feature"], question.naming.features, path + "/feature")
    count, name = question.level_counts[feature], quoted(question.naming.features[feature])
    threshold, levels = given.get("threshold"), given.get("levels")
    if not count:
        if threshold is None:
            raise InvalidRequest(
                f'{name} holds numbers, so give a "threshold".', path + "/threshold"
            )
        return SplitRule(feature, figure_of(threshold, path + "/threshold"))
    if threshold is not None and count == 2:  # whose levels count as 0 and 1
        left = {level for level in (0, 1) if level <= figure_of(threshold, path + "/threshold")}
    elif levels is not None:
        levels = levels if isinstance(levels, list) else [levels]
        if levels and isinstance(levels[0], list):  # as a reply has them, for each branch
            levels = levels[0]
        names = question.naming.level_names(feature, range(count))
        left = {place_of_name(spelled(level), names, "level", path + "/levels") for level in levels}
    elif question.settings.multiway:
        return SplitRule.multiway(feature, count)
    elif count == 2:
        left = {0}
    else:
        problem = f'{name} has levels, so give the "levels" that go left.'
        raise InvalidRequest(problem, path + "/levels")
    return SplitRule(feature, None, (tuple(sorted(left)), tuple(sorted(set(range(count)) - left))))


def feature_index(feature: Any, names: list[str], path: str) -> int:
    if isinstance(feature, str):
        return place_of_name(feature, names, "feature", path)
    if not is_finite_number(feature) or feature not in range(len(names)):
        raise InvalidRequest(f"A feature is a name, or an integer in [0,{len(names) - 1}].", path)
    return int(feature)


def place_of_name(name: str, names: list[str], what: str, path: str) -> int:
    if (place := place_among(name, names)) is not None:
        return place
    known = ", ".join(map(quoted, names))
    raise InvalidRequest(f"No {what} is named {quoted(name)}. There are {known}.", path)
