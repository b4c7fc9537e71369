"""A grower that takes one node, feature and cut at a time, in plain arithmetic.

Rounding may settle a tie either way, so it follows a grown tree down and checks each choice.
"""

from dataclasses import dataclass

import numpy as np
import pytest

from trees_service.table.core.model.trees import LEAF


@dataclass
class Naive:
    bins: np.ndarray  # (features, rows)
    is_text: np.ndarray
    g: np.ndarray  # (outputs, rows)
    h: np.ndarray
    draws: np.ndarray  # how often each row was drawn
    rules: object
    features: list

    def sums(self, rows):
        return self.g[:, rows] @ self.draws[rows], self.h[:, rows] @ self.draws[rows]

    def score(self, rows):
        g, h = self.sums(rows)
        if self.rules.entropy:
            return sum(a * np.log2(a / b) for a, b in zip(g, h) if a)
        return sum(g**2 / (h + self.rules.l2))

    def gain(self, rows, left):
        if min(self.draws[rows[left]].sum(), self.draws[rows[~left]].sum()) < self.rules.min_leaf:
            return -np.inf
        return self.score(rows[left]) + self.score(rows[~left]) - self.score(rows)

    def orders(self, feature, rows):
        """Each order of the feature's bins that is cut, and what its levels cost."""
        cells = self.bins[feature, rows]
        present = sorted(set(cells.tolist()))
        if not self.is_text[feature]:
            return [(present, 0), (sorted(present, key=lambda bin_: bin_ == 0), 0)]
        g, h = self.sums(rows)
        level_g, level_h = np.transpose([self.sums(rows[cells == b]) for b in present], (1, 2, 0))
        means = level_g / level_h
        spreads = ((means - (g / h)[:, None]) ** 2 * level_h).sum(axis=1)
        output = int(np.argmax(spreads > spreads.max() * (1 - 1e-9)))
        errors = (self.g - (g / h)[:, None] * self.h)[output, rows] * self.draws[rows]
        noise = 0.5 / np.log(2) if self.rules.entropy else errors @ errors / h[output]
        order = [present[i] for i in means[output].round(11).argsort(kind="stable")]
        return [(order, max(len(present) - 2, 0) * noise)]

    def best_merit(self, rows):
        return max(
            (
                self.gain(rows, np.isin(self.bins[feature, rows], order[:cut])) - cost
                for feature in self.features
                for order, cost in self.orders(feature, rows)
                for cut in range(1, len(order))
            ),
            default=0,
        )

    def check(self, tree, scale=1.0, place=0, rows=None, depth=0):
        rows = self.draws.nonzero()[0] if rows is None else rows
        node, (g, h) = tree.nodes[place], self.sums(rows)
        assert (node["weight"], node["depth"]) == (self.draws[rows].sum(), depth)
        assert tree.values[place] == pytest.approx(scale * g / (h + self.rules.l2), abs=1e-7)
        best = self.best_merit(rows) if depth < self.rules.max_depth else 0
        if node["rule"] == LEAF:
            assert best < 1e-7
            return
        feature, sides = node["feature"], tree.sides[node["rule"] :]
        left = sides[self.bins[feature, rows]] == 0
        assert node["gain"] == pytest.approx(self.gain(rows, left), abs=1e-7)
        assert node["gain"] - self.orders(feature, rows)[0][1] == pytest.approx(best, abs=1e-7)
        if 0 not in self.bins[feature, rows]:  # a missing cell follows the crowd
            assert (sides[0] == 0) == (2 * self.draws[rows[left]].sum() >= node["weight"])
        for child, side in enumerate([left, ~left], node["left"]):
            self.check(tree, scale, child, rows[side], depth + 1)
