"""The tree of a `fit` reply as branches, and its splits in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import heappop, heappush

from trees_service.protocol.call import Json
from trees_service.protocol.digits import short
from trees_service.render.branches import Branch, Fork
from trees_service.render.wording import Format, counted, listed, number, shortened, spelled

MOST_LEAVES = 48
_LEVELS_IN_A_TREE = 4


@dataclass(frozen=True)
class FittedBranch(Branch):
    node: Json


def outline(root: Json, labels: list[str]) -> FittedBranch:
    """Of a large tree, the splits that gain most."""
    opened, waiting = set[int](), [(0.0, 0, root)] if root["split"] else []
    while waiting and len(opened) + 1 < MOST_LEAVES:
        node = heappop(waiting)[2]
        opened.add(node["id"])
        for child in (node["left"], node["right"]):
            if child["split"]:
                heappush(waiting, (-child["rows"] * child["split"]["gain"], child["id"], child))
    value = _value_format(root)

    def branch(node: Json) -> FittedBranch:
        split, counts, fork = node["split"], node["counts"], None
        label = counts.index(max(counts)) if counts else None
        if node["id"] in opened:
            sides = tests(split, _LEVELS_IN_A_TREE)
            weighted = sum(node[s]["rows"] * node[s]["impurity"] for s in ("left", "right"))
            fork = Fork(split["feature"], sides, split["gain"], weighted / node["rows"])
        return FittedBranch(
            str(node["id"]),
            node["rows"],
            counts,
            node["impurity"],
            value(node["value"]) if label is None else labels[label],
            label,
            f"{counted(node['leaves'], 'leaf', 'leaves')} below" * (node["leaves"] > 1),
            fork,
            (branch(node["left"]), branch(node["right"])) if fork else (),
            False,
            node,
        )

    return branch(root)


def _value_format(root: Json) -> Format:
    """With digits enough for the targets' spread."""
    if root["counts"]:
        return number
    ratio = abs(root["value"]) / (root["impurity"] ** 0.5 or 1)
    digits = next((d for d in range(4, 12) if ratio < 10 ** (d - 2)), 12)
    return lambda value: number(value, digits)


def tests(split: Json, most_levels: int = 32) -> tuple[str, str]:
    def test(side: str) -> str:
        if plain := _plain_test(split, side, most_levels):
            return plain + " or missing" * takes_missing(split, side)
        return "is missing" if split["missing"] == side else "is not missing"

    return test("left"), test("right")


def takes_missing(split: Json, side: str) -> bool:
    return bool(split["missingRows"]) and split["missing"] == side


def _plain_test(split: Json, side: str, most_levels: int) -> str:
    """For the cells that are not missing; empty if they all go the same way."""
    if "levels" in split:
        levels = shortened(split["levels"] + split["rightLevels"], 8 * most_levels)
        own = levels[: len(split["levels"])] if side == "left" else levels[len(split["levels"]) :]
        own += ["(rare)"] * (split.get("rareLevels") == side)
        return (
            f"in {{{listed(own, most_levels)}}}" if own[1:] else "".join(f"= {one}" for one in own)
        )
    if split["threshold"] is None:
        return ""
    return f"{'<' if side == 'left' else '>='} {split.get('date') or _threshold(split)}"


def _threshold(split: Json) -> str:
    """Exact, unless that is long; and then with the node's rows still on their sides."""
    shown = (short(split["threshold"], digits) for digits in range(8, 18))
    return next(text for text in shown if split["lower"] < float(text) <= split["upper"])


def rules(
    branch: FittedBranch, path: tuple[tuple[Json, str], ...] = ()
) -> Iterator[tuple[FittedBranch, str]]:
    """Each leaf, and the conditions that lead to it."""
    for child, side in zip(branch.children, ("left", "right")):
        yield from rules(child, (*path, (branch.node["split"], side)))
    if not branch.children:
        names = dict.fromkeys(split["feature"] for split, _ in path)
        steps = ([step for step in path if step[0]["feature"] == name] for name in names)
        yield branch, " and ".join(map(_condition, steps)) or "always"


def _condition(steps: list[tuple[Json, str]]) -> str:
    """On one feature. A later test on the same side, or of levels, implies the earlier one."""
    last, side = steps[-1]
    name, plain = last["feature"], [(*step, _plain_test(*step, 32)) for step in steps]
    if not plain[-1][2] and last["missing"] == side:
        return f"{name} is missing"
    bounds = {"levels" in split or way: test for split, way, test in plain if test}
    text = (
        " and ".join(f"{name} {test}" for test in sorted(bounds.values(), reverse=True))
        or f"{name} is not missing"
    )
    return f"({text}, or is missing)" if takes_missing(last, side) else text


def class_names(model: Json) -> list[str]:
    return [spelled(label) for label in model["labels"]]
