"""Requests that reach every operation, limit and error of the reference protocol."""

from collections.abc import Iterator
from random import Random
from typing import Any

from trees_service.exact.contract import defaults
from trees_service.protocol import limits
from trees_service.protocol.call import Json

_REGRESSION = {"task": "regression", "criterion": "sse"}
_OWN: dict[str, Json] = {
    "tree": {},
    "bootstrap": {"seed": 5},
    "bagging": {"seed": 5, "count": 3},
    "boosting": {"rate": 0.5, "stages": 2},
}
_GENERATED = 140


def cases(to_the_bit: bool) -> list[Json]:
    """Some are fair only to a program that must compute just as we do."""
    found = [*_errors(), *_edges(), *map(_generated, range(_GENERATED))]
    if to_the_bit:
        found.append(request_on([1.6e308, 1.7e308], [0, 1]))
    return found


def request_on(
    xs: list[Any], ys: list[Any], operation: str = "tree", options: Any = (), **own: Any
) -> Json:
    points = [x if isinstance(x, list) else [x] for x in xs]
    task = _REGRESSION if operation == "boosting" or set(ys) - {0, 1} else {}
    width = {"dimensions": len(points[0]) if points else 1}
    return {
        "operation": operation,
        "rows": [{"id": f"r{n}", "x": x, "y": y} for n, (x, y) in enumerate(zip(points, ys), 1)],
        "options": defaults.OPTIONS | task | width | dict(options),
        **_OWN[operation] | own,
    }


def _generated(seed: int) -> Json:
    """Features are in quarters, so that every midpoint is exact."""
    chance, operation = Random(seed), ("tree", "bagging", "boosting", "tree", "bootstrap")[seed % 5]
    size, width = chance.choice([3, 4, 5, 6, 8, 10, 13, 17]), chance.randint(1, limits.DIMENSIONS)
    criterion = "sse" if operation == "boosting" else chance.choice(["gini", "entropy", "sse"])
    span = chance.choice([3, 8, 40])
    xs = [[chance.randint(-span, span) / 4 for _ in range(width)] for _ in range(size)]
    ys = [chance.randint(-90, 90) / 10 if criterion == "sse" else chance.randint(0, 1) for _ in xs]
    options = {
        **(_REGRESSION if criterion == "sse" else {"criterion": criterion}),
        "maxDepth": chance.choice([1, 2, 2, 3, 4]),
        "minLeaf": chance.choice([1, 1, 2, 3]),
        "mtry": 0 if operation == "boosting" else chance.randint(0, width),
        "seed": chance.randint(0, limits.SEED),
    }
    own: dict[str, Json] = {
        "tree": {
            "probe": [chance.randint(-span, span) / 8 for _ in range(width)],
            "alpha": chance.choice([0.0013, 0.017, 0.061, 0.37, 1.9]),
        },
        "bootstrap": {"seed": chance.randint(0, limits.SEED), "draws": chance.randint(1, 20)},
        "bagging": {"seed": chance.randint(0, limits.SEED), "count": chance.randint(1, 5)},
        "boosting": {"rate": chance.choice([0.1, 0.3, 0.5, 1]), "stages": chance.randint(1, 4)},
    }
    return request_on(xs, ys, operation, options, **own[operation])


def _edges() -> Iterator[Json]:
    yield from (
        {},
        {"operation": "bootstrap", "seed": 0},
        {"operation": "bagging", "seed": 1, "count": 2},
    )
    most = [[n, n * 7 % 32, n * 11 % 32, n * 13 % 32] for n in range(limits.ROWS)]
    for operation in _OWN:
        yield request_on([], [], operation)
        yield request_on([1], [1], operation)
        yield request_on([1, 2, 3], [0, 1, 0], operation, {"maxDepth": 0}, ignored=True)
    yield request_on([], [], probe=[1], alpha=0)
    yield request_on(
        most, [n % 2 for n in range(32)], options={"maxDepth": 5, "seed": limits.SEED, "mtry": 4}
    )
    yield request_on(most, [n % 2 for n in range(32)], options={"minLeaf": 32})
    yield request_on(
        most, [n * n % 11 for n in range(32)], "boosting", {"maxDepth": 1}, rate=1, stages=6
    )
    yield request_on(
        most, [n % 3 % 2 for n in range(32)], "bagging", {"maxDepth": 1}, seed=limits.SEED, count=6
    )
    yield request_on([1, 2], [0, 1], "bagging", count=0)
    yield request_on([1, 2], [0, 3], "boosting", stages=0)
    for draws in (0, limits.DRAWS, None):
        yield request_on([1, 2], [0, 1], "bootstrap", seed=limits.SEED, draws=draws)
    for alpha in (0, 0.25, 0.5, limits.ALPHA):  # at 0.5 the split just pays for itself
        yield request_on([1, 2], [0, 1], alpha=alpha, probe=[1.5])
    yield request_on([1, 1], [0, 1])  # a tied leaf
    yield request_on([1, 2], [1, 1], options={"criterion": "entropy", "maxDepth": 0})
    yield request_on([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])  # no gain
    yield request_on([[1, 1], [2, 2]], [0, 1])  # tied features
    yield request_on([1, 2, 3], [0, 1, 0])  # tied thresholds
    yield request_on([1, 2, 3], [0, 1, 0], options={"minLeaf": 2})
    yield request_on([1, 1, 1, 2], [0, 1, 0, 1], options={"minLeaf": 2})
    yield request_on([1, 2], [2.5, 2.5])
    yield request_on([1 / 1024, 18 / 1024], [0, 1])  # a threshold of many digits
    yield request_on([1, 2], [1e-200, 3e-200])  # whose squares vanish
    yield request_on([1 + 2**-52, 1 + 2**-51], [0, 1])  # with no float between them
    yield request_on([1, 2], [0, 1], options={"maxDepth": 2.0, "dimensions": 1.0})
    for operation in ("tree", "bootstrap", "bagging"):
        copied = request_on([1, 2], [0, 1], operation)
        copied["rows"][0] |= {"id": "ü 1", "sourceId": "first", "note": [1, None]}
        yield copied


def _errors() -> Iterator[Json]:
    def small(operation: str = "tree", options: Any = (), **own: Any) -> Json:
        return request_on([1, 2], [0, 1], operation, options, **own)

    yield from ({"operation": "forest"}, {"operation": None}, {"options": None}, {"rows": {}})
    yield from (
        {"options": {"maxDepth": 2}},
        {"rows": [None]},
        {"operation": "boosting", **_OWN["boosting"]},
    )
    yield request_on(list(range(limits.ROWS + 1)), [0] * (limits.ROWS + 1))
    bad_options: dict[str, list[Any]] = {
        "task": ["regression", "ranking"],
        "criterion": ["sse", "twoing"],
        "dimensions": [0, 5, "1"],
        "maxDepth": [-1, 6, 1.5, True],
        "minLeaf": [0, 33, None],
        "seed": [-1, limits.SEED + 1, "7"],
        "mtry": [-1, 2, None],
    }
    yield from (small(options={key: bad}) for key, values in bad_options.items() for bad in values)
    bad_rows: dict[str, list[Any]] = {
        "id": ["r1", " ", 2],
        "sourceId": ["", None],
        "x": [[], [1, 2], 1, ["1"], [True]],
        "y": [2, 0.5, "1", None, True],
    }
    for key, values in bad_rows.items():
        for bad in values:
            request = small()
            request["rows"][1][key] = bad
            yield request
    bad_keys: dict[tuple[str, str], list[Any]] = {
        ("tree", "probe"): [[], [1, 2], ["1"], None],
        ("tree", "alpha"): [-0.1, 10.5, "0"],
        ("bootstrap", "seed"): [-1, limits.SEED + 1, None],
        ("bootstrap", "draws"): [-1, 33, "3"],
        ("bagging", "seed"): [-1, limits.SEED + 1, None],
        ("bagging", "count"): [-1, 7, None],
        ("boosting", "rate"): [0, 1.5, "1"],
        ("boosting", "stages"): [-1, 7, None],
    }
    for (operation, key), values in bad_keys.items():
        yield from (small(operation) | {key: bad} for bad in values)
    yield from (small("boosting", {"mtry": 1}), request_on([], [], "bootstrap", draws=1))
    # Of two faults, the first in the reference's order is named.
    yield small(options={"maxDepth": 9, "minLeaf": 0}) | {"rows": None}
    yield from (small("bagging", seed=-1, count=9), small("boosting", rate=0, stages=9))
    yield small(probe=[], alpha=-1)
    for operation, ys in (
        ("tree", [1.7e308, 1.6e308]),
        ("tree", [1e200, -1e200]),
        ("boosting", [1e200, -1e200]),
    ):
        yield request_on([1, 2], ys, operation)
    yield request_on([1, 2], [1e200, -1e200], "bagging", seed=0, count=1)
    yield request_on([1, 2], [1.7e308, 1.6e308], "bagging", seed=3, count=2)
