from copy import deepcopy
from math import exp
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.exact.student import Student
from tests.exact.tables import METHODS, question_for, random_question, textbook
from tests.support import answer, request_for, validator
from trees_service import ServiceError, dispatch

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


def is_right(question, given, **keys):
    marks = grade(question, given, **keys)
    assert (marks["faults"], marks["unanswered"], marks["ignored"]) == ([], [], [])
    return (marks["correct"], marks["score"]) == (True, 1)


@pytest.mark.parametrize("kind", KINDS)
@given(seed=st.integers(0, 2**32))
def test_any_tie_break_is_correct_and_so_is_our_own_reply(kind, seed):
    question = tied_question(kind, chance := Random(seed))
    assert is_right(question, Student(question, chance).answer(), tolerance=0)
    assert is_right(question, own := dispatch(question | {"ties": "exact"}), tolerance=0)
    if kind == "bagging":
        assert grade(question, {"oobMetric": own["oobMetric"]["value"]}, complete=False)["correct"]


@pytest.mark.parametrize("method", METHODS)
@given(seed=st.integers(0, 2**32))
def test_every_method_is_marked_with_its_working(method, seed):
    question = random_question(method, chance := Random(seed))
    given = Student(question, chance).answer(working=True)
    assert is_right(question | {"ask": ["impurity", "gain", "gains"]}, given, tolerance=1e-9)
    assert is_right(question, dispatch(question), tolerance=1e-9)
    validator("grade.request").validate(
        {"operation": "grade", "question": question, "answer": given}
    )


@pytest.mark.parametrize("method", METHODS)
@given(seed=st.integers(0, 2**32))
def test_the_answer_to_other_settings_is_marked_without_fail(method, seed):
    question = random_question(method, chance := Random(seed))
    other = question | {"maxDepth": chance.randint(0, 3), "minLeaf": chance.randint(1, 2)}
    other |= chance.choice([{}, {"maxLeaves": 2}, {"splits": "multiway"}, {"splits": "binary"}])
    marks = grade(question, Student(other, chance).answer(working=True), reveal=True)
    validator("grade.reply").validate(marks)
    assert 0 <= marks["score"] <= 1 and marks["correct"] == (marks["score"] == 1)
    earned = sum(part["earned"] for part in marks["parts"].values())
    assert marks["score"] == pytest.approx(max(earned, 0))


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
        (split(0, 3.25, 0, 1), []),  # both leaves of the split that is left out may say yes
        ({"value": 0}, [("/tree", "stopped_early")]),
        (split(0, 3.25, split(0, 1.5, 0, 0), BELOW), [("/tree/left", "no_gain")]),
        (split(0, 3.25, 0, split(0, 6.5, 1, 1)), [("/tree/right", "not_best")]),
        (split(0, 3.25, 0, split(0, 9, 1, 1)), [("/tree/right", "illegal_split")]),
        (
            split(0, 3.25, 0, split(0, 4.5, split(0, 3.7, 1, 0), 1)),
            [("/tree/right/left", "too_deep")],
        ),
        (split(0, 1.5, 0, split(0, 4.5, 0, 1)), [("/tree", "not_best")]),
        (split(0, 3.25, 0, BELOW, gain=0.1), [("/tree/gain", "wrong_gain")]),
        (split(0, 3.25, 0, BELOW, gain=0.2), [("/tree/gain", "impurity_as_gain")]),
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
        ("bagging", lambda a: a["trees"].append(a["trees"][0]), ("/trees", "wrong_count")),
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
        ({"tree": split(0, "1,250", 0, 1)}, "/answer/tree/threshold"),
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
    assert grade(EXAM, {"tree": near_miss})["score"] == 0.7


def test_a_guess_with_no_working_is_not_complete():
    made = dispatch({"operation": "exercise", "kind": "bagging", "seed": 1})
    guess = {"oobMetric": dispatch(made["question"])["oobMetric"]["value"]}
    assert grade(made, guess, complete=False)["correct"]
    marks = grade(made, guess)
    assert [fault["path"] for fault in marks["faults"]] == ["/trees"] and marks["score"] < 0.2


def test_figures_may_be_written_as_people_write_them():
    question = request_for([1, 2, 3, 4], [-1, 0, 1, 1], "sse", depth=1, min_leaf=2)
    for left, right, at in (
        ("-1/2", "100%", "2,5"),
        ("−0.5", " 1 ", "5/2"),
        ("-50 %", "1.", "25e-1"),
    ):
        assert is_right(question, {"tree": split(0, at, left, right)})
    for junk in "1/0", "nan", "1e999", "one", "1/2/3", True, "٣":
        with pytest.raises(ServiceError, match="should be a number"):
            grade(question, {"tree": split(0, 2.5, junk, 1)})
    assert is_right(EXAM, {"tree": split("hours", "3.25", "0", {"value": "Yes"})})


def test_an_unknown_key_is_listed_and_costs_nothing():
    marks = grade(EXAM, {"name": "s1", "tree": split(0, 3.25, 0, BELOW, note="easy")})
    assert (marks["score"], marks["ignored"]) == (1, ["/answer/name", "/answer/tree/note"])


def test_a_short_answer_names_its_classes_and_levels():
    tennis = textbook("tennis", criterion="entropy", splits="multiway")
    sunny = {"feature": "Humidity", "children": {"High": "No", "normal": "Yes"}}
    rain = {"feature": "Wind", "levels": ["Weak"], "left": "Yes", "right": "No"}
    root = {"feature": "Outlook", "children": {"Sunny": sunny, "Overcast": "Yes", "Rain": rain}}
    assert is_right(tennis, {"tree": root | {"gains": {"Outlook": 0.247, "Wind": "0.048"}}})
    in_two = {"feature": "Outlook", "levels": ["Overcast"], "left": "Yes", "right": "No"}
    assert faults(tennis | {"maxDepth": 1}, {"tree": in_two}) == [("/tree", "illegal_split")]
    del root["children"]["Overcast"]
    assert faults(tennis, {"tree": root}) == [("/tree/children/Overcast", "unanswered")]
    signs = question_for({"x": [1, 2], "y": [1, -1]})
    assert is_right(signs, {"tree": split("x", 1.5, 1, "-1")})


def test_a_fault_is_placed_in_the_sheets_own_words():
    def wheres(question, given):
        return [fault["where"] for fault in grade(question, given)["faults"]]

    def other_feature(stage, tree):
        tree["feature"] ^= stage == 1

    bagging, boosting = exercise("bagging", "s1000"), exercise("boosting", "s1000")
    assert (
        wheres(bagging, Student(bagging, None, other_feature).answer())[0] == "bag 2, first split"
    )
    given = Student(boosting).answer()
    given["predictions"][1] = given["predictions"][3] = 99
    assert wheres(boosting, given) == ["rows r2 and r4"]
    assert wheres(EXAM, {"tree": split(0, 3.25, 1, BELOW)}) == ["leaf under hours <= 3.25"]


def test_working_that_is_asked_for_earns_marks():
    question, tree = EXAM | {"ask": ["gain"]}, split(0, 3.25, 0, BELOW)
    assert grade(question, {"tree": tree})["score"] == 0.8
    marks = grade(question, {"tree": tree | {"gain": 0.3}})
    assert marks["parts"]["working"] == {"earned": 0.1, "possible": 0.2}
    assert [fault["path"] for fault in marks["faults"]] == ["/tree/right/gain"]
    with pytest.raises(ServiceError, match='no figure "loss"'):
        grade(EXAM | {"ask": ["loss"]}, {"tree": tree})


def test_the_limits_on_size_are_marked():
    steps = question_for({"x": [1, 2, 3, 4], "y": [0, 4, 20, 21]}, criterion="sse", maxLeaves=3)
    low, high = split("x", 1.5, 0, 4), split("x", 3.5, 20, 21)
    assert is_right(steps, {"tree": split("x", 2.5, low, 20.5)})
    assert faults(steps, {"tree": split("x", 2.5, 2, high)}) == [("/tree/left", "stopped_early")]
    assert faults(steps, {"tree": split("x", 2.5, low, high)}) == [
        ("/tree/right", "too_many_leaves")
    ]
    dosage = textbook(
        "dosage", "boosting", method="newton", start=0.5, maxDepth=2, stages=1, ask=[]
    )
    whole = {"trees": Student(dosage).answer()["trees"]}
    assert is_right(dosage | {"minGain": 130}, whole)  # the weak root has a strong split below it
    assert faults(dosage | {"minGain": 150}, whole) == [("/trees/0", "small_gain")]
    assert is_right(dosage | {"minGain": 150}, {"trees": [-1]})
    assert faults(dosage | {"minGain": 130}, {"trees": [-1]}) == [("/trees/0", "stopped_early")]


def test_adaboost_goes_on_from_the_students_own_figures():
    question = textbook("ten_points", "adaboost", stages=2)
    given = Student(question).answer()
    given["alphas"][0] = 0.9
    assert faults(question, given) == [("/alphas/0", "wrong_alpha")]
    raised = [exp(0.9) if row in (6, 7, 8) else exp(-0.9) for row in range(10)]
    given["weights"][0] = [weight / sum(raised) for weight in raised]
    columns = {"w": given["weights"][0]} | question["table"]["columns"]
    later = Student(question_for(columns, "adaboost", stages=1, weights="w")).answer()
    given = {key: [given[key][0], *later[key]] for key in given}
    assert faults(question, given) == [("/alphas/0", "wrong_alpha")]


@pytest.mark.parametrize("leaves", [(0, 0), (1000, -1000)])
def test_wrong_figures_do_not_make_a_repeated_split_right(leaves):
    for seed in range(20):
        question = exercise("boosting", seed)
        tree = Student(question).answer()["trees"][0]
        tree["left"], tree["right"] = leaves
        assert ("/trees/1", "not_best") in faults(question, {"trees": [tree, tree]})


def test_adaboost_cannot_be_cut_short():
    for seed in range(20):
        question = exercise("adaboost", seed)
        right = Student(question).answer()
        first = {key: entries[:1] for key, entries in right.items()}
        copied = {key: entries * 3 for key, entries in first.items()} | {
            "weights": [[0.125] * 8] * 3
        }
        assert grade(question, copied)["score"] < 0.55
    halves = question_for({"x": list(range(8)), "y": [0, 0, 1, 0, 1, 1, 0, 1]}, "adaboost")
    coin = {
        "trees": [split("x", 1.5, 0, 0)],
        "errors": [0.5],
        "alphas": [0],
        "weights": [[0.125] * 8],
    }
    assert grade(halves, coin)["score"] < 0.4


def test_adaboost_that_ends_at_no_error_needs_no_alpha():
    question, stump = (
        question_for({"x": [1, 2], "y": [0, 1]}, "adaboost"),
        split("x", 1.5, -1, "+1"),
    )
    assert is_right(question, {"trees": [stump], "errors": [0]})
    assert is_right(question, {"trees": [stump, None, {}], "errors": [0, None], "alphas": ["∞"]})


@pytest.mark.parametrize("kind", ["bagging", "adaboost"])
def test_a_miscopied_class_is_one_fault(kind):
    for seed in range(20):
        given = Student(question := exercise(kind, seed)).answer()
        leaf = given["trees"][0]["left"]
        leaf["value"] = 1 - int(leaf["value"])
        assert faults(question, given) == [("/trees/0/left/value", "wrong_value")]


def test_a_miscopied_threshold_is_one_fault_and_two_conventions_are_two():
    question = exercise("boosting", "s1042")
    given = Student(question).answer()
    given["trees"][0]["threshold"] += 20
    assert faults(question, given) == [("/trees/0", "miscopied_threshold")]
    given = Student(question).answer()
    for tree in given["trees"]:
        tree["left"], tree["right"] = (tree[side]["value"] / 2 for side in ("right", "left"))
    assert [code for _, code in faults(question, given)] == ["sides_swapped", "leaves_scaled"]


def test_a_lone_leaf_is_marked_however_many_splits_tie():
    columns = {f"x{n}": [n * row for row in range(60)] for n in range(1, 9)}
    columns["y"] = [int(row in (3, 9, 16, 24, 33, 43, 52)) for row in range(60)]
    assert faults(question_for(columns, maxDepth=16), {"tree": 0}) == [("/tree", "stopped_early")]


def test_a_number_that_names_no_class_is_not_taken_for_its_place():
    question = question_for({"x": [1, 2], "y": ["1.0", "2.0"]})
    assert is_right(question, {"tree": split("x", 1.5, 1, 2.0)})
    assert faults(question, {"tree": split("x", 1.5, 0, 2)}) == [
        ("/tree/left/value", "wrong_value")
    ]


def test_practice_marking_still_needs_every_tree():
    question = exercise("boosting", 1)
    given = {"trees": Student(question).answer()["trees"][:1]}
    assert [one["code"] for one in grade(question, given, complete=False)["faults"]] == [
        "wrong_count"
    ]
    assert not grade(EXAM, {"tree": {}}, complete=False)["correct"]
