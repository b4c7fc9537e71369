"""A small model's tree as branches, each with its rows."""

from dataclasses import dataclass

from trees_service.exact.contract import reasons
from trees_service.protocol.call import Json
from trees_service.render.branches import Branch, Fork
from trees_service.render.given import Given, Point, nodes
from trees_service.render.wording import distinctly

_STOPS = {
    reasons.PURE: "pure",
    reasons.CONSTANT: "pure",
    reasons.DEPTH: "depth limit",
    reasons.TOO_FEW_ROWS: "too few rows",
    reasons.NO_GAIN: "no split gains",
    reasons.COLLAPSED: "pruned",
    reasons.EMPTY: "no rows",
}


@dataclass(frozen=True)
class SmallBranch(Branch):
    node: Json
    given: Given
    points: list[Point]  # the rows that reach it, with the targets that its tree was fitted to


def outline(root: Json, given: Given, points: list[Point], probe_leaf: str = "") -> SmallBranch:
    by_id = {point.id: point for point in points}
    value = distinctly(node["stats"]["value"] for node in nodes(root) if not node["split"])

    def branch(node: Json) -> SmallBranch:
        split, stats, fork = node["split"], node["stats"], None
        if split:
            name, tests = given.names[split["feature"]], given.tests(split)
            fork = Fork(name, tests, split["gain"], split["weighted"])
        return SmallBranch(
            node["id"],
            stats["n"],
            stats["counts"],
            stats["impurity"],
            given.label(value(stats["value"])),
            stats["value"] if stats["counts"] else None,
            _STOPS.get(node["reason"]) or node["reason"],
            fork,
            (branch(node["left"]), branch(node["right"])) if split else (),
            probe_leaf.startswith(node["id"]),
            node,
            given,
            [by_id[row] for row in node["rowIds"]],
        )

    return branch(root)
