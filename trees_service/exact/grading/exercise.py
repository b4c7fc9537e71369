"""The `exercise` operation: random questions are drawn until one has no tie and no close call."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from hashlib import shake_256
from itertools import count
from typing import TYPE_CHECKING, Any

from trees_service.exact import operations
from trees_service.exact.contract import defaults, reasons
from trees_service.exact.contract.grading_requests import ExerciseRequest
from trees_service.protocol import lcg
from trees_service.protocol.call import Call, Json
from trees_service.protocol.validation import parse

if TYPE_CHECKING:
    from trees_service.exact.contract.grading_replies import ExerciseReply

_ROWS = {"tree": 8, "bagging": 6, "boosting": 6}
_BAGS = 3
_LEAST_MARGIN = 0.02  # between the best gain and the next, so that rounding decides nothing

Draw = Callable[[int], int]  # a whole number below this one


def exercise(call: Call) -> ExerciseReply:
    request = parse(ExerciseRequest, call.body)
    stream = _bytes(f"{request.kind} {request.seed}")
    while True:
        question = _question(request.kind, lambda bound: next(stream) * bound >> 8)
        worked = getattr(operations, request.kind)(
            Call(question | {"trace": "compact", "explain": True})
        )
        if _is_clear(worked) and _FURTHER[request.kind](question, worked):
            break
    reply: ExerciseReply = {"question": {"operation": request.kind, **question}}
    if request.kind == "bagging":
        bags = (member["sample"]["draws"] for member in worked["trees"])
        reply["bags"] = [[draw["sourceId"] for draw in bag] for bag in bags]
    return reply


def _bytes(seed: str) -> Iterator[int]:
    """A hash, so that neighbouring seeds are unrelated and no Python version draws otherwise."""
    for block in count():
        yield from shake_256(f"{block} {seed}".encode()).digest(256)


def _question(kind: str, draw: Draw) -> Json:
    size, options, own = _ROWS[kind], defaults.OPTIONS | {"maxDepth": 1}, dict[str, Any]()
    targets = [draw(2) for _ in range(size)]
    if kind == "tree":
        options["maxDepth"] = 2
    elif kind == "bagging":
        own = {"seed": _covering_seed(size, draw), "count": _BAGS}
    else:
        options |= {"task": "regression", "criterion": "sse"}
        own, targets = {"rate": 0.5, "stages": 2}, [1 + draw(12) for _ in range(size)]
        targets[-1] += -sum(targets) % size  # for a whole mean
    rows = [
        {"id": f"r{number}", "x": [1 + draw(9), 1 + draw(9)], "y": y}
        for number, y in enumerate(targets, 1)
    ]
    return {"rows": rows, "options": options, **own, "featureNames": ["a", "b"], "ties": "exact"}


def _covering_seed(size: int, draw: Draw) -> int:
    """One with which every row is out of some bag."""
    while True:
        seed = int.from_bytes(draw(256) for _ in range(4))
        bags = [set(lcg.draws(lcg.skip(seed, n * size), size, size)) for n in range(_BAGS)]
        if not set.intersection(*bags):
            return seed


def _nodes(node: Json) -> Iterator[Json]:
    yield node
    for child in (node["left"], node["right"]) if node["split"] else ():
        yield from _nodes(child)


def _roots(worked: Json) -> list[Json]:
    return [member["tree"] for member in worked.get("trees") or worked.get("stages") or [worked]]


def _is_clear(worked: Json) -> bool:
    nodes = [node for root in _roots(worked) for node in _nodes(root)]
    splits = [split for tree in worked["explanation"]["trees"] for split in tree["splits"]]
    return (
        all(root["split"] for root in _roots(worked))
        and all(node["reason"] != reasons.NO_GAIN for node in nodes)
        and all(node["split"] or node["stats"]["probability"] != 0.5 for node in nodes)
        and not any(split["ties"] for split in splits)
        and all((split["runnerUp"] or {}).get("margin", 1) >= _LEAST_MARGIN for split in splits)
    )


def _has_decided_votes(question: Json, worked: Json) -> bool:
    """And no row lies on a threshold."""
    splits = [root["split"] for root in _roots(worked)]
    return all(
        2 * sum(vote["values"]) != len(vote["values"]) for vote in worked["oob"]
    ) and not any(
        row["x"][split["feature"]] == split["threshold"]
        for row in question["rows"]
        for split in splits
    )


def _has_two_short_stages(question: Json, worked: Json) -> bool:
    """The stages differ, and the first leaves residuals of two decimals at most."""
    first, second = worked["stages"]
    sides = (set(stage["tree"]["split"]["leftIds"]) for stage in (first, second))
    return next(sides) != next(sides) and all(2 * value % 1 == 0 for value in first["fitted"])


_FURTHER: dict[str, Callable[[Json, Json], bool]] = {
    "tree": lambda _, worked: len(list(_nodes(worked["tree"]))) >= 5,
    "bagging": _has_decided_votes,
    "boosting": _has_two_short_stages,
}
