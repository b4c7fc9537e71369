"""What a small request gets beyond the reference's reply, and what people get by default."""

import json
import re

import numpy as np
import pytest

import trees_service
from tests.support import answer, nodes, request_for, run
from trees_service import ServiceError, dispatch
from trees_service.render.text import as_text


@pytest.mark.parametrize("key", ["table", "data", "csv", "points", "x", "y", "Rows"])
def test_data_under_another_key_is_not_answered_from_the_built_in_rows(key):
    assert '"rows": [{"id"' in answer({key: [[1, 2]]})["error"]
    assert "tree" in answer(request_for([1, 2], [0, 1]) | {key: [[1, 2]]})


def test_text_says_what_was_not_the_users():
    text = as_text(request := {"maxDepth": 1}, dispatch(request))
    assert "built-in" in text
    assert "maxDepth" in text


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ({"options": {"maxDepth": 2}}, "all seven keys"),
        ({"operation": "baging"}, "bagging"),
        ({"rows": {}}, "should be a list"),
        ({"operation": "boosting", "rate": 1, "stages": 1}, '"task": "regression"'),
        ({"alpha": 11}, "pruneTo"),
    ],
)
def test_a_hint_comes_with_the_code_and_never_in_a_bare_error(request_, words):
    lines = "".join(json.dumps(request_ | more) + "\n" for more in ({}, {"requestId": 1}))
    bare, full = map(json.loads, run(lines).stdout.splitlines())
    assert list(bare) == ["error"]
    assert words in full["hint"]
    with pytest.raises(ServiceError, match=re.escape(words)):
        dispatch(request_)


def test_a_split_that_ties_but_for_rounding_is_optimal():
    points = [[1, 3], [1, 5], [5, 2], [2, 6], [4, 2], [6, 3]]
    boosting = {"operation": "boosting", "rate": 0.5, "stages": 2, "ties": "exact"}
    stage = dispatch(request_for(points, [10, 2, 0, 6, 4, 6], "sse", depth=1, **boosting))[
        "stages"
    ][1]
    question = request_for(points, stage["residuals"], "sse", operation="split", ties="exact")
    own = {key: stage["tree"]["split"][key] for key in ("feature", "threshold")}
    assert dispatch(question | own)["optimal"]
    assert not dispatch(question | {"feature": 0, "threshold": 5.5})["optimal"]


def test_people_get_exact_ties():
    table = {"x": [1, 1, 1, 2, 2, 2, 2, 2, 2], "y": [0.1, 0.2, 0.3, 0.3, 0.1, 0.2, 0.1, 0.3, 0.2]}
    assert trees_service.tree(table, "y")["tree"]["split"] is None
    request = json.loads(run("x,y\n1,0\n2,1\n", "tree", "-", "--target", "y", "--request").stdout)
    assert request["ties"] == "exact"


def test_rows_out_of_the_bag_follow_the_drawn_threshold_to_their_votes():
    xs = [0.1, 0.4, 0.7]
    seen = 0
    for seed in range(0, 2**32, 2**27):
        request = request_for(xs, [0, 1, 1], operation="bagging", seed=seed, count=1)
        reply = dispatch(request)
        if drawn := re.search(r"x0 <= (\S+)", as_text(request, reply)):
            split = reply["trees"][0]["tree"]["split"]
            assert [x <= float(drawn[1]) for x in xs] == [x <= split["threshold"] for x in xs]
            seen += split["upper"] == 0.7
    assert seen


def test_a_printed_alpha_gives_its_step():
    ys = [n * n % 13 / 7 for n in range(16)]
    request = request_for(list(range(16)), ys, "sse", pruningPath=True)
    reply = dispatch(request)
    table = as_text(request, reply).rpartition("alpha")[2].splitlines()[1:]
    for line, step in zip(table, reply["pruningPath"], strict=True):
        pruned = dispatch(request | {"alpha": float(line.split()[0])})["pruned"]
        assert pruned["leaves"] == step["leaves"]


def test_python_takes_two_valued_text_and_arrays():
    table = {"windy": ["Yes", "No", "No", "Yes"], "play": ["no", "yes", "yes", "no"]}
    rules = trees_service.tree(table, "play", explain=True)["explanation"]["trees"][0]["rules"]
    assert len(rules) == 2
    x, y = np.arange(12.0).reshape(6, 2), np.array([1, 1, 2, 5, 6, 9])
    assert len(nodes(trees_service.tree(x, y, max_depth=1, task="regression")["tree"])) == 3
    assert len(trees_service.bagging(x, y > 3, count=2)["trees"]) == 2
    assert trees_service.boosting(x, y, stages=2)["baseline"] == 4
