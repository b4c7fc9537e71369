"""The questions that `exercise` makes."""

from random import Random

import pytest

from tests.exact.student import Student
from tests.exact.tables import trees_of, walk
from tests.support import answer, json_lines, validator
from trees_service import dispatch

KINDS = ["tree", "id3", "bagging", "boosting", "adaboost"]


def exercise(kind, seed, **keys):
    return dispatch({"operation": "exercise", "kind": kind, "seed": seed, **keys})


def test_a_released_seed_keeps_its_question():
    for case in json_lines("exercises.jsonl"):
        assert dispatch(case["request"]).items() >= case["reply"].items()


@pytest.mark.parametrize("kind", KINDS)
def test_exercises_differ_and_have_one_answer(kind):
    questions = [exercise(kind, seed)["question"] for seed in range(25)]
    assert len(set(map(str, questions))) == 25
    assert exercise(kind, "7")["question"] == questions[7]
    for question in questions:
        rows = [[*row["x"], row["y"]] for row in question.get("rows", [])]
        assert all(type(cell) is int and 0 <= cell < 20 for row in rows for cell in row)
        # The student's only freedom left is where in a gap the threshold lies.
        chances = [Random(seed) for seed in range(4)]
        for chance in chances:
            chance.choice = lambda among, pick=chance.choice: (
                pick(among) if isinstance(among[0], tuple) else among[-1]
            )
        assert len({str(Student(question, chance).answer()) for chance in chances}) == 1


@pytest.mark.parametrize("kind", ["tree", "id3"])
def test_a_tree_has_two_splits_and_no_tied_leaf(kind):
    for seed in range(40):
        nodes = walk(dispatch(exercise(kind, seed)["question"])["tree"])
        assert sum(bool(node["split"]) for node in nodes) >= 2
        assert all(node["split"] or node["stats"]["probability"] != 0.5 for node in nodes)


@pytest.mark.parametrize("kind", KINDS)
def test_a_secret_changes_the_question_and_is_not_in_the_reply(kind):
    plain, one, other = (
        exercise(kind, "s1", **keys) for keys in ({}, {"secret": "xyzzy"}, {"secret": "b"})
    )
    assert len({str(reply["question"]) for reply in (plain, one, other)}) == 3
    assert one == exercise(kind, "s1", secret="xyzzy") and "xyzzy" not in str(one)
    asking = exercise(kind, "s1", ask=["gain"])
    assert asking["question"] == plain["question"] | {"ask": ["gain"]}
    assert "Also give the gain of each split." in asking["prompt"]


@pytest.mark.parametrize(
    ("kind", "settings", "said"),
    [
        ("tree", {"criterion": "entropy", "rows": 10, "maxDepth": 3}, "entropy in bits"),
        ("tree", {"criterion": "sse", "minLeaf": 2}, "at least 2"),
        ("tree", {"maxLeaves": 3}, "3 leaves at most"),
        ("id3", {"criterion": "gainRatio", "rows": 14}, "divided by the entropy"),
        ("id3", {"splits": "binary", "criterion": "gini"}, "two sets"),
        ("bagging", {"count": 1, "rows": 9}, "counts twice"),
        ("boosting", {"loss": "log", "rate": 0.8}, "log-odds"),
        ("boosting", {"method": "newton", "l2": 1, "minGain": 2, "start": 0.5}, "γ = 2"),
        ("adaboost", {"halfAlpha": False, "stages": 2}, "no factor of ½"),
        ("adaboost", {"criterion": "gini"}, "counts by its weight"),
        ("adaboost", {"minLeaf": 2}, "at least 2"),
        ("adaboost", {"ask": ["gain"]}, "may be negative"),
    ],
)
def test_a_teachers_settings_reach_the_question_and_its_prompt(kind, settings, said):
    reply = exercise(kind, "s1", **settings)
    validator("exercise.reply").validate(reply)
    question = reply["question"]
    assert (
        question | {"rows": len(question["table"]["columns"]["row"])}
    ).items() >= settings.items()
    assert said in reply["prompt"]
    assert all(tree["split"] for tree in trees_of(dispatch(question)))
    marks = dispatch(
        {"operation": "grade", "question": reply, "answer": Student(question).answer(working=True)}
    )
    assert marks["correct"]


def test_the_prompt_has_the_table_and_the_bags():
    reply = exercise("bagging", "s1")
    lines = [line.replace(",", "").split() for line in reply["prompt"].splitlines()]
    for row in reply["question"]["rows"]:
        assert [row["id"], *map(str, row["x"]), str(row["y"])] in lines
    drawn = dispatch(reply["question"])["trees"][1]["sample"]["draws"]
    assert ["Bag", "2:", *(draw["sourceId"] for draw in drawn)] in lines


@pytest.mark.parametrize(
    ("kind", "settings", "path"),
    [
        ("tree", {"stages": 2}, "/stages"),
        ("id3", {"criterion": "sse"}, "/criterion"),
        ("tree", {"ask": ["alphas"]}, "/ask"),
        ("tree", {"rows": 25}, "/rows"),
        ("tree", {"minLeaf": 5}, ""),
    ],
)
def test_settings_that_make_no_question_are_refused(kind, settings, path):
    assert answer({"operation": "exercise", "kind": kind, "seed": 1, **settings})["path"] == path
