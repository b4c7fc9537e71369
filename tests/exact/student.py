"""A student who uses fractions, shares no code with the service, and can break ties at random.

Logarithms have 100 digits, and so do AdaBoost's weights once their fractions outgrow that. Figures
that come from those are taken as equal if they agree to 80 digits.
"""

import re
from dataclasses import dataclass, field
from decimal import Context
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

DIGITS = Context(prec=100)
NOISE = Fraction(1, 10**80)
HALF = Fraction(1, 2)
YES = ("yes", "y", "true", "t", "positive", "pos")


def decimal(number):
    return Fraction(str(number))


def digits(number):
    return DIGITS.divide(number.numerator, number.denominator)


def shortened(number):
    return number if number.denominator < 10**100 else Fraction(digits(number))


@lru_cache(maxsize=50_000)
def ln(number):
    return Fraction(DIGITS.ln(digits(Fraction(number))))


def logistic(score):
    return Fraction(DIGITS.divide(1, DIGITS.add(1, DIGITS.exp(digits(-score)))))


def entropy(amounts):
    total = sum(amounts)
    return -sum(part / total * ln(part / total) for part in amounts if part) / ln(2)


def floats(value):
    if isinstance(value, dict):
        return {key: floats(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(floats, value))
    return float(value) if isinstance(value, Fraction) else value


def spelled(cell):
    if isinstance(cell, bool):
        return str(cell).lower()
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def is_words(cells):
    return isinstance(cells[0], str | bool)


def levels_of(cells):
    if not is_words(cells):
        return list(map(spelled, sorted(set(cells))))
    return sorted(set(map(spelled, cells)), key=lambda word: (word.casefold(), word))


class Row(NamedTuple):
    place: int
    x: list
    y: Fraction  # a number, a class's place, or a residual
    weight: Fraction
    hessian: Fraction = Fraction(1)


def weight_of(rows):
    return sum(row.weight for row in rows)


def average(rows, values):
    return sum(row.weight * value for row, value in zip(rows, values)) / weight_of(rows)


class Cut(NamedTuple):
    feature: int
    sides: list
    gap: tuple | None  # of numbers: the values on either side of the threshold
    levels: list | None  # of words: those of each side
    gain: Fraction  # as it is reported
    worth: Fraction  # to the whole tree


@dataclass(eq=False)
class Node:
    rows: list
    value: Fraction
    impurity: Fraction
    features: list = field(default_factory=list)
    cuts: list = field(default_factory=list)
    cut: Cut | None = None
    children: list = field(default_factory=list)

    def below(self):
        """Parents first."""
        return [self, *(node for child in self.children for node in child.below())]

    def close(self):
        self.cut, self.children = None, []

    def best_gain(self, feature):
        return max((cut.gain for cut in self.cuts if cut.feature == feature), default=Fraction(0))


class Student:
    """Answers a question of either form. With no `chance`, ties go as the service's do.

    `slip(stage, tree)` may spoil a tree, with which the student then goes on. After `answer`,
    `roots` has each tree as it was grown, and `notes` the figures that an answer leaves out.
    """

    def __init__(self, question, chance=None, slip=lambda stage, tree: None):
        self.question, self.chance, self.slip = question, chance, slip
        self.operation, self.is_named = question.get("operation", "tree"), "table" in question
        self.options = self.read_columns() if self.is_named else self.read_rows()
        self.criterion = self.options["criterion"]
        if self.operation == "boosting":
            self.criterion = "newton" if question.get("method") == "newton" else "sse"
        self.classifies = self.criterion not in ("sse", "newton")
        self.l2 = decimal(question.get("l2", 0))
        self.multiway = question.get("splits") == "multiway"
        self.has_opposite_sides = (self.operation, self.criterion, self.options["maxDepth"]) == (
            "adaboost",
            "error",
            1,
        ) and not (self.multiway and any(self.levels))
        is_rounded = self.operation == "adaboost" or question.get("loss") == "log"
        self.noise = NOISE * (is_rounded or self.criterion in ("entropy", "gainRatio"))

    def answer(self, working=False):
        """`working` adds `impurity`, `gain` and `gains` to the nodes."""
        self.working, self.roots, self.notes = working, [], {}
        self.state = self.options["seed"]
        return floats(getattr(self, self.operation)())

    # Reading the question.

    def read_rows(self):
        rows = self.question["rows"]
        self.rows = [Row(n, r["x"], decimal(r["y"]), Fraction(1)) for n, r in enumerate(rows)]
        stumps = {"criterion": "error", "dimensions": 2, "maxDepth": 1, "minLeaf": 1, "mtry": 0}
        options = self.question.get("options", stumps | {"seed": 7})
        self.names, self.classes = list(range(options["dimensions"])), [0, 1]
        self.levels = [None] * len(self.names)
        return options | {"seed": self.question.get("seed", options["seed"])}

    def read_columns(self):
        question, table = self.question, self.question["table"]["columns"]
        self.names = self.feature_names(table)
        columns = [table[name] for name in self.names]
        self.levels = [levels_of(cells) if is_words(cells) else None for cells in columns]
        columns = [list(map(spelled, cells)) if is_words(cells) else cells for cells in columns]
        self.classes, ys = self.read_target(table[question["target"]])
        weights = table.get(question.get("weights"), [1] * len(ys))
        self.rows = [
            Row(place, list(x), decimal(y), decimal(weight))
            for place, (x, y, weight) in enumerate(zip(zip(*columns), ys, weights))
        ]
        boosts = self.operation == "adaboost"
        depth = 1 if boosts else 16 if question.get("splits") == "multiway" else 3
        usual = {
            "criterion": "error" if boosts else "gini" if self.classes else "sse",
            "maxDepth": 16 if "maxLeaves" in question else depth,
            "minLeaf": 1,
            "mtry": 0,
            "seed": 7,
        }
        return {key: question.get(key, value) for key, value in usual.items()}

    def feature_names(self, table):
        question, ignored = self.question, self.question.get("ignore", [])
        if "features" in question:
            return [name for name in question["features"] if name not in ignored]
        taken = [*ignored, *(question.get(key) for key in ("target", "weights", "id"))]
        names = [name for name in table if name not in taken]
        for name in names if "id" not in question and len(names) > 1 else ():
            is_label = isinstance(table[name][0], str) or re.fullmatch("(?i)id|row|#", name)
            if is_label and len(set(table[name])) == len(table[name]):
                return [other for other in names if other != name]
        return names

    def read_target(self, cells):
        """The classes, or None, and each row's target."""
        question, classes = self.question, levels_of(cells)
        if self.operation in ("boosting", "adaboost"):
            classifies = self.operation == "adaboost" or question.get("loss") == "log"
        elif "task" in question or "criterion" in question:
            classifies = question.get("task") != "regression" and question.get("criterion") != "sse"
        elif is_words(cells) or len(classes) == 2 or "positive" in question:
            classifies = True
        else:
            are_whole = all(cell % 1 == 0 for cell in cells)
            classifies = are_whole and len(classes) <= min(10, len(cells) / 5)
        if not classifies:
            return None, cells
        yeses = [name for yes in YES for name in classes if name.casefold() == yes]
        if "positive" in question or (yeses and len(classes) == 2):
            positive = spelled(question["positive"]) if "positive" in question else yeses[0]
            others = [name for name in classes if name != positive]
            other = others[0] if len(others) == 1 else f"not {positive}"
            return [other, positive], [int(spelled(cell) == positive) for cell in cells]
        return classes, [classes.index(spelled(cell)) for cell in cells]

    # Choices.

    def pick(self, tied):
        return tied[self.chance.randrange(len(tied))] if self.chance else tied[0]

    def highest(self, things, figure, scale):
        """All those that tie for first place."""
        least = max(map(figure, things)) - self.noise * scale
        return [thing for thing in things if figure(thing) >= least]

    def draw(self, among):
        self.state = (1664525 * self.state + 1013904223) % 2**32
        return self.state * among >> 32

    def skip(self, draws):
        times, plus = 1664525, 1013904223
        while draws:
            if draws % 2:
                self.state = (times * self.state + plus) % 2**32
            times, plus, draws = times**2 % 2**32, (times + 1) * plus % 2**32, draws // 2

    def features(self):
        order = list(range(len(self.names)))
        count = self.options["mtry"] % len(order)
        for place in range(count):
            other = place + self.draw(len(order) - place)
            order[place], order[other] = order[other], order[place]
        return sorted(order[: count or None])

    # A set of rows.

    def counts(self, rows):
        counts = [Fraction(0)] * len(self.classes)
        for row in rows:
            counts[int(row.y)] += row.weight
        return counts

    def sums(self, rows):
        """G and H."""
        return sum(r.weight * r.y for r in rows), sum(r.weight * r.hessian for r in rows)

    def similarity(self, rows):
        residuals, hessians = self.sums(rows)
        return residuals**2 / (hessians + self.l2)

    def value(self, rows):
        if not self.classifies:
            residuals, hessians = self.sums(rows)
            return residuals / (hessians + self.l2)
        counts = self.counts(rows)
        return self.pick(self.highest(range(len(counts)), counts.__getitem__, sum(counts)))

    def impurity(self, rows):
        if not self.classifies:
            mean = average(rows, [row.y for row in rows])
            return average(rows, [(row.y - mean) ** 2 for row in rows])
        counts = self.counts(rows)
        if self.criterion == "gini":
            return 1 - sum(count**2 for count in counts) / sum(counts) ** 2
        return 1 - max(counts) / sum(counts) if self.criterion == "error" else entropy(counts)

    def is_pure(self, rows):
        ys = [row.y for row in rows]
        return max(ys) - min(ys) <= self.noise * abs(ys[0])

    # One tree.

    def partings(self, rows, feature, reaching):
        """Each way to part the rows by a feature: the sides, and its gap or its levels."""
        present = {row.x[feature] for row in rows}
        if not (levels := self.levels[feature]):
            for low, high in pairwise(sorted(present)):
                sides = [[row for row in rows if (row.x[feature] > low) == up] for up in (0, 1)]
                yield sides, (low, high), None
        elif self.multiway:
            if len(present) > 1:
                sides = [[row for row in rows if row.x[feature] == level] for level in levels]
                yield sides, None, [[level] for level in levels]
        else:
            present = [level for level in levels if level in present]
            for size in range(1, len(present) // 2 + 1):
                for left in combinations(present, size):
                    if 2 * size == len(present) and present[0] not in left:
                        continue
                    sides = [[r for r in rows if (r.x[feature] in left) == own] for own in (1, 0)]
                    sets = [[], []]
                    for level in reaching[feature]:
                        is_absent = level not in present
                        is_right = len(sides[1]) > len(sides[0]) if is_absent else level not in left
                        sets[is_right].append(level)
                    yield sides, None, sets

    def stump_error(self, sides):
        """With the first class on the left, and the second on the right."""
        left, right = map(self.counts, sides)
        return (left[1] + right[0]) / sum(left + right)

    def score(self, node, sides):
        """The gain, and the worth."""
        sides, total = [side for side in sides if side], weight_of(node.rows)
        if self.criterion == "newton":
            gain = sum(map(self.similarity, sides)) - self.similarity(node.rows)
            return gain, gain
        if self.has_opposite_sides:
            fall = node.impurity - HALF + abs(HALF - self.stump_error(sides))
        else:
            fall = node.impurity - sum(weight_of(s) * self.impurity(s) for s in sides) / total
        spread = entropy(list(map(weight_of, sides))) if self.criterion == "gainRatio" else 1
        return fall / spread, fall * total

    def scale(self, node):
        """The size of the terms that a node's gains are made of."""
        if self.criterion == "newton":
            return sum(row.weight * row.y**2 / row.hessian for row in node.rows)
        return 1 if self.classifies else max(row.y**2 for row in node.rows)

    def search(self, node, features, reaching):
        """Every legal cut."""
        return [
            Cut(feature, sides, gap, levels, *self.score(node, sides))
            for feature in features
            for sides, gap, levels in self.partings(node.rows, feature, reaching)
            if all(len(side) >= self.options["minLeaf"] for side in sides if side)
        ]

    def best_cuts(self, node):
        return node.cuts and self.highest(node.cuts, lambda cut: cut.gain, self.scale(node))

    def grow(self, rows, reaching, depth=0):
        node = Node(rows, self.value(rows), self.impurity(rows))
        is_small = len(rows) < 2 * self.options["minLeaf"]
        if self.is_pure(rows) or depth == self.options["maxDepth"] or is_small:
            return node
        node.features = self.features()
        node.cuts = self.search(node, node.features, reaching)
        best, needed = self.best_cuts(node), node.impurity - HALF if self.has_opposite_sides else 0
        if not best or best[0].gain <= needed + self.noise * self.scale(node):
            return node
        node.cut = cut = self.chance.choice(best) if self.chance else best[0]
        for side, levels in zip(cut.sides, cut.levels or [None, None]):
            narrowed = [levels if f == cut.feature else own for f, own in enumerate(reaching)]
            child = self.grow(side, narrowed, depth + 1) if side else Node([], node.value, 0)
            node.children.append(child)
        if self.has_opposite_sides:
            left, right = node.children
            left.value = int(self.stump_error(cut.sides) > HALF)
            right.value = 1 - left.value
            for side in left, right:  # its class may be the rarer one
                side.impurity = average(side.rows, [row.y != side.value for row in side.rows])
        return node

    def keep_leaves(self, root, most):
        leaves = [root]
        while able := [n for n in leaves if n.cut and len(leaves) + len(n.children) - 1 <= most]:
            scale = self.scale(root) * weight_of(root.rows)
            node = self.pick(self.highest(able, lambda node: node.cut.worth, scale))
            leaves[leaves.index(node) : leaves.index(node) + 1] = node.children
        for leaf in leaves:
            leaf.close()

    def remove_small_gains(self, root, least):
        for node in reversed(root.below()):
            is_lowest = node.cut and not any(child.cut for child in node.children)
            if is_lowest and node.cut.gain < least - self.noise * self.scale(node):
                node.close()

    def written(self, node):
        """In the short shape of an answer."""
        figures = {"impurity": node.impurity} if self.working and node.rows else {}
        if not (cut := node.cut):
            return {"value": self.classes[node.value] if self.classifies else node.value} | figures
        if self.working:
            figures["gain"] = cut.gain
        if self.working and self.is_named:
            figures["gains"] = {self.names[f]: node.best_gain(f) for f in node.features}
        split, children = {"feature": self.names[cut.feature]}, map(self.written, node.children)
        if cut.gap:
            low, high = cut.gap
            middle = low / 2 + high / 2 if low / 2 + high / 2 < high else low
            split["threshold"] = self.chance.choice([low, middle]) if self.chance else middle
        elif self.multiway:
            return split | {"children": dict(zip(self.levels[cut.feature], children))} | figures
        else:
            split["levels"] = cut.levels[0]
        return split | dict(zip(("left", "right"), children)) | figures

    def fitted(self, rows):
        root = self.grow(rows, self.levels)
        if "maxLeaves" in self.question:
            self.keep_leaves(root, self.question["maxLeaves"])
        if self.question.get("minGain"):
            self.remove_small_gains(root, decimal(self.question["minGain"]))
        tree = self.written(root)
        self.slip(len(self.roots), tree)
        self.roots.append(root)
        return tree

    def predict(self, node, x):
        """By a written tree: a number, or a class's place."""
        while "value" not in node:
            cell = x[self.names.index(node["feature"])]
            if "children" in node:
                node = node["children"][cell]
            else:
                is_left = cell in node["levels"] if "levels" in node else cell <= node["threshold"]
                node = node["left" if is_left else "right"]
        return self.classes.index(node["value"]) if self.classifies else Fraction(node["value"])

    # The methods.

    def tree(self):
        return {"tree": self.fitted(self.rows)}

    def vote(self, values):
        if not self.classifies:
            return sum(values) / len(values)
        return self.pick(self.highest(range(len(self.classes)), values.count, 0))

    def bagging(self):
        size, trees, bags = len(self.rows), [], []
        splits = size if self.multiway else 2 ** self.options["maxDepth"] - 1
        for _ in range(self.question.get("count", 5)):
            bags.append([self.draw(size) for _ in range(size)])
            start = self.state
            trees.append(self.fitted([self.rows[place] for place in bags[-1]]))
            self.state = start
            self.skip(splits * (self.options["mtry"] % len(self.names)))
        votes, oob, scored, scores = [], [], [], []
        for row in self.rows:
            votes.append([self.predict(tree, row.x) for tree in trees])
            unseen = [value for value, bag in zip(votes[-1], bags) if row.place not in bag]
            oob.append(value := self.vote(unseen) if unseen else None)
            if unseen:
                scored.append(row)
                scores.append(value == row.y if self.classifies else (value - row.y) ** 2)
        self.notes = {"bags": bags, "votes": votes, "oob": oob}
        return {"trees": trees, "oobMetric": average(scored, scores) if scored else None}

    def residual(self, row, score):
        if self.question.get("loss") != "log":
            return row._replace(y=row.y - score)
        yes, no = logistic(score), logistic(-score)
        return row._replace(y=no if row.y else -yes, hessian=shortened(yes * no))

    def loss(self, scores):
        if self.question.get("loss") != "log":
            return average(self.rows, [(r.y - s) ** 2 / 2 for r, s in zip(self.rows, scores)])
        likelihoods = [logistic(s if row.y else -s) for row, s in zip(self.rows, scores)]
        return -average(self.rows, map(ln, likelihoods))

    def boosting(self):
        question, trees, is_log = self.question, [], self.question.get("loss") == "log"
        start = average(self.rows, [row.y for row in self.rows])
        if "start" in question:
            start = decimal(question["start"])
        elif is_log:
            start = ln(start / (1 - start))
        rate, scores = decimal(question.get("rate", 0.5)), [start] * len(self.rows)
        self.notes = {"scores": [scores]}
        for _ in range(question.get("stages", 3)):
            trees.append(self.fitted(list(map(self.residual, self.rows, scores))))
            scores = [s + rate * self.predict(trees[-1], r.x) for r, s in zip(self.rows, scores)]
            scores = list(map(shortened, scores)) if is_log else scores
            self.notes["scores"].append(scores)
        return {"trees": trees, "predictions": scores, "loss": self.loss(scores)}

    def adaboost(self):
        answer = {"trees": [], "errors": [], "alphas": [], "weights": []}
        total, share = weight_of(self.rows), HALF if self.question.get("halfAlpha", True) else 1
        rows = [row._replace(weight=row.weight / total) for row in self.rows]
        scores = [Fraction(0)] * len(rows)
        self.notes = {"scores": [scores], "fitted": []}
        for _ in range(self.question.get("stages", 3)):
            tree = self.fitted(rows)
            said = [self.predict(tree, row.x) for row in rows]
            error = average(rows, [value != row.y for row, value in zip(rows, said)])
            error = HALF if abs(error - HALF) <= NOISE else error
            alpha = share * ln((1 - error) / error) if 0 < error < 1 else None
            if alpha is not None:
                sums = [1 - error if value == row.y else error for row, value in zip(rows, said)]
                rows = [r._replace(weight=shortened(r.weight / s / 2)) for r, s in zip(rows, sums)]
                scores = [s + (alpha if value else -alpha) for s, value in zip(scores, said)]
            for key, figure in zip(answer, (tree, error, alpha, [row.weight for row in rows])):
                answer[key].append(figure)
            self.notes["scores"].append(None if alpha is None else scores)
            self.notes["fitted"].append(said)
            if not alpha:
                break
        return answer
