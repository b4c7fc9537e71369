"""A random question of each kind, in small whole numbers or a few short words."""

from collections.abc import Callable
from itertools import product
from typing import Any

from trees_service.exact.contract import defaults
from trees_service.protocol import lcg
from trees_service.protocol.call import Json

Draw = Callable[[int], int]  # a whole number below this one

# For each kind: its number of rows, and its question's keys.
_USUAL: dict[str, tuple[int, Json]] = {
    "tree": (8, {"operation": "tree", "maxDepth": 2}),
    "id3": (12, {"operation": "tree", "criterion": "entropy", "splits": "multiway"}),
    "bagging": (6, {"operation": "bagging", "maxDepth": 1, "count": 3}),
    "boosting": (6, {"operation": "boosting", "maxDepth": 1, "rate": 0.5, "stages": 2}),
    "adaboost": (8, {"operation": "adaboost", "stages": 3}),
}
_WORDS = {
    "size": ("small", "medium", "large"),
    "colour": ("green", "red", "yellow"),
    "shape": ("long", "round"),
    "skin": ("rough", "smooth"),
    "feel": ("firm", "soft"),
}
_MOST_SEEDS = 20  # few bags of many rows may never leave each row out


def drafted(kind: str, settings: Json, draw: Draw) -> Json:
    size, keys = _USUAL[kind]
    keys = keys | settings
    size = keys.pop("rows", size)
    if "maxLeaves" in settings and "maxDepth" not in settings:
        keys.pop("maxDepth", None)
    is_numeric = keys.get("criterion") == "sse" or (
        kind == "boosting" and keys.get("loss") != "log"
    )
    columns: Json
    if kind == "id3":
        columns = _fruit(size, draw)
    else:
        labels = [draw(2) for _ in range(size)]
        if kind == "bagging":
            keys["seed"] = _covering_seed(size, keys["count"], draw, bool(settings))
        if is_numeric:
            labels = [1 + draw(12) for _ in range(size)]
            labels[-1] += -sum(labels) % size  # for a whole mean
        elif len(set(labels)) == 1 and (settings or kind == "adaboost"):
            labels[0] = 1 - labels[0]
        a, b = zip(*((1 + draw(9), 1 + draw(9)) for _ in labels))
        columns = {"a": list(a), "b": list(b), "y": labels}
    ids = [f"r{number}" for number in range(1, size + 1)]
    if kind in ("tree", "bagging", "boosting") and not settings:
        return _with_rows(keys, ids, columns)
    *features, target = columns
    columns = dict(row=ids, **columns)
    question: Json = {"operation": keys.pop("operation"), "table": {"columns": columns}}
    question.update(target=target, features=features, id="row")
    return question | keys


def _with_rows(keys: Json, ids: list[str], columns: Json) -> Json:
    """In the reference's own form, which a student's program of that protocol can take."""
    options = defaults.OPTIONS | {"maxDepth": keys.pop("maxDepth")}
    if keys["operation"] == "boosting":
        options |= {"task": "regression", "criterion": "sse"}
    rows = [{"id": name, "x": x, "y": y} for name, *x, y in zip(ids, *columns.values())]
    own = {key: keys[key] for key in ("seed", "count", "rate", "stages") if key in keys}
    question: Json = {"operation": keys["operation"], "rows": rows, "options": options}
    return question | own | {"featureNames": ["a", "b"], "ties": "exact"}


def _covering_seed(size: int, count: int, draw: Draw, may_give_up: bool) -> int:
    """One with which every row is out of some bag."""
    tries = 0
    while True:
        seed, tries = int.from_bytes(draw(256) for _ in range(4)), tries + 1
        drawn = lcg.draws(seed, size, size * count)
        bags = (drawn[start : start + size] for start in range(0, len(drawn), size))
        if not set(drawn).intersection(*bags) or (may_give_up and tries == _MOST_SEEDS):
            return seed


def _fruit(size: int, draw: Draw) -> dict[str, list[Any]]:
    """Distinct fruit, ripe or not by a hidden tree of two levels."""
    kinds = list(product(*_WORDS.values()))
    rows = [kinds.pop(draw(len(kinds))) for _ in range(size)]
    root, levels = draw(len(_WORDS)), list(_WORDS.values())
    others = [feature for feature in range(len(levels)) if feature != root]
    below = {level: others[draw(len(others))] for level in levels[root]}
    labels = {(level, own): draw(2) for level in below for own in levels[below[level]]}
    ripe = [("no", "yes")[labels[row[root], row[below[row[root]]]]] for row in rows]
    columns = [(name, list(cells)) for name, cells in zip(_WORDS, zip(*rows))]
    # Features of three levels win more often, so they must not always come first.
    return dict(columns.pop(draw(len(columns))) for _ in _WORDS) | {"ripe": ripe}
