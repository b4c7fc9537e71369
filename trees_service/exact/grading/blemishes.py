"""What makes a drafted question a poor exercise: ties, close calls, and too little to do."""

from collections.abc import Iterator

from trees_service.exact.contract import reasons
from trees_service.exact.contract.exercise_request import ExerciseRequest
from trees_service.protocol.call import Json

USELESS = 1000  # it has a tree with no split
_LEAST_MARGIN = 0.02  # between the best gain and the next, so that rounding decides nothing
_MOST_ID3_SPLITS = 4


def blemishes(request: ExerciseRequest, question: Json, worked: Json) -> int:
    """How many there are. `worked` is the question's reply, with its explanation."""
    roots = [member["tree"] for member in worked.get("trees") or worked.get("stages") or [worked]]
    if not all(root["split"] for root in roots):
        return USELESS
    nodes = [node for root in roots for node in _nodes(root)]
    splits = [split for tree in worked["explanation"]["trees"] for split in tree["splits"]]
    found = [
        *(node["reason"] in (reasons.NO_GAIN, reasons.EMPTY_BRANCH) for node in nodes),
        *(bool(split["ties"]) for split in splits),
        *((split["runnerUp"] or {}).get("margin", 1) < _LEAST_MARGIN for split in splits),
    ]
    if request.kind != "adaboost":
        found += (not node["split"] and node["stats"]["probability"] == 0.5 for node in nodes)
    if request.kind == "tree":
        found.append(len(splits) < min(2, request.max_depth or 2, (request.max_leaves or 3) - 1))
    elif request.kind == "id3":
        found.append(not min(2, request.max_depth or 2) <= len(splits) <= _MOST_ID3_SPLITS)
    elif request.kind == "bagging":
        found += _of_votes(question, worked, nodes)
    else:
        found += _of_stages(question, worked["stages"])
    return sum(found)


def _nodes(node: Json) -> Iterator[Json]:
    yield node
    for child in node.get("children") or (node["left"], node["right"]) if node["split"] else ():
        yield from _nodes(child)


def _of_votes(question: Json, worked: Json, nodes: list[Json]) -> Iterator[bool]:
    """An undecided vote, or a row that lies on a threshold."""
    if nodes[0]["stats"]["counts"]:
        yield from (2 * sum(vote["values"]) == len(vote["values"]) for vote in worked["oob"])
    for split in filter(None, (node["split"] for node in nodes)):
        if "rows" in question:
            values = [row["x"][split["feature"]] for row in question["rows"]]
        else:
            values = question["table"]["columns"][question["features"][split["feature"]]]
        yield split["threshold"] in values


def _of_stages(question: Json, stages: list[Json]) -> Iterator[bool]:
    """Too few stages, two alike in a row, or long decimals from a first stage of squared loss."""
    yield from [True] * (question["stages"] - len(stages))
    sides = [set(stage["tree"]["split"]["leftIds"]) for stage in stages]
    yield from map(set.__eq__, sides, sides[1:])
    if question["operation"] == "adaboost":
        yield stages[-1]["error"] in (0, 0.5)
    elif question.get("loss") != "log" and not question.get("l2"):
        yield any(2 * value % 1 for value in stages[0]["fitted"])
