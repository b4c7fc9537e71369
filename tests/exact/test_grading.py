from copy import deepcopy
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.exact.student import Student
from tests.support import answer, json_lines, nodes, request_for, validator
from trees_service import dispatch

KINDS = ["tree", "bagging", "boosting"]


def grade(question, given, **keys):
    return dispatch({"operation": "grade", "question": question, "answer": given, **keys})


def faults(question, given):
    return [(fault["path"], fault["code"]) for fault in grade(question, given)["faults"]]


def exercise(kind, seed):
    return dispatch({"operation": "exercise", "kind": kind, "seed": seed})["question"]


def tied_question(kind, chance):
    """Few distinct values, so that most have ties."""
    criterion = "sse" if kind == "boosting" else chance.choice(["gini", "entropy", "sse"])
    width, size = chance.randint(1, 3), chance.randint(2, 10)
    xs = [[chance.randint(1, 5) / 10 for _ in range(width)] for _ in range(size)]
    ys = [chance.randint(0, 4) / 10 if criterion == "sse" else chance.randint(0, 1) for _ in xs]
    own = {
        "tree": {},
        "bagging": {"seed": chance.getrandbits(32), "count": chance.randint(1, 4)},
        "boosting": {"rate": chance.choice([0.1, 0.5, 1]), "stages": chance.randint(1, 3)},
    }
    return request_for(
        xs,
        ys,
        criterion,
        depth=chance.randint(1, 3),
        min_leaf=chance.choice([1, 1, 2]),
        mtry=0 if kind == "boosting" else chance.randint(0, width),
        operation=kind,
        **own[kind],
    )


@pytest.mark.parametrize("kind", KINDS)
@given(seed=st.integers(0, 2**32))
def test_any_tie_break_is_correct_and_so_is_our_own_reply(kind, seed):
    question = tied_question(kind, chance := Random(seed))
    right = {"correct": True, "score": 1, "faults": [], "unanswered": []}
    assert grade(question, Student(question, chance).answer(), tolerance=0) == right
    assert grade(question, own := dispatch(question | {"ties": "exact"}), tolerance=0) == right
    if kind == "bagging":
        assert grade(question, {"oobMetric": own["oobMetric"]["value"]})["correct"]


def split(feature, threshold, left, right, **figures):
    sides = [side if isinstance(side, dict) else {"value": side} for side in (left, right)]
    return {
        "feature": feature,
        "threshold": threshold,
        "left": sides[0],
        "right": sides[1],
    } | figures


EXAM = request_for(
    [[1, 7], [2, 5], [3, 8], [3.5, 6], [4, 6], [5, 7], [6, 8], [7, 6]],
    [0, 0, 0, 1, 0, 1, 1, 1],
    depth=2,
    featureNames=["hours", "sleep"],
    classNames=["no", "yes"],
)
BELOW = split("hours", 4.5, 0, 1)


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (split("Hours", 3.25, "no", BELOW, impurity=0.5, gain=0.3), []),
        (split(0, 3, 0, split(0, 4.9, 1, 1)), []),
        (split(0, 3.25, 1, BELOW), [("/tree/left/value", "wrong_value")]),
        (split(0, 3.25, 0, 1), [("/tree/right", "stopped_early")]),
        (split(0, 3.25, split(0, 1.5, 0, 0), BELOW), [("/tree/left", "no_gain")]),
        (split(0, 3.25, 0, split(0, 6.5, 1, 1)), [("/tree/right", "not_best")]),
        (split(0, 3.25, 0, split(0, 9, 1, 1)), [("/tree/right", "illegal_split")]),
        (
            split(0, 3.25, 0, split(0, 4.5, split(0, 3.7, 1, 0), 1)),
            [("/tree/right/left", "too_deep")],
        ),
        (split(0, 1.5, 0, split(0, 4.5, 0, 1)), [("/tree", "not_best")]),
        (split(0, 3.25, 0, BELOW, gain=0.2), [("/tree/gain", "wrong_gain")]),
        (split(0, 3.25, 0, BELOW, impurity=0.6, gain=0.4), [("/tree/impurity", "wrong_impurity")]),
    ],
)
def test_a_slip_in_a_tree_is_one_fault(tree, expected):
    assert faults(EXAM, {"tree": tree}) == expected


def test_a_feature_that_was_not_drawn_is_a_fault():
    question = request_for([[1, 1], [2, 2]], [0, 1], mtry=1)
    other = 1 - dispatch(question)["tree"]["split"]["feature"]
    assert faults(question, {"tree": split(other, 1.5, 0, 1)}) == [("/tree", "feature_not_drawn")]


@pytest.mark.parametrize("kind", ["bagging", "boosting"])
@pytest.mark.parametrize("seed", range(15))
def test_a_slip_is_carried_forward(kind, seed):
    def wrong_leaf(stage, tree):
        if stage == 0:
            leaf = tree["left"]
            leaf["value"] = 1 - leaf["value"] if kind == "bagging" else leaf["value"] + 3

    question = exercise(kind, seed)
    given = Student(question, Random(seed), wrong_leaf).answer()
    assert faults(question, given) == [("/trees/0/left/value", "wrong_value")]


@pytest.mark.parametrize(
    ("kind", "spoil", "expected"),
    [
        (
            "bagging",
            lambda a: a.update(oobMetric=a["oobMetric"] + 0.1),
            ("/oobMetric", "wrong_oob"),
        ),
        ("bagging", lambda a: (a["trees"].pop(), a.pop("oobMetric")), ("/trees", "wrong_count")),
        ("boosting", lambda a: a.update(loss=2 * a["loss"]), ("/loss", "wrong_loss")),
        (
            "boosting",
            lambda a: a["predictions"].__setitem__(2, 99),
            ("/predictions/2", "wrong_prediction"),
        ),
        (
            "boosting",
            lambda a: a.update(predictions=[99] * 6),
            ("/predictions", "wrong_prediction"),
        ),
        (
            "boosting",
            lambda a: a["trees"][0]["left"].update(value=99),
            ("/trees/0/left/value", "wrong_value"),
        ),
    ],
)
def test_a_slip_in_an_ensemble_is_one_fault(kind, spoil, expected):
    question = exercise(kind, "slips")
    spoil(given := Student(question, Random(0)).answer())
    assert faults(question, given) == [expected]
    assert 0.5 < grade(question, given)["score"] < 1


def test_the_answer_is_revealed_only_when_asked_for():
    given = {"tree": split(0, 1.5, 0, split(0, 4.5, 0, 1))}
    (hidden,), (shown,) = (grade(EXAM, given, reveal=one)["faults"] for one in (False, True))
    assert "3.25" not in str(hidden)
    assert shown == hidden | {"expected": [{"feature": 0, "threshold": at} for at in (3.25, 4.5)]}
    validator("grade.reply").validate(grade(EXAM, given, reveal=True))


@pytest.mark.parametrize(
    ("given", "path"),
    [
        ({}, "/answer"),
        ({"tree": []}, "/answer/tree"),
        ({"tre": {}}, "/answer/tre"),
        ({"tree": {"value": "maybe"}}, "/answer/tree/value"),
        ({"tree": split("age", 1, 0, 1)}, "/answer/tree/feature"),
        ({"tree": split(2, 1, 0, 1)}, "/answer/tree/feature"),
        ({"tree": split(0, "1", 0, 1)}, "/answer/tree/threshold"),
        ({"tree": split(0, 1, 0, {"feature": 0})}, "/answer/tree/right/threshold"),
    ],
)
def test_a_malformed_answer_is_an_error_with_a_path(given, path):
    reply = answer({"operation": "grade", "question": EXAM, "answer": given, "requestId": 1})
    assert reply["path"] == path


def test_a_broken_question_is_named():
    question = deepcopy(EXAM)
    question["rows"][1]["x"] = [1]
    reply = answer({"operation": "grade", "question": question, "answer": {}, "requestId": 1})
    assert reply["path"].startswith("/question/rows/1")


@pytest.mark.parametrize("kind", KINDS)
def test_exercises_differ_and_have_one_answer(kind):
    questions = [exercise(kind, seed) for seed in range(25)]
    assert len({str(question["rows"]) for question in questions}) == 25
    assert exercise(kind, "7") == questions[7]
    for question in questions:
        assert all(
            type(v) is int and 0 <= v < 20 for r in question["rows"] for v in [*r["x"], r["y"]]
        )
        # The student's only freedom left is where in a gap the threshold lies.
        chances = [Random(seed) for seed in range(4)]
        for chance in chances:
            chance.choice = lambda among, pick=chance.choice: (
                pick(among) if isinstance(among[0], tuple) else among[-1]
            )
        assert len({str(Student(question, chance).answer()) for chance in chances}) == 1


def test_an_exercise_has_no_tied_leaf():
    for seed in range(40):
        leaves = [n for n in nodes(dispatch(exercise("tree", seed))["tree"]) if not n["split"]]
        assert all(leaf["stats"]["probability"] != 0.5 for leaf in leaves)


def test_swapped_sides_and_a_forgotten_rate_are_one_fault_each():
    assert faults(EXAM, {"tree": split(0, 3.25, BELOW, 0)}) == [("/tree", "sides_swapped")]
    question = exercise("boosting", "s1042")
    given = Student(question | {"rate": 1}, Random(0)).answer()
    assert faults(question, given) == [("/trees", "rate_left_out")]


def test_padding_earns_nothing():
    near_miss, padded = split(0, 3.25, 0, split(0, 6.5, 1, 1)), {"value": 0}
    for _ in range(30):
        padded = split(0, 100, padded, 0, impurity=0.5, gain=0)
    assert grade(EXAM, {"tree": padded})["score"] == 0
    assert grade(EXAM, {"tree": near_miss})["score"] == 0.8


def test_a_guess_with_no_working_is_not_complete():
    made = dispatch({"operation": "exercise", "kind": "bagging", "seed": 1})
    guess = {"oobMetric": dispatch(made["question"])["oobMetric"]["value"]}
    assert grade(made, guess)["correct"]
    marks = grade(made, guess, complete=True)
    assert [fault["path"] for fault in marks["faults"]] == ["/trees"] and marks["score"] < 0.2


def test_a_released_seed_keeps_its_question():
    for case in json_lines("exercises.jsonl"):
        assert dispatch(case["request"]).items() >= case["reply"].items()
