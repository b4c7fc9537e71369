"""Grown trees as the records of a reply. They are for serialising, not for reading back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar, cast

import orjson

from trees_service.exact.engine.criterion import SharedStats
from trees_service.exact.engine.splits import Thresholds
from trees_service.exact.views.row_names import byte_tables, joined

if TYPE_CHECKING:
    from trees_service.exact.contract import replies
    from trees_service.exact.contract.naming import Naming
    from trees_service.exact.contract.question import Question
    from trees_service.exact.contract.split import SplitRule
    from trees_service.exact.engine.node import Node
    from trees_service.exact.engine.search import Search
    from trees_service.exact.engine.tree import Tree

T = TypeVar("T")
_KNOWN_JSON = attrgetter("written")


def _written(record: T) -> T:
    """A stand-in that serialises as `record` does, but holds only its bytes."""
    is_known = isinstance(record, SharedStats)
    return cast(T, _KNOWN_JSON(record) if is_known else orjson.Fragment(orjson.dumps(record)))


class Tracer:
    """Writes the records of a question's trees, whose rows have these ids."""

    def __init__(self, question: Question, ids: list[str]) -> None:
        self._tables = byte_tables(tuple(ids))
        self._dimensions = len(question.level_counts)
        self._naming = question.naming
        self._has_gains = question.by_columns
        self.is_full: bool = question.request.trace == "full"

    def tree(self, tree: Tree, root: Node | None = None) -> replies.TreeNode:
        """The grown tree, or a copy of it that was cut back to `root`."""
        return self._node(root or tree.root, tree.rule.rows.source_of)

    def _node(self, node: Node, source_of: Callable[[str], str]) -> replies.TreeNode:
        (ids,), search, split = joined(self._tables, [node.subset]), node.search, node.split
        record: replies.TreeNode = {
            "id": node.id,
            "dimensions": self._dimensions,
            "depth": node.depth,
            "rowIds": ids,
            "sourceIds": [*map(source_of, ids)],
            "stats": node.stats,
            "features": list(search.features) if search else [],
            "candidates": self.candidates(search) if search and self.is_full else [],
            "split": self.best(search) if search and split else None,
            "left": None,
            "right": None,
            "reason": node.reason,
        }
        if not self.is_full:
            del record["candidates"]
        if split and split.is_multiway:
            record["children"] = [self._node(child, source_of) for child in node.children]
        elif split:
            record["left"] = self._node(node.children[0], source_of)
            record["right"] = self._node(node.children[1], source_of)
        if search and self._has_gains:
            record["gains"] = self._gains(search)
        return record

    def _gains(self, search: Search) -> dict[str, float]:
        best: dict[int, float] = {}
        features = (entry[0] for some in search.cuts for entry in some.entries)
        for feature, gain in zip(features, search.gains):
            best[feature] = max(gain, best.get(feature, gain))
        return {self._naming.features[one]: best.get(one, 0) for one in search.features}

    def candidates(self, search: Search) -> list[replies.Split]:
        if search.written is None:
            records: list[replies.Split] = []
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
        masks, entries = some.masks(), some.entries
        if only is not None:
            sides = slice(only, None, len(some.entries))
            masks, summaries, risks = masks[sides], summaries[sides], risks[sides]
            entries = [entries[only]]
        stats, ids = search.criterion.stats(masks, summaries, risks), joined(self._tables, masks)
        count, parent = len(entries), _written(search.parent)
        shown = list(map(_KNOWN_JSON, stats)) if isinstance(stats[0], SharedStats) else stats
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
            for (
                (feature, threshold, lower, upper, _, _),
                left,
                right,
                left_ids,
                right_ids,
                weighted,
                gain,
            ) in zip(entries, shown, shown[count:], ids, ids[count:], *figures)
        ]
        if self._has_gains:
            for own, record in enumerate(records):
                terms = search.criterion.terms(search.parent, stats[own::count], figures[0][own])
                cast(Any, record).update(terms)
                if not isinstance(some, Thresholds):
                    split = search.split(place + own)
                    record["levels"] = levels_of(split, self._naming)
                    if split.is_multiway:
                        self.spread(record, *search.branches(place + own)[1:])
        return records

    def ids_in(self, subsets: list[int]) -> list[tuple[str, ...]]:
        return joined(self._tables, subsets)

    def spread(self, record: replies.Split, subsets: list[int], stats: list[replies.Stats]) -> None:
        """Give a multiway split's record its branches, in place of a left and a right."""
        record["left"] = record["right"] = record["leftIds"] = record["rightIds"] = None
        record["children"], record["childIds"] = stats, self.ids_in(subsets)


def levels_of(split: SplitRule, naming: Naming) -> list[list[str]]:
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
        for leaf in root.leaves_for(points)
    ]
