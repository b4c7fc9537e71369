"""A student who uses fractions, shares no code with the service, and breaks ties at random."""

from fractions import Fraction
from itertools import pairwise
from math import prod


def decimal(number):
    return Fraction(str(number))


def mean(values):
    return sum(values) / Fraction(len(values))


def disorder(criterion, *groups):
    """Rises with the groups' total impurity. For entropy it is 2 to that power, which is exact."""
    if criterion == "entropy":
        counts = [(ys.count(y), len(ys)) for ys in groups for y in set(ys)]
        return prod(Fraction(size, count) ** count for count, size in counts)
    return sum((y - mean(ys)) ** 2 for ys in groups for y in ys)  # for 0 and 1, half of Gini


def leaf_of(node, x):
    while "value" not in node:
        node = node["left" if x[node["feature"]] <= node["threshold"] else "right"]
    return node


def floats(value):
    if isinstance(value, dict):
        return {key: floats(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(floats, value))
    return float(value) if isinstance(value, Fraction) else value


class Student:
    """`slip(stage, tree)` may spoil a tree, with which the student then goes on."""

    def __init__(self, question, chance, slip=lambda stage, tree: None):
        self.question, self.options, self.chance = question, question["options"], chance
        self.rows = [(row["x"], decimal(row["y"])) for row in question["rows"]]
        self.classifies, self.slip = self.options["task"] == "classification", slip

    def answer(self):
        return floats(getattr(self, self.question.get("operation", "tree"))())

    def draw(self, among):
        self.state = (1664525 * self.state + 1013904223) % 2**32
        return self.state * among >> 32

    def predict(self, ys):
        if not self.classifies:
            return mean(ys)
        return self.chance.randint(0, 1) if 2 * sum(ys) == len(ys) else int(2 * sum(ys) > len(ys))

    def features(self):
        order, count = list(range(self.options["dimensions"])), self.options["mtry"]
        for place in range(count % len(order)):
            other = place + self.draw(len(order) - place)
            order[place], order[other] = order[other], order[place]
        return order[: count or None]

    def grow(self, rows, depth=0):
        ys, criterion, least = (
            [y for _, y in rows],
            self.options["criterion"],
            self.options["minLeaf"],
        )
        if len(set(ys)) == 1 or depth == self.options["maxDepth"] or len(rows) < 2 * least:
            return {"value": self.predict(ys)}
        cuts = []
        for feature in self.features():
            for low, high in pairwise(sorted({x[feature] for x, _ in rows})):
                sides = [[row for row in rows if (row[0][feature] > low) == up] for up in (0, 1)]
                if min(map(len, sides)) >= least:
                    cost = disorder(criterion, *([y for _, y in side] for side in sides))
                    cuts.append((cost, feature, low, high, sides))
        lowest = min((cut[0] for cut in cuts), default=None)
        if not cuts or lowest >= disorder(criterion, ys):
            return {"value": self.predict(ys)}
        _, feature, low, high, sides = self.chance.choice([c for c in cuts if c[0] == lowest])
        left, right = (self.grow(side, depth + 1) for side in sides)
        at = self.chance.choice([low, (low + high) / 2])
        return {"feature": feature, "threshold": at, "left": left, "right": right}

    def fitted(self, rows, stage):
        tree = self.grow(rows)
        self.slip(stage, tree)
        return tree

    def tree(self):
        self.state = self.options["seed"]
        return {"tree": self.fitted(self.rows, 0)}

    def bagging(self):
        self.state, size, trees = self.question["seed"], len(self.rows), []
        votes = [[] for _ in self.rows]
        reserved = (2 ** self.options["maxDepth"] - 1) * (
            self.options["mtry"] % len(self.rows[0][0])
        )
        for stage in range(self.question["count"]):
            bag = [self.draw(size) for _ in range(size)]
            start = self.state
            trees.append(self.fitted([self.rows[row] for row in bag], stage))
            self.state = start
            for _ in range(reserved):
                self.draw(1)
            for row in set(range(size)) - set(bag):
                votes[row].append(leaf_of(trees[-1], self.rows[row][0])["value"])
        pairs = [(self.predict(some), y) for some, (_, y) in zip(votes, self.rows) if some]
        scores = [value == y if self.classifies else (value - y) ** 2 for value, y in pairs]
        return {"trees": trees, "oobMetric": mean(scores) if scores else None}

    def boosting(self):
        xs, ys = zip(*self.rows)
        values, trees, rate = [mean(ys)] * len(ys), [], decimal(self.question["rate"])
        for stage in range(self.question["stages"]):
            trees.append(self.fitted([(x, y - v) for x, y, v in zip(xs, ys, values)], stage))
            values = [v + rate * leaf_of(trees[-1], x)["value"] for x, v in zip(xs, values)]
        loss = mean([(y - v) ** 2 for y, v in zip(ys, values)]) / 2
        return {"trees": trees, "predictions": values, "loss": loss}
