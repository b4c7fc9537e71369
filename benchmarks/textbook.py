"""Questions by named columns, through a warm pipe: python benchmarks/textbook.py"""

import csv
import random
from pathlib import Path

from harness import warm_service

BOOKS = Path(__file__).parent.parent / "fixtures" / "textbook"
ID3 = {"criterion": "entropy", "splits": "multiway"}
BOOSTING, ADABOOST = {"operation": "boosting"}, {"operation": "adaboost"}
EXAMPLES = {
    "tennis": ID3,
    "restaurant": ID3,
    "ten_points": ADABOOST,
    "heart": ADABOOST | {"criterion": "gini", "stages": 1},
    "ten_values": BOOSTING | {"start": 0, "rate": 1, "stages": 6, "maxDepth": 1},
    "weights": BOOSTING | {"rate": 0.1, "maxDepth": 2},
    "film": BOOSTING | {"loss": "log", "rate": 0.8, "maxDepth": 2},
    "dosage": BOOSTING | {"method": "newton", "start": 0.5, "rate": 0.3, "maxDepth": 2},
}
# Each has its classes (0 for a number), its features' levels (0 for numbers), and its keys.
LARGE = {
    "tree": (2, 0, {}),
    "tree, depth 16": (2, 0, {"maxDepth": 16}),
    "tree, depth 16, numbers": (0, 0, {"maxDepth": 16}),
    "tree, depth 16, 10 classes, entropy": (10, 0, {"maxDepth": 16, "criterion": "entropy"}),
    "ID3, 32 levels": (2, 32, ID3),
    "two sets of 12 levels": (2, 12, {}),
    "bagging": (2, 0, {"operation": "bagging"}),
    "bagging, 20 trees": (2, 0, {"operation": "bagging", "count": 20}),
    "boosting": (0, 0, BOOSTING),
    "boosting, 20 stages": (0, 0, BOOSTING | {"stages": 20}),
    "log loss, 20 stages": (2, 0, BOOSTING | {"stages": 20, "loss": "log"}),
    "AdaBoost, 20 stages": (2, 0, ADABOOST | {"stages": 20}),
}


def question(columns, keys):
    return {"table": {"columns": columns}, "target": list(columns)[-1], **keys}


def typed(cells):
    try:
        return list(map(float, cells))
    except ValueError:
        return cells


def noise(kinds, rows=500):
    """It makes the deepest trees."""
    if kinds:
        return [f"kind {random.randrange(kinds)}" for _ in range(rows)]
    return [round(random.gauss(0, 1), 4) for _ in range(rows)]


def main():
    service = warm_service()
    for name, keys in EXAMPLES.items():
        with (BOOKS / f"{name}.csv").open(newline="") as file:
            columns = {heading: typed(cells) for heading, *cells in zip(*csv.reader(file))}
        print(f"{name:<40}{1e3 * service.seconds([question(columns, keys)] * 51):>8.1f} ms")
    print("\n500 rows × 16 features")
    for name, (classes, levels, keys) in LARGE.items():
        tables = [
            {f"x{n}": noise(levels) for n in range(16)} | {"y": noise(classes)} for _ in range(3)
        ]
        print(f"{name:<40}{service.seconds([question(one, keys) for one in tables]):>8.2f} s")


if __name__ == "__main__":
    main()
