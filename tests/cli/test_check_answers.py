"""`check --answers`, on a student's program that shares no code with the service."""

import re
import sys
from statistics import fmean

import pytest

from tests.cli.stand_ins import StandIn
from tests.support import ROOT, answer, request_for, run
from trees_service.checking.check import check
from trees_service.checking.homework import homework
from trees_service.checking.marking import AnswerJudge
from trees_service.checking.rounding import rounding_may_decide
from trees_service.render.html import page_of
from trees_service.render.reports import checking
from trees_service.render.text import text_of

EXAMPLE = (ROOT / "examples" / "student_tree.py").read_text("utf-8")
# Without its guard against rounding, which few students think of; and with ensembles.
SOURCE = (
    EXAMPLE.replace(" + 1e-9", "")
    + """
def predict(node, x):
    while "value" not in node:
        node = node["left" if x[node["feature"]] <= node["threshold"] else "right"]
    return node["value"]

def bagging(rows, options, bags, **_):
    by_id, scores = {row["id"]: row for row in rows}, []
    trees = [grow([by_id[name] for name in bag], options) for bag in bags]
    for row in rows:
        votes = [predict(tree, row["x"]) for tree, bag in zip(trees, bags) if row["id"] not in bag]
        if votes and options["criterion"] == "sse":
            scores.append((fmean(votes) - row["y"]) ** 2)
        elif votes:
            scores.append(max(votes, key=votes.count) == row["y"])
    return {"trees": trees, "oobMetric": fmean(scores) if scores else None}

def boosting(rows, options, rate, stages, **_):
    now, trees = [fmean(row["y"] for row in rows)] * len(rows), []
    for _ in range(stages):
        trees.append(grow([row | {"y": row["y"] - p} for row, p in zip(rows, now)], options))
        now = [p + rate * predict(trees[-1], row["x"]) for row, p in zip(rows, now)]
    loss = fmean((row["y"] - p) ** 2 for row, p in zip(rows, now)) / 2
    return {"trees": trees, "predictions": now, "loss": round(loss, 3)}

def tree(rows, options, **_):
    return {"tree": grow(rows, options)}
"""
)


def student(old="", new=""):
    assert old in SOURCE
    names = {"__name__": "student", "fmean": fmean}
    exec(SOURCE.replace(old, new), names)
    return lambda request: names[request["operation"]](**request)


def checked(reply, *only):
    return check(StandIn(reply), AnswerJudge(0.005), only)


@pytest.mark.parametrize(
    "variant",
    [
        (),
        ("gain > best_gain", "gain > 0 and gain >= best_gain"),
        ("1 - sum(p * p for p in shares)", "sum(p * (1 - p) for p in shares)"),
        ("sum((y - mean) ** 2 for y in ys) / len(ys)", "fmean(y * y for y in ys) - mean * mean"),
        ("(low + high) / 2", "low"),
    ],
)
def test_a_right_program_agrees_however_it_rounds_and_breaks_ties(variant):
    outcome = checked(student(*variant))
    assert (outcome["failure"], outcome["agreed"]) == (None, outcome["cases"])
    assert list(outcome["operations"]) == ["tree", "bagging", "boosting"]
    assert 0 < outcome["byTieBreak"] < outcome["cases"]


def test_the_services_own_replies_agree_with_no_other_tie_break():
    outcome = checked(lambda request: answer(request | {"ties": "exact"}))
    assert (outcome["failure"], outcome["byTieBreak"]) == (None, 0)


def test_the_references_replies_agree(reference):
    assert checked(reference)["failure"] is None


@pytest.mark.parametrize(
    ("operation", "old", "new", "code"),
    [
        ("tree", "len(side) / len(rows) *", "0.5 *", "not_best"),
        ("tree", "depth >= ", "depth > ", "too_deep"),
        ("tree", '< options["minLeaf"]', "< 1", "illegal_split"),
        ("tree", "None, 0\n", "None, -1\n", "no_gain"),
        ("tree", 'criterion == "gini"', "True", "not_best"),
        ("tree", 'range(options["dimensions"])', "[0]", "not_best|stopped_early"),
        ("tree", "max(ys, key=ys.count)", "ys[0]", "wrong_value"),
        (
            "bagging",
            "for name in bag]",
            "for name in dict.fromkeys(bag)]",
            "wrong_value|stopped_early",
        ),
        ("bagging", ' if row["id"] not in bag', "", "wrong_oob"),
        ("boosting", "p + rate *", "p +", "rate_left_out"),
        ("boosting", "round(loss, 3)", "2 * loss", "wrong_loss"),
        ("boosting", "range(stages)", "range(stages + 1)", "wrong_count"),
        ("boosting", '"predictions": now, ', "", "unanswered"),
    ],
)
def test_a_typical_bug_is_named_on_a_few_rows(operation, old, new, code):
    outcome = checked(student(old, new), operation)
    failure = outcome["failure"]
    assert failure["code"] in code.split("|")
    assert len(failure["request"]["rows"]) <= 7
    assert failure["where"] in text_of(checking.check(outcome)).lower()


def test_a_fault_says_what_was_expected():
    outcome = checked(student("depth >= ", "depth > "), "tree")
    assert "  expected  a leaf\n  got       x0 <= " in text_of(checking.check(outcome))


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        ({}, "shape"),
        ({"tree": [1]}, "shape"),
        ({"tree": {"feature": 9, "threshold": 1, "left": 0, "right": 1}}, "shape"),
        ({"tree": {"value": float("nan")}}, "shape"),
        ({"tree": {"value": 10**30}}, "fault"),
        ({"tree": {"label": 10**30}}, "fault"),
        ({"error": "not implemented"}, "refusal"),
    ],
)
def test_an_odd_answer_is_reported(reply, kind):
    outcome = checked(lambda _: reply, "tree")
    assert (outcome["failure"]["kind"], outcome["agreed"]) == (kind, 0)
    assert "It printed:" in text_of(checking.check(outcome))


def test_the_programs_text_stays_text():
    report = checking.check(checked(lambda _: {"tree": {"<script>\x1b[2J": "<img>"}}, "tree"))
    assert "\x1b" not in text_of(report)
    assert "&lt;script&gt;" in page_of([report])
    assert "<img>" not in page_of([report])


def test_homework_is_valid_and_draws_nothing():
    for request in homework():
        assert "error" not in answer(request)
        assert request["options"]["mtry"] == 0
        assert len(request.get("bags", ())) == request.get("count", 0)


def test_a_truly_zero_gain_is_left_to_rounding():
    xs = [1, 1, 1, 2, 2, 2]
    assert rounding_may_decide(request_for(xs, [0, 0, 1, 0, 0, 1], operation="tree"))
    assert not rounding_may_decide(request_for(xs, [0, 0, 1, 0, 1, 1], operation="tree"))


def test_homework_may_cover_one_criterion(tmp_path):
    guard = 'assert options["criterion"] == "gini"'
    source = re.sub(r"(def grow\(.*\n)", rf"\1    {guard}\n", EXAMPLE)
    (program := tmp_path / "gini_only.py").write_text(source, "utf-8")
    assert guard in source

    def status(*flags):
        return run(b"", "check", "--answers", *flags, "--", sys.executable, program).returncode

    assert status("--only", "tree", "--criterion", "gini") == 0
    assert status("--only", "tree", "--criterion", "gini", "entropy") == 1
    assert status("--only", "boosting", "--criterion", "gini") == 2
