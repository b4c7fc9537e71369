"""Bagging: trees on bootstrap samples, their joint prediction, and the out-of-bag score."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from trees_service.exact.contract.numbers import finite
from trees_service.exact.engine.rows import Rows
from trees_service.exact.engine.setup import criteria_of
from trees_service.exact.engine.tree import Tree, grow
from trees_service.exact.ensembles.sampling import DRAW_IDS, Stream, draw_sample
from trees_service.exact.views.trace import Tracer
from trees_service.protocol.errors import NumericOverflow

if TYPE_CHECKING:
    from trees_service.exact.contract.question import Question
    from trees_service.exact.contract.replies import (
        BaggedTree,
        BaggingReply,
        Figure,
        OobScore,
        OobVote,
    )
    from trees_service.exact.engine.choice import ChoiceRule
    from trees_service.exact.engine.setup import RuleMaker

_STREAM_POLICY = (
    "Disjoint reserved LCG segments: n bootstrap draws, "
    "then at most {}·mtry feature draws per tree."
)


def bag_rules(
    question: Question, bags: Sequence[Sequence[int]], make_rule: RuleMaker
) -> list[ChoiceRule]:
    """The choice rule for the tree of each bag, which lists the numbers of its rows."""
    rules = []
    for bag, criterion in zip(bags, criteria_of(question, bags) if bags else ()):
        sources, points = [question.ids[row] for row in bag], [question.points[row] for row in bag]
        rows = Rows(DRAW_IDS[: len(bag)], sources, points, question.level_counts)
        rules.append(make_rule(rows, question.settings, criterion))
    return rules


class Bagging:
    """A grown ensemble. `rows` are the question's, as whole records for the samples to echo."""

    def __init__(
        self, question: Question, rows: list[dict[str, Any]], make_rule: RuleMaker
    ) -> None:
        self._question, self._rows, count = question, rows, question.request.count
        self._stream = stream = Stream(question.request.seed, len(rows), question.settings)
        starts, self._feature_seeds = stream.seeds(count)
        self.ids = [f"tree{number}" for number in range(1, count + 1)]
        self.samples = [draw_sample(rows, start, len(rows)) for start in starts]
        rules = bag_rules(question, [sample["indices"] for sample in self.samples], make_rule)
        self.trees = list(map(Tree, rules, self._feature_seeds))
        if self.trees:
            grow(self.trees)
        # For each row: every tree's prediction, and the trees that did not draw it.
        by_tree = [
            [leaf.stats["value"] for leaf in tree.root.leaves_for(question.points)]
            for tree in self.trees
        ]
        self._votes: list[list[Any]] = list(map(list, zip(*by_tree))) or [[] for _ in rows]
        self._out_of_bag_trees: list[list[int]] = [[] for _ in rows]
        for tree, sample in enumerate(self.samples):
            for row in set(range(len(rows))).difference(sample["indices"]):
                self._out_of_bag_trees[row].append(tree)

    def reply(self) -> BaggingReply:
        tracer = Tracer(self._question, DRAW_IDS[: len(self._rows)])
        trees: list[BaggedTree] = [
            {
                "id": self.ids[number],
                "bootstrapSeed": sample["seed"],
                "featureSeed": self._feature_seeds[number],
                "bootstrapStart": self._stream.start(number),
                "featureStart": self._stream.start(number) + len(self._rows),
                "featureBudget": self._stream.feature_budget,
                "sample": sample,
                "tree": tracer.tree(tree),
            }
            for number, (tree, sample) in enumerate(zip(self.trees, self.samples))
        ]
        oob, multiway = self._oob_votes(len(trees)), self._question.settings.multiway
        return {
            "streamPolicy": _STREAM_POLICY.format("n" if multiway else "(2^depth−1)"),
            "trees": trees,
            "predictions": [
                {
                    "id": row["id"],
                    "values": votes,
                    **self._combined(votes),
                    "voteFraction": self._vote_fraction(votes),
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
        if self._question.classes:
            return {"value": max(range(self._question.classes), key=votes.count), "reason": None}
        # Not `sum`, which compensates from Python 3.12 on. NumPy adds so few values in order.
        total = 0.0
        for vote in votes:
            total += vote
        mean = votes[0] if votes.count(votes[0]) == len(votes) else total / len(votes)
        return {"value": finite(mean, "Prediction mean"), "reason": None}

    def _vote_fraction(self, votes: list[float]) -> float | None:
        """For class 1 of two, and for the winner of more."""
        if not (votes and self._question.classes):
            return None
        count = votes.count(1) if self._question.classes == 2 else max(map(votes.count, votes))
        return count / len(votes)

    def _oob_metric(self, oob: list[OobVote]) -> Figure:
        question = self._question
        scored = [
            (vote["value"], y, weight)
            for vote, y, weight in zip(oob, question.targets, question.weights or [1] * len(oob))
            if vote["value"] is not None
        ]
        if not scored:
            return {"value": None, "reason": "No source row has an eligible OOB prediction."}
        size = sum(weight for _, _, weight in scored)
        if question.classes:
            right = sum(weight for guess, y, weight in scored if guess == y)
            return {"value": right / size, "reason": None}
        try:
            # `**` and the built-in `sum` each round in their own way, and the reference uses both.
            total = sum(weight * (guess - y) ** 2 for guess, y, weight in scored)
        except OverflowError:
            total = float("inf")
        return {"value": finite(total / size, "OOB MSE"), "reason": None}
