"""A decision tree as a student might write it, for `trees-service check --answers --only tree`."""

import json
import sys
from itertools import pairwise
from math import log2


def impurity(rows, criterion):
    ys = [row["y"] for row in rows]
    if criterion == "sse":
        mean = sum(ys) / len(ys)
        return sum((y - mean) ** 2 for y in ys) / len(ys)
    shares = [ys.count(y) / len(ys) for y in set(ys)]
    if criterion == "gini":
        return 1 - sum(p * p for p in shares)
    return -sum(p * log2(p) for p in shares)


def leaf(rows, criterion):
    ys = [row["y"] for row in rows]
    return {"value": sum(ys) / len(ys) if criterion == "sse" else max(ys, key=ys.count)}


def grow(rows, options, depth=0):
    criterion, best, best_gain = options["criterion"], None, 0
    if depth >= options["maxDepth"]:
        return leaf(rows, criterion)
    for feature in range(options["dimensions"]):
        for low, high in pairwise(sorted({row["x"][feature] for row in rows})):
            threshold = (low + high) / 2
            left = [row for row in rows if row["x"][feature] <= threshold]
            right = [row for row in rows if row["x"][feature] > threshold]
            if min(len(left), len(right)) < options["minLeaf"]:
                continue
            after = sum(len(side) / len(rows) * impurity(side, criterion) for side in (left, right))
            gain = impurity(rows, criterion) - after
            if gain > best_gain + 1e-9:  # so that rounding does not decide a tie
                best, best_gain = (feature, threshold, left, right), gain
    if best is None:
        return leaf(rows, criterion)
    feature, threshold, left, right = best
    return {
        "feature": feature,
        "threshold": threshold,
        "left": grow(left, options, depth + 1),
        "right": grow(right, options, depth + 1),
    }


if __name__ == "__main__":
    request = json.load(sys.stdin)
    print(json.dumps({"tree": grow(request["rows"], request["options"])}))
