"""Bagging: trees on bootstrap samples, their joint prediction, and the out-of-bag score."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from trees_service.exact.contract.numbers import finite
from trees_service.exact.engine.rows import Rows
from trees_service.exact.engine.tree import Settings, Tree, criterion_for, grow
from trees_service.exact.ensembles.sampling import DRAW_IDS, Stream, draw_sample
from trees_service.exact.views.trace import Tracer
from trees_service.protocol.errors import NumericOverflow

if TYPE_CHECKING:
    from trees_service.exact.contract.replies import (
        BaggedTree,
        BaggingReply,
        Figure,
        OobScore,
        OobVote,
    )

_STREAM_POLICY = (
    "Disjoint reserved LCG segments: n bootstrap draws, "
    "then at most (2^depth−1)·mtry feature draws per tree."
)


class Bagging:
    """A grown ensemble."""

    def __init__(
        self, rows: list[dict[str, Any]], settings: Settings, seed: int, count: int
    ) -> None:
        self._rows = rows
        self._classifies = settings.classifies
        self._stream = stream = Stream(seed, len(rows), settings)
        self._feature_seeds = list(map(stream.feature_seed, range(count)))
        self.ids = [f"tree{number}" for number in range(1, count + 1)]
        self.samples = [draw_sample(rows, stream.row_seed(n), len(rows)) for n in range(count)]
        self.trees = self._grown(settings) if count else []
        # For each row: every tree's prediction, and the trees that did not draw it.
        voters = [tree.root for tree in self.trees if rows]
        self._votes: list[list[Any]] = [
            [root.leaf_for(row["x"]).stats["value"] for root in voters] for row in rows
        ]
        self._out_of_bag_trees = [
            [tree for tree, sample in enumerate(self.samples) if not sample["counts"][row]["count"]]
            for row in range(len(rows))
        ]

    def _grown(self, settings: Settings) -> list[Tree]:
        bags = [sample["rows"] for sample in self.samples]
        criterion = criterion_for(
            settings.criterion_name, [[row["y"] for row in bag] for bag in bags]
        )
        trees = []
        for number, (bag, seed) in enumerate(zip(bags, self._feature_seeds)):
            sources, points = [row["sourceId"] for row in bag], [row["x"] for row in bag]
            rows = Rows(DRAW_IDS[: len(bag)], sources, points)
            trees.append(Tree(rows, settings, criterion, number, seed))
        grow(trees)
        return trees

    def reply(self, full: bool) -> BaggingReply:
        tracer = Tracer(DRAW_IDS, full)
        trees: list[BaggedTree] = [
            {
                "id": self.ids[tree.number],
                "bootstrapSeed": sample["seed"],
                "featureSeed": self._feature_seeds[tree.number],
                "bootstrapStart": start,
                "featureStart": start + len(self._rows),
                "featureBudget": self._stream.feature_budget,
                "sample": sample,
                "tree": tracer.node(tree, tree.root),
            }
            for tree, sample, start in zip(
                self.trees, self.samples, map(self._stream.start, range(len(self.trees)))
            )
        ]
        oob = self._oob_votes(len(trees))
        return {
            "streamPolicy": _STREAM_POLICY,
            "trees": trees,
            "predictions": [
                {
                    "id": row["id"],
                    "values": votes,
                    **self._combined(votes),
                    "voteFraction": sum(votes) / len(votes) if votes and self._classifies else None,
                }
                for row, votes in zip(self._rows, self._votes)
            ],
            "oob": oob,
            "eligible": sum(vote["value"] is not None for vote in oob),
            "oobMetric": self._oob_metric(oob),
        }

    def oob_scores(self) -> list[OobScore]:
        """The out-of-bag score of the first tree, the first two, and so on."""
        scores: list[OobScore] = []
        for count in range(1, len(self.trees) + 1):
            eligible = sum(bool(trees) and trees[0] < count for trees in self._out_of_bag_trees)
            try:
                score = self._oob_metric(self._oob_votes(count))
            except NumericOverflow as error:  # the whole ensemble's score may still be finite
                score = {"value": None, "reason": error.message}
            scores.append({"trees": count, "eligible": eligible, **score})
        return scores

    def _oob_votes(self, count: int) -> list[OobVote]:
        records: list[OobVote] = []
        for row, votes, strangers in zip(self._rows, self._votes, self._out_of_bag_trees):
            voters = [tree for tree in strangers if tree < count]
            values = [votes[tree] for tree in voters]
            names = [self.ids[tree] for tree in voters]
            records.append(
                {"id": row["id"], "treeIds": names, "values": values, **self._combined(values)}
            )
        return records

    def _combined(self, votes: list[float]) -> Figure:
        if not votes:
            return {"value": None, "reason": "No eligible tree predictions."}
        # Not `sum`, which compensates from Python 3.12 on. NumPy adds so few values in order.
        total = 0.0
        for vote in votes:
            total += vote
        mean = votes[0] if votes.count(votes[0]) == len(votes) else total / len(votes)
        value = int(mean > 0.5) if self._classifies else finite(mean, "Prediction mean")
        return {"value": value, "reason": None}

    def _oob_metric(self, oob: list[OobVote]) -> Figure:
        pairs = [
            (vote["value"], row["y"])
            for vote, row in zip(oob, self._rows)
            if vote["value"] is not None
        ]
        if not pairs:
            return {"value": None, "reason": "No source row has an eligible OOB prediction."}
        if self._classifies:
            return {"value": sum(guess == y for guess, y in pairs) / len(pairs), "reason": None}
        try:
            # `**` and the built-in `sum` each round in their own way, and the reference uses both.
            total = sum((guess - y) ** 2 for guess, y in pairs)
        except OverflowError:
            total = float("inf")
        return {"value": finite(total / len(pairs), "OOB MSE"), "reason": None}
