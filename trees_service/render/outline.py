"""A reply's tree with its words and numbers settled, so that text and pictures agree."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from trees_service.exact.contract import reasons
from trees_service.protocol.call import Json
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
class Branch:
    node: Json
    given: Given
    points: list[Point]  # the rows that reach it, with the targets that its tree was fitted to
    value: str
    threshold: str  # empty at a leaf
    children: tuple[Branch, ...]
    probed: bool  # whether the request's probe passes through

    @property
    def name(self) -> str:
        """The feature that it splits on."""
        feature: int = self.node["split"]["feature"]
        return self.given.names[feature]

    @property
    def stop(self) -> str:
        """Why a leaf is one."""
        reason: str = self.node["reason"]
        return _STOPS.get(reason, reason)

    def walk(self) -> Iterator[Branch]:
        yield self
        for child in self.children:
            yield from child.walk()

    def leaves(self) -> list[Branch]:
        return [branch for branch in self.walk() if not branch.children]


def outline(root: Json, given: Given, points: list[Point], probe_leaf: str = "") -> Branch:
    by_id = {point.id: point for point in points}
    value = distinctly(node["stats"]["value"] for node in nodes(root) if not node["split"])

    def branch(node: Json) -> Branch:
        split = node["split"]
        return Branch(
            node,
            given,
            [by_id[row] for row in node["rowIds"]],
            value(node["stats"]["value"]),
            given.threshold(split["feature"], split["threshold"]) if split else "",
            (branch(node["left"]), branch(node["right"])) if split else (),
            probe_leaf.startswith(node["id"]),
        )

    return branch(root)
