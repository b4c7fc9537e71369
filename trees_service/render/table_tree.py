"""The tree of a `fit` reply as branches, in the notation of the small models."""

from contextlib import suppress
from datetime import datetime, timedelta
from math import ceil, inf, nextafter

from trees_service.protocol.call import Json
from trees_service.render.branches import Branch, Edge, Fork
from trees_service.render.date_parts import day_of_year, feature_name
from trees_service.render.wording import Format, in_full, number, spelled

_SIDES = ("left", "right")
_DAY = timedelta(days=1)


def root_branch(root: Json, labels: list[str]) -> Branch:
    value = _value_format(root)

    def branch(node: Json, name: str) -> Branch:
        split, counts = node["split"], node["counts"]
        label = labels.index(spelled(node["value"])) if counts else None
        children = tuple(branch(node[side], name + side[0].upper()) for side in _SIDES if split)
        weight = node.get("weight")
        weighted = sum(child.size * child.impurity for child in children) / (weight or node["rows"])
        return Branch(
            name,
            node["rows"],
            counts,
            None if counts else (node["value"], node["impurity"] ** 0.5),
            node["impurity"],
            value(node["value"]) if label is None else labels[label],
            label,
            fork_of(split, weighted) if split else None,
            children,
            node,
            hidden=0 if split or node["leaves"] == 1 else node["leaves"],
            weight=weight,
        )

    return branch(root, "root")


def _value_format(root: Json) -> Format:
    """With digits enough for the targets' spread."""
    if root["counts"]:
        return number
    ratio = abs(root["value"]) / (root["impurity"] ** 0.5 or 1)
    digits = next((d for d in range(4, 12) if ratio < 10 ** (d - 2)), 12)
    return lambda value: number(value, digits)


def fork_of(split: Json, weighted: float = 0) -> Fork:
    edges = [
        edge._replace(
            takes_missing=split["missing"] == side and bool(split["missingRows"] or not edge.op)
        )
        for edge, side in zip(_plain_edges(split), _SIDES)
    ]
    return Fork(feature_name(split), edges, split["gain"], weighted)


def _plain_edges(split: Json) -> list[Edge]:
    """For the cells that are not missing."""
    if "levels" in split:
        sets = [
            split[key] + ["(rare)"] * (split.get("rareLevels") == side)
            for key, side in zip(("levels", "rightLevels"), _SIDES)
        ]
        return [Edge("in" * bool(levels), levels) for levels in sets]
    if split["threshold"] is None:
        return [Edge(""), Edge("")]
    first_right = split.get("date") or in_full(split["threshold"])
    last_left = _last_date(split) if "date" in split else _last_number(split["threshold"])
    if split.get("part") == "dayOfYear":
        last_left = day_of_year(ceil(split["threshold"]) - 1)
    if last_left:
        return [Edge("<=", [last_left]), Edge(">", [last_left])]
    return [Edge("<", [first_right]), Edge(">=", [first_right])]


def _last_number(threshold: float) -> str:
    """The greatest that goes left; unless the threshold, which goes right, is the rounder one."""
    last = in_full(nextafter(threshold, -inf))
    return last if len(last) <= len(in_full(threshold)) else ""


def _last_date(split: Json) -> str:
    """The last day or second that goes left, unless a row lies within the next second."""
    has_time = " " in split["date"]
    with suppress(ValueError, OverflowError):  # a year outside Python's
        last = datetime.fromisoformat(split["date"]) - (timedelta(seconds=1) if has_time else _DAY)
        if split["lower"] <= (last + timedelta(milliseconds=1) - datetime(1970, 1, 1)) / _DAY:
            return str(last if has_time else last.date())
    return ""


def class_names(model: Json) -> list[str]:
    return [spelled(label) for label in model["labels"]]
