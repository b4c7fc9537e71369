"""Simulated students of each kind get the scores that docs/grading.md promises."""

from copy import deepcopy
from functools import cache
from random import Random
from statistics import mean

import pytest

from tests.exact.student import Student
from trees_service import dispatch

KINDS = ["tree", "id3", "bagging", "boosting", "adaboost"]
EXERCISES = 200


@cache
def questions(kind):
    request = {"operation": "exercise", "kind": kind}
    return [dispatch(request | {"seed": f"s{1000 + n}"})["question"] for n in range(EXERCISES)]


@cache
def right_answers(kind):
    return [Student(question).answer(working=True) for question in questions(kind)]


def grade(question, answer):
    return dispatch({"operation": "grade", "question": question, "answer": answer})


def nodes(answer):
    """Of all its trees, parents first."""
    found = list(answer.get("trees") or [answer["tree"]])
    for node in found:
        found += node.get("children", {}).values()
        found += [node[side] for side in ("left", "right") if side in node]
    return found


def rounded(value):
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(rounded, value))
    return round(value, 3) if isinstance(value, float) else value


class Guesser(Student):
    """Takes `guess(cuts, best)` at the first `guesses` nodes, and does all else rightly."""

    def __init__(self, question, guess, guesses=1000):
        super().__init__(question)
        self.guess, self.guesses = guess, guesses

    def grow(self, rows, reaching, depth=0):
        if self.guesses <= 0:
            return super().grow(rows, reaching, depth)
        self.guesses -= 1
        noise, self.noise = self.noise, 0
        self.best_cuts = lambda node: self.guessed(node, noise)
        return super().grow(rows, reaching, depth)

    def guessed(self, node, noise):
        self.noise = noise
        del self.best_cuts
        best = self.best_cuts(node)
        # A gain of 1 makes the student split, though it never worked one out.
        return best and [self.guess(node.cuts, best)._replace(gain=1)]


@pytest.mark.parametrize("kind", KINDS)
def test_a_right_answer_to_three_decimals_scores_1(kind):
    for question, answer in zip(questions(kind), right_answers(kind)):
        marks = grade(question, rounded(answer))
        assert (marks["score"], marks["faults"]) == (1, [])


def test_a_leaf_may_stand_for_a_split_whose_leaves_agree():
    shortened = 0
    for question, answer in zip(questions("tree"), deepcopy(right_answers("tree"))):
        for node in nodes(answer):
            values = {node[side].get("value") for side in ("left", "right") if side in node}
            if len(values) == 1 and None not in values:
                node.clear()
                node["value"], shortened = values.pop(), shortened + 1
        assert grade(question, answer)["score"] == 1
    assert shortened >= 10


def swap_sides(question, answer):
    for node in nodes(answer):
        if "left" in node:
            node["left"], node["right"] = node["right"], node["left"]


def scale_leaves(question, answer):
    for node in nodes(answer):
        if "value" in node:
            node["value"] *= question["rate"]


def give_childrens_impurity(question, answer):
    for node in nodes(answer):
        if "gain" in node:
            node["gain"] = node["impurity"] - node["gain"]
        for name, gain in node.get("gains", {}).items():
            node["gains"][name] = node["impurity"] - gain


def give_error(question, answer):
    answer["oobMetric"] = 1 - answer["oobMetric"]


def give_accuracies(question, answer):
    answer["errors"] = [1 - error for error in answer["errors"]]


def drop_the_half(question, answer):
    answer["alphas"] = [2 * alpha for alpha in answer["alphas"]]


def leave_weights_unscaled(question, answer):
    pairs = zip(answer["weights"], answer["errors"])
    answer["weights"] = [[w * 2 * (e * (1 - e)) ** 0.5 for w in own] for own, e in pairs]


def test_a_blank_among_unscaled_weights_makes_no_other_weight_wrong():
    question, answer = questions("adaboost")[0], deepcopy(right_answers("adaboost")[0])
    leave_weights_unscaled(question, answer)
    answer["weights"][1][0] = None
    codes = [fault["code"] for fault in grade(question, answer)["faults"]]
    assert codes == ["weights_not_scaled", "unanswered"]


@pytest.mark.parametrize("weight", [1e308, 1e-320])
def test_a_vast_or_vanishing_weight_is_only_wrong(weight):
    question, answer = questions("adaboost")[0], deepcopy(right_answers("adaboost")[0])
    answer["weights"][0][:2] = [weight, weight]
    assert {fault["code"] for fault in grade(question, answer)["faults"]} == {"wrong_weight"}


@pytest.mark.parametrize(
    ("kind", "misread", "code"),
    [
        *((kind, swap_sides, "sides_swapped") for kind in KINDS if kind != "id3"),
        *((kind, give_childrens_impurity, "impurity_as_gain") for kind in KINDS),
        ("boosting", scale_leaves, "leaves_scaled"),
        ("bagging", give_error, "error_as_accuracy"),
        ("adaboost", give_accuracies, "accuracy_as_error"),
        ("adaboost", drop_the_half, "other_alpha"),
        ("adaboost", leave_weights_unscaled, "weights_not_scaled"),
    ],
)
def test_a_misread_convention_is_one_fault_that_names_it(kind, misread, code):
    seen = 0
    for question, answer in zip(questions(kind), deepcopy(right_answers(kind))):
        misread(question, answer)
        marks = grade(question, rounded(answer))
        if marks["faults"]:  # an accuracy of ½ is also the error
            seen += 1
            assert [fault["code"] for fault in marks["faults"]] == [code]
            assert 0.8 <= marks["score"] < 1
    assert seen > EXERCISES / 2


@pytest.mark.parametrize("ask", [[], ["impurity", "gain"]])
@pytest.mark.parametrize("kind", ["tree", "id3"])
def test_the_first_split_counts_for_more_than_every_figure(kind, ask):
    chance, careless, misled = Random(0), [], []

    def other(cuts, best):
        return chance.choice([cut for cut in cuts if cut not in best])

    for question, answer in zip(questions(kind), deepcopy(right_answers(kind))):
        question = question | {"ask": ask}
        for node in nodes(answer):
            node |= {key: 7 for key in ("impurity", "gain") if key in node}
        careless.append(grade(question, answer)["score"])
        answer = Guesser(question, other, 1).answer(working=bool(ask))
        answer["tree"].pop("gains", None)
        misled.append(grade(question, answer)["score"])
    assert 0.4 <= min(misled) <= max(misled) <= 0.7
    assert max(misled) < min(careless) <= max(careless) < 1


@pytest.mark.parametrize("is_random", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_bookkeeping_with_no_search_does_not_pass(kind, is_random):
    chance = Random(0)

    def guess(cuts, best):
        return chance.choice(cuts) if is_random else cuts[0]

    marked = [grade(question, Guesser(question, guess).answer()) for question in questions(kind)]
    assert mean(marks["score"] for marks in marked) <= 0.45
    codes = {fault["code"] for marks in marked for fault in marks["faults"]}
    assert codes <= {"not_best", "no_gain", "wrong_count"}
