"""Grown trees as the records of a reply. They are for serialising, not for reading back."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, TypeVar, cast

import orjson

from trees_service.exact.engine.rows import threshold
from trees_service.protocol import limits

if TYPE_CHECKING:
    from trees_service.exact.contract.replies import Prediction, Split, TreeNode
    from trees_service.exact.engine.search import Search
    from trees_service.exact.engine.tree import Node, Tree

T = TypeVar("T")


def _written(record: T) -> T:
    """A stand-in that serialises as `record` does, but holds only its bytes."""
    return cast(T, orjson.Fragment(orjson.dumps(record)))


class Names:
    """The names of the rows in subsets, joined from a table for each byte of a subset."""

    def __init__(self, names: list[str]) -> None:
        self._tables = [_byte_table(tuple(names[i : i + 8])) for i in range(0, limits.ROWS, 8)]

    def of(self, subsets: Iterable[int]) -> list[tuple[str, ...]]:
        a, b, c, d = self._tables
        return [a[s & 255] + b[s >> 8 & 255] + (c[s >> 16 & 255] + d[s >> 24]) for s in subsets]


@lru_cache(maxsize=8)  # draws always have the same ids, and a front end mostly keeps its own
def _byte_table(names: tuple[str, ...]) -> list[tuple[str, ...]]:
    table: list[tuple[str, ...]] = [()]
    for name in names:
        last = (name,)
        table += [entry + last for entry in table]
    return table


class Tracer:
    """Writes the records of trees whose rows have these ids."""

    def __init__(self, ids: list[str], full: bool) -> None:
        self._names = Names(ids)
        self._full = full

    def node(self, tree: Tree, node: Node) -> TreeNode:
        """A node and all below it."""
        (ids,), search = self._names.of([node.subset]), node.search
        record: TreeNode = {
            "id": node.id,
            "dimensions": tree.settings.dimensions,
            "depth": node.depth,
            "rowIds": ids,
            "sourceIds": [*map(tree.rows.source_of, ids)],
            "stats": node.stats,
            "features": list(search.features) if search else [],
            "candidates": self.candidates(tree, search) if search and self._full else [],
            "split": None,
            "left": None,
            "right": None,
            "reason": node.reason,
        }
        if not self._full:
            del record["candidates"]
        if search and node.children:
            left, right = node.children
            record["split"] = self.best(tree, search)
            record["left"] = self.node(tree, left)
            record["right"] = self.node(tree, right)
        return record

    def candidates(self, tree: Tree, search: Search) -> list[Split]:
        if search.records is None:
            # Candidates are most of a reply. Written node by node, they never outgrow the cache.
            search.records = _written(self._splits(tree, search, 0, len(search.cuts)))
        return search.records

    def best(self, tree: Tree, search: Search) -> Split | None:
        if search.best is None:
            return None
        return self._splits(tree, search, search.best, search.best + 1)[0]

    def _splits(self, tree: Tree, search: Search, start: int, stop: int) -> list[Split]:
        size, parent = search.parent["n"], _written(search.parent)
        stats = iter(search.side_stats(tree.criterion, start, stop))
        ids = iter(self._names.of(search.sides[2 * start : 2 * stop]))
        return [
            {
                "feature": feature,
                "threshold": threshold(lower, upper),
                "lower": lower,
                "upper": upper,
                "parent": parent,
                "left": left,
                "right": right,
                "leftIds": left_ids,
                "rightIds": right_ids,
                "weighted": (left["risk"] + right["risk"]) / size,
                "gain": gain,
                "legal": True,
                "reason": None,
            }
            for (_, feature, lower, upper), gain, left, right, left_ids, right_ids in zip(
                search.cuts[start:stop], search.gains[start:stop], stats, stats, ids, ids
            )
        ]


def prediction(leaf: Node) -> Prediction:
    stats = leaf.stats
    return {
        "value": stats["value"],
        "probability": stats["probability"],
        "leaf": leaf.id,
        "reason": None if stats["n"] else "Empty training node has no prediction.",
    }
