import json
import os
import sys
from math import fsum
from pathlib import Path

import pytest

from tests.support import answer, run
from trees_service.checking.cases import cases
from trees_service.checking.check import check
from trees_service.checking.programs import Program, Run


class Altered(Program):
    """The reference in this process, with one function replaced: `change(original, *arguments)`."""

    def __init__(self, name="nodes", change=None):
        super().__init__([], 0)
        self.names = {"__name__": "altered"}
        exec(Path(os.environ["TREES_REFERENCE"]).read_text("utf-8"), self.names)
        original = self.names[name]
        self.names[name] = lambda *arguments: change(original, *arguments)

    def run(self, request):
        try:
            reply = self.names["dispatch"](json.loads(request))
        except (ValueError, OverflowError) as error:
            reply = {"error": str(error)}
        return Run(2 * ("error" in reply), json.dumps(reply).encode(), b"", False)


def last_best(_, splits):
    return max(reversed(splits), key=lambda split: split["gain"], default=None)


def fsum_risk(stats, rows, options):
    found = stats(rows, options)
    if found["mean"] is None or not 1e-9 < found["risk"] < 1e9:
        return found
    risk = fsum((row["y"] - found["mean"]) * (row["y"] - found["mean"]) for row in rows)
    return found | {"risk": risk, "impurity": risk / len(rows)}


def gini_from_squares(stats, rows, options):
    found = stats(rows, options)
    if not rows or options["criterion"] != "gini":
        return found
    impurity = 1 - sum((count / len(rows)) ** 2 for count in found["counts"])
    return found | {"impurity": impurity, "risk": impurity * len(rows)}


@pytest.mark.parametrize(
    "variant", [(), ("stats", fsum_risk), ("stats", gini_from_squares), ("best_split", last_best)]
)
def test_correct_programs_pass(reference, variant):
    outcome = check(Altered(*variant), 1e-9, exact=False)
    assert outcome.failure is None
    assert outcome.agreed == outcome.cases > 200


def test_exact_also_fails_another_tie_break(reference):
    assert check(Altered("best_split", last_best), 1e-9, exact=True).failure


def with_option(key, wrong):
    """`wrong` maps a value to the one used in its place."""

    def change(original, rows, options, *rest):
        if isinstance(options, dict) and type(options.get(key)) is int:
            options = options | {key: wrong.get(options[key], options[key])}
        return original(rows, options, *rest)

    return change


def tied_leaf_is_one(stats, rows, options):
    found = stats(rows, options)
    return found | {"value": 1} if found["probability"] == 0.5 else found


def in_nats(stats, rows, options):
    found = stats(rows, options)
    return found | {
        "impurity": found["impurity"] * (0.693 if options["criterion"] == "entropy" else 1)
    }


def whole_loss(boosting, *arguments):
    found = boosting(*arguments)
    return found | {
        "loss": found["loss"] | {"value": found["loss"]["value"] and found["loss"]["value"] * 2}
    }


BUGS = {
    "ties go right": ("predict", lambda f, tree, x: f(tree, f(tree, x) and [v + 1e-9 for v in x])),
    "a tied leaf is 1": ("stats", tied_leaf_is_one),
    "entropy in nats": ("stats", in_nats),
    "the worst split": (
        "best_split",
        lambda _, splits: min(splits, key=lambda s: s["gain"], default=None),
    ),
    "the last gap is missed": ("candidates", lambda f, *arguments: f(*arguments)[:-1]),
    "minLeaf is ignored": ("evaluate_split", with_option("minLeaf", {2: 1, 3: 1})),
    "depth stops at 4": ("train_tree", with_option("maxDepth", {5: 4})),
    "mtry is ignored": ("train_tree", with_option("mtry", {1: 0})),
    "a signed generator": ("lcg", lambda f, seed: (state % 2**31 for state in f(seed))),
    "a tied vote is 1": (
        "aggregate",
        lambda f, votes, task: f(votes + [1] * (2 * sum(votes) == len(votes) > 0), task),
    ),
    "the loss is not halved": ("boosting", whole_loss),
    "alpha is doubled": (
        "prune_tree",
        lambda f, tree, a: f(tree, 2 * a if isinstance(a, float) and 0 < a < 5 else a),
    ),
    "true is an integer": (
        "integer",
        lambda f, value, *rest: f(1 if value is True else value, *rest),
    ),
    "one tree too many is allowed": (
        "integer",
        lambda f, v, low, high, name: f(v, low, high + (name == "Tree count"), name),
    ),
}


@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_is_found_in_a_small_request(reference, bug):
    failure = check(Altered(*BUGS[bug]), 1e-9, exact=False).failure
    assert failure.kind == "difference"
    assert failure.expected != failure.got
    assert len(failure.request.get("rows", [])) <= 8


def test_the_requests_reach_the_errors():
    assert len({answer(request).get("error") for request in cases(to_the_bit=True)}) > 28


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("import time; time.sleep(60)", "hang"),
        ("raise KeyError('oops')", "crash"),
        ("print('debug'); print('{}')", "junk"),
        ("while True: print('y' * 999)", "junk"),
        ("print('{}')", "difference"),
    ],
)
def test_a_program_that_misbehaves_is_reported_as_such(code, kind):
    seconds = 0.5 if kind == "hang" else 30
    result = run(
        b"", "check", "--json", "--timeout", seconds, "--", sys.executable, "-S", "-c", code
    )
    assert (result.returncode, result.stderr) == (1, b"")
    assert json.loads(result.stdout)["failure"]["kind"] == kind


def test_a_program_that_cannot_start_is_an_error():
    result = run(b"", "check", "--", "no-such-program")
    assert result.returncode == 2
    assert b"no-such-program" in result.stderr
