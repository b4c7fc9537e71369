"""Grown trees as the records of a reply. Records are shared freely, so none may be changed."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from trees_service import limits
from trees_service.exact.rows import threshold

if TYPE_CHECKING:
    from trees_service.exact.replies import Prediction, Split, TreeNode
    from trees_service.exact.search import Search
    from trees_service.exact.tree import Node, Tree


class Names(dict[int, list[str]]):
    """The names of the rows in a subset, joined from a table for each of its bytes."""

    def __init__(self, names: list[str]) -> None:
        self._tables = [_byte_table(tuple(names[i : i + 8])) for i in range(0, limits.ROWS, 8)]

    def __missing__(self, subset: int) -> list[str]:
        a, b, c, d = self._tables
        names = [*a[subset & 255], *b[subset >> 8 & 255], *c[subset >> 16 & 255], *d[subset >> 24]]
        self[subset] = names
        return names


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
        self.ids = Names(ids)
        self._full = full

    def node(self, tree: Tree, node: Node) -> TreeNode:
        """A node and all below it."""
        ids, search = self.ids[node.subset], node.search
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
            search.records = self._splits(tree, search, zip(search.legal, search.gains))
        return search.records

    def best(self, tree: Tree, search: Search) -> Split | None:
        if search.best is None:
            return None
        return self._splits(tree, search, [(search.legal[search.best], search.gains[search.best])])[
            0
        ]

    def _splits(
        self, tree: Tree, search: Search, ranked: Iterable[tuple[int, float]]
    ) -> list[Split]:
        ids, stats, parent = self.ids, tree.meter.stats, search.parent
        cuts, summaries, risks = search.cuts, search.summaries, search.risks
        subset, size, count = search.subset, parent["n"], len(cuts)
        records: list[Split] = []
        for cut, gain in ranked:
            left, feature, lower, upper = cuts[cut]
            left_size, other = left.bit_count(), cut + count
            records.append(
                {
                    "feature": feature,
                    "threshold": threshold(lower, upper),
                    "lower": lower,
                    "upper": upper,
                    "parent": parent,
                    "left": stats(left_size, summaries[cut], risks[cut]),
                    "right": stats(size - left_size, summaries[other], risks[other]),
                    "leftIds": ids[left],
                    "rightIds": ids[subset ^ left],
                    "weighted": (risks[cut] + risks[other]) / size,
                    "gain": gain,
                    "legal": True,
                    "reason": None,
                }
            )
        return records


def prediction(leaf: Node) -> Prediction:
    stats = leaf.stats
    return {
        "value": stats["value"],
        "probability": stats["probability"],
        "leaf": leaf.id,
        "reason": None if stats["n"] else "Empty training node has no prediction.",
    }
