"""Requests that are fair to ordinary homework: valid, with small whole numbers and no draws."""

from collections.abc import Iterator
from itertools import count, islice
from random import Random

from trees_service.checking import shrinking
from trees_service.checking.cases import request_on
from trees_service.checking.rounding import rounding_may_decide
from trees_service.protocol.call import Json
from trees_service.service import dispatch

_GENERATED = {"tree": 45, "bagging": 20, "boosting": 20}
_REGRESSION = {"task": "regression", "criterion": "sse"}


def homework() -> Iterator[Json]:
    yield from _edges()
    for operation, size in _GENERATED.items():
        drafts = (_generated(operation, seed) for seed in count())
        yield from map(_with_bags, islice(filter(_is_fair, drafts), size))


def simpler_homework(request: Json) -> Iterator[Json]:
    bare = {key: value for key, value in request.items() if key != "bags"}
    return map(_with_bags, filter(_is_fair, shrinking.simpler(bare)))


def _is_fair(request: Json) -> bool:
    sizes = request["options"]["maxDepth"], request.get("count", 1), request.get("stages", 1)
    return len(request["rows"]) > 1 and all(sizes) and not rounding_may_decide(request)


def _with_bags(request: Json) -> Json:
    """The program is told each bag's rows, so that it needs no copy of our random generator."""
    if request["operation"] != "bagging":
        return request
    ids, trees = [row["id"] for row in request["rows"]], dispatch(request)["trees"]
    return request | {"bags": [[ids[row] for row in one["sample"]["indices"]] for one in trees]}


def _generated(operation: str, seed: int) -> Json:
    chance = Random(seed)
    size, width = chance.choice([4, 5, 6, 8, 10, 13, 16]), chance.randint(1, 3)
    criterion = "sse" if operation == "boosting" else ("gini", "entropy", "sse")[seed % 3]
    span = chance.choice([4, 9, 20])
    xs = [[chance.randint(0, span) for _ in range(width)] for _ in range(size)]
    ys = [chance.randint(-5, 20) if criterion == "sse" else chance.randint(0, 1) for _ in xs]
    options = {
        **(_REGRESSION if criterion == "sse" else {"criterion": criterion}),
        "maxDepth": chance.choice([1, 2, 2, 3, 4] if operation == "tree" else [1, 2]),
        "minLeaf": chance.choice([1, 1, 2, 3]),
    }
    own: dict[str, Json] = {
        "tree": {},
        "bagging": {"seed": chance.randint(0, 999), "count": chance.randint(1, 4)},
        "boosting": {"rate": chance.choice([0.1, 0.3, 0.5, 1]), "stages": chance.randint(1, 3)},
    }
    return request_on(xs, ys, operation, options, **own[operation])


def _edges() -> Iterator[Json]:
    """Each has a rule that random rows seldom reach. Floats compute their zero gains exactly."""
    yield request_on([1, 2, 3], [1, 1, 1])  # a pure node
    yield request_on([1, 2], [4, 4])
    yield request_on([1, 1, 1], [0, 1, 1])  # no threshold
    yield request_on([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])  # no gain
    yield request_on([1, 2, 3], [0, 1, 1], options={"minLeaf": 2})
    yield request_on([1, 2, 3, 4], [0, 1, 1, 1], options={"minLeaf": 2})
    yield request_on([-3, -1, 2], [0, 1, 1])
    # Gini and entropy choose different splits here.
    for criterion in ("gini", "entropy"):
        options = {"criterion": criterion, "maxDepth": 1}
        yield request_on([1, 2, 3, 4, 5, 6, 7], [0, 1, 0, 0, 0, 1, 0], options=options)
