"""Grown trees as the records of a reply. They are for serialising, not for reading back."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from operator import add
from typing import TYPE_CHECKING, Any, TypeVar, cast

import orjson

from trees_service.exact.engine.splits import Thresholds

if TYPE_CHECKING:
    from trees_service.exact.contract import replies
    from trees_service.exact.contract.naming import Naming
    from trees_service.exact.contract.question import Question
    from trees_service.exact.contract.split import Split
    from trees_service.exact.engine.node import Node
    from trees_service.exact.engine.search import Search
    from trees_service.exact.engine.tree import Tree

T = TypeVar("T")


def _written(record: T) -> T:
    """A stand-in that serialises as `record` does, but holds only its bytes."""
    return cast(T, orjson.Fragment(orjson.dumps(record)))


class Names:
    """The names of the rows in subsets, joined from a table for each byte of a subset."""

    def __init__(self, names: list[str]) -> None:
        self._tables = [_byte_table(tuple(names[i : i + 8])) for i in range(0, 32, 8)]
        self._rest = Names(names[32:]) if len(names) > 32 else None

    def of(self, subsets: list[int]) -> list[tuple[str, ...]]:
        if self._rest is None:
            return self._among_first(subsets)
        first = self._among_first([subset & 0xFFFFFFFF for subset in subsets])
        return list(map(add, first, self._rest.of([subset >> 32 for subset in subsets])))

    def _among_first(self, subsets: list[int]) -> list[tuple[str, ...]]:
        a, b, c, d = self._tables
        return [a[s & 255] + b[s >> 8 & 255] + (c[s >> 16 & 255] + d[s >> 24]) for s in subsets]


@lru_cache(maxsize=80)  # draws always have the same ids, and a front end mostly keeps its own
def _byte_table(names: tuple[str, ...]) -> list[tuple[str, ...]]:
    table: list[tuple[str, ...]] = [()]
    for name in names:
        last = (name,)
        table += [entry + last for entry in table]
    return table


class Tracer:
    """Writes the records of a question's trees, whose rows have these ids."""

    def __init__(self, question: Question, ids: list[str]) -> None:
        self._names = Names(ids)
        self._naming = question.naming
        self._has_gains = question.by_columns
        self.is_full: bool = question.request.trace == "full"

    def tree(self, tree: Tree, root: Node | None = None) -> replies.TreeNode:
        """The grown tree, or a copy of it that was cut back to `root`."""
        nodes = list((root or tree.root).walk())
        source_of, dimensions = tree.rule.rows.source_of, len(self._naming.features)
        records: dict[str, replies.TreeNode] = {}
        for node, ids in zip(nodes[::-1], self._names.of([node.subset for node in nodes[::-1]])):
            search = node.search
            record: replies.TreeNode = {
                "id": node.id,
                "dimensions": dimensions,
                "depth": node.depth,
                "rowIds": ids,
                "sourceIds": [*map(source_of, ids)],
                "stats": node.stats,
                "features": list(search.features) if search else [],
                "candidates": self.candidates(search) if search and self.is_full else [],
                "split": self.best(search) if search and node.split else None,
                "left": None,
                "right": None,
                "reason": node.reason,
            }
            records[node.id] = record
            if not self.is_full:
                del record["candidates"]
            if node.split and node.split.is_multiway:
                record["children"] = [records[child.id] for child in node.children]
            elif node.split:
                record["left"], record["right"] = (records[child.id] for child in node.children)
            if search and self._has_gains:
                record["gains"] = self._gains(search)
        return records[nodes[0].id]

    def _gains(self, search: Search) -> dict[str, float]:
        best: dict[int, float] = {}
        features = (entry[0] for some in search.cuts for entry in some.entries)
        for feature, gain in zip(features, search.gains):
            best[feature] = max(gain, best.get(feature, gain))
        return {self._naming.features[one]: best.get(one, 0) for one in search.features}

    def candidates(self, search: Search) -> list[replies.Split]:
        if search.written is None:
            records = list["replies.Split"]()
            for number in range(len(search.cuts)):
                records += self._records(search, number, len(records))
            # Candidates are most of a reply. Written node by node, they never outgrow the cache.
            search.written = _written(records), records[search.best[0]] if records else None
        candidates: list[replies.Split] = search.written[0]
        return candidates

    def best(self, search: Search) -> replies.Split | None:
        if search.written is not None:
            record: replies.Split | None = search.written[1]
            return record
        if not search.best:
            return None
        number, cut = search.locate(search.best[0])
        return self._records(search, number, search.best[0], cut)[0]

    def _records(
        self, search: Search, number: int, place: int, only: int | None = None
    ) -> list[replies.Split]:
        """Of all of one of a search's `cuts`, or of `only` one of them. `place` is the first's."""
        some, (summaries, risks) = search.cuts[number], search.measured[number]
        masks, bounds = some.masks(), some.bounds(only)
        if only is not None:
            sides = slice(only, None, len(some.entries))
            masks, summaries, risks = masks[sides], summaries[sides], risks[sides]
        stats, ids = search.criterion.stats(masks, summaries, risks), self._names.of(masks)
        count, parent = len(bounds), _written(search.parent)
        figures = search.weighted[place : place + count], search.gains[place : place + count]
        records: list[replies.Split] = [
            {
                "feature": feature,
                "threshold": threshold,
                "lower": lower,
                "upper": upper,
                "parent": parent,
                "left": left,
                "right": right,
                "leftIds": left_ids,
                "rightIds": right_ids,
                "weighted": weighted,
                "gain": gain,
                "legal": True,
                "reason": None,
            }
            for (feature, threshold, lower, upper), left, right, left_ids, right_ids, weighted, gain
            in zip(bounds, stats, stats[count:], ids, ids[count:], *figures)
        ]  # fmt: skip
        if self._has_gains:
            for own, record in enumerate(records):
                terms = search.criterion.terms(search.parent, stats[own::count], figures[0][own])
                cast(Any, record).update(terms)
                if not isinstance(some, Thresholds):
                    split = search.split(place + own)
                    record["levels"] = levels_of(split, self._naming)
                    if split.is_multiway:
                        self.spread(record, *search.branches(place + own))
        return records

    def spread(self, record: replies.Split, subsets: list[int], stats: list[replies.Stats]) -> None:
        """Give a multiway split's record its branches, in place of a left and a right."""
        record["left"] = record["right"] = record["leftIds"] = record["rightIds"] = None
        record["children"], record["childIds"] = stats, self._names.of(subsets)


def levels_of(split: Split, naming: Naming) -> list[list[str]]:
    return [naming.level_names(split.feature, own) for own in split.levels]


def place_of(search: Search, place: int, naming: Naming) -> replies.Place:
    """One of a search's cuts, in brief."""
    split = search.split(place)
    record: replies.Place = {
        "feature": split.feature,
        "threshold": split.threshold,
        "gain": search.gains[place],
    }
    if split.levels:
        record["levels"] = levels_of(split, naming)
    return record


def predictions(root: Node, points: Sequence[Sequence[float]]) -> list[replies.Prediction]:
    return [
        {
            "value": leaf.stats["value"],
            "probability": leaf.stats["probability"],
            "leaf": leaf.id,
            "reason": None if root.subset else "Empty training node has no prediction.",
        }
        for leaf in map(root.leaf_for, points)
    ]
