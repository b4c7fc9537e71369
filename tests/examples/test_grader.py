import runpy
import subprocess
import sys

import pytest

from tests.support import ROOT
from trees_service import InvalidRequest

SCRIPT = ROOT / "examples" / "grader.py"
GRADER = runpy.run_path(SCRIPT)
grade, QUESTION = GRADER["grade"], GRADER["QUESTION"]


@pytest.mark.parametrize(("feature", "threshold"), [(0, 3.5), (1, 3.5), (0, 3), (1, 3.9)])
def test_every_tied_split_earns_the_mark(feature, threshold):
    # Gini 24/49 falls to 4/7 × 3/8.
    assert grade(QUESTION, feature, threshold) == (
        True,
        f"Correct: it gains {24 / 49 - 3 / 14:.4g}, and no split gains more.",
    )


@pytest.mark.parametrize(
    ("feature", "threshold", "feedback"),
    [
        (0, 1.5, "but x0 <= 3.5 or x1 <= 3.5 gains 0.2755"),
        (0, 9, "empty children are illegal"),
        (2, 1, "Feature must be"),
        (0, float("nan"), "Threshold must be"),
    ],
)
def test_other_answers_are_told_why(feature, threshold, feedback):
    correct, text = grade(QUESTION, feature, threshold)
    assert not correct
    assert feedback in text


def test_a_broken_question_is_not_marked():
    with pytest.raises(InvalidRequest):
        grade(QUESTION | {"rows": [{"id": "a", "x": [1], "y": 0}]}, 0, 1)


@pytest.mark.parametrize(("threshold", "status"), [("3.5", 0), ("1.5", 1)])
def test_the_exit_status_is_the_mark(threshold, status):
    result = subprocess.run([sys.executable, SCRIPT, "0", threshold], capture_output=True)
    assert (result.returncode, result.stderr) == (status, b"")
    assert b"gains" in result.stdout
