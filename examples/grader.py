"""Marks an answer to "which split should the root take?": python grader.py FEATURE THRESHOLD

`split` judges ties exactly, so every best split earns the mark, at any threshold that divides the
rows in the same way.
"""

import argparse

import trees_service

# Both features have a best split here, and their gains tie.
POINTS = [([1, 2], 0), ([2, 5], 0), ([3, 1], 0), ([4, 6], 1), ([5, 3], 0), ([6, 7], 1), ([7, 4], 1)]
QUESTION = {
    "rows": [{"id": f"r{i}", "x": x, "y": y} for i, (x, y) in enumerate(POINTS, 1)],
    "options": {
        "task": "classification",
        "criterion": "gini",
        "dimensions": 2,
        "maxDepth": 1,
        "minLeaf": 1,
        "mtry": 0,
        "seed": 0,
    },
}


def grade(question: dict, feature: int, threshold: float) -> tuple[bool, str]:
    """Whether `x[feature] <= threshold` is a best split, and feedback for the student."""
    request = {**question, "operation": "split", "feature": feature, "threshold": threshold}
    try:
        reply = trees_service.dispatch(request)
    except trees_service.InvalidRequest as error:
        if error.path not in ("/feature", "/threshold"):
            raise  # a fault in the question is not the student's
        return False, error.message
    if not reply["legal"]:
        return False, reply["reason"]
    if reply["optimal"]:
        return True, f"Correct: it gains {reply['gain']:.4g}, and no split gains more."
    best = " or ".join(f"x{split['feature']} <= {split['threshold']}" for split in reply["best"])
    return False, f"It gains {reply['gain']:.4g}, but {best} gains {reply['best'][0]['gain']:.4g}."


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("feature", type=int)
    parser.add_argument("threshold", type=float)
    answer = parser.parse_args()
    correct, feedback = grade(QUESTION, answer.feature, answer.threshold)
    print(feedback)
    raise SystemExit(0 if correct else 1)
