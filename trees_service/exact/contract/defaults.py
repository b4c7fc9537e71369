"""What a request gets when it leaves out `rows` or `options`, and what blank input gets."""

from typing import Any

OPTIONS: dict[str, Any] = {
    "task": "classification",
    "criterion": "gini",
    "dimensions": 2,
    "maxDepth": 3,
    "minLeaf": 1,
    "mtry": 0,
    "seed": 7,
}
STUMP_OPTIONS = OPTIONS | {"criterion": "error", "maxDepth": 1}
ROWS: list[dict[str, Any]] = [
    {"id": "s1", "x": [1, 1], "y": 0},
    {"id": "s2", "x": [2, 0], "y": 0},
    {"id": "s3", "x": [3, 1], "y": 1},
    {"id": "s4", "x": [4, 0], "y": 1},
    {"id": "s5", "x": [5, 1], "y": 0},
    {"id": "s6", "x": [6, 0], "y": 1},
]
DEMO: dict[str, Any] = {
    "operation": "boosting",
    "rows": [row | {"y": 2 * row["y"]} for row in ROWS],
    "options": OPTIONS | {"task": "regression", "criterion": "sse", "maxDepth": 1},
    "rate": 0.5,
    "stages": 3,
}
