"""Compact traces, probes, surfaces, pruning paths and explanations, each against another route."""

from bisect import bisect_left
from itertools import pairwise, product
from math import inf, nextafter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.exact.strategies import models, tables
from tests.support import bits, nodes, request_for
from trees_service import dispatch


def without_candidates(value):
    if isinstance(value, dict):
        return {key: without_candidates(value[key]) for key in value if key != "candidates"}
    return [without_candidates(item) for item in value] if isinstance(value, list) else value


@given(models())
def test_compact_is_full_without_candidates(request_):
    request_["alpha"] = 0.05
    compact = dispatch(request_ | {"trace": "compact"})
    assert bits(compact) == bits(without_candidates(dispatch(request_)))


@given(models())
def test_probes_repeat_the_training_predictions(request_):
    reply = dispatch(request_ | {"probes": [row["x"] for row in request_["rows"]]})
    probes, predictions = reply["probes"], reply["predictions"]
    if request_["operation"] == "boosting":
        assert probes == {"values": predictions}
        return
    keys = {"values": "value"}
    if request_["operation"] == "tree":
        keys |= {"probabilities": "probability", "leaves": "leaf"}
    elif request_["options"]["task"] == "classification":
        keys |= {"voteFractions": "voteFraction"}
    assert probes == {key: [row[name] for row in predictions] for key, name in keys.items()}


@given(models(), st.data())
def test_surface_agrees_with_probes_on_and_beside_every_edge(request_, data):
    dimensions = request_["options"]["dimensions"]
    axes = data.draw(st.lists(st.integers(0, dimensions - 1), min_size=1, max_size=2, unique=True))
    at = [data.draw(st.integers(-2, 3)) for _ in range(dimensions)]
    request_["trace"] = "compact"
    surface = dispatch(request_ | {"surface": {"features": axes, "at": at}})["surface"]
    assert all(low < high for edges in surface["edges"] for low, high in pairwise(edges))
    ticks = [[-1e9, 1e9, *e, *(nextafter(x, inf) for x in e)] for e in surface["edges"]]
    spots = list(product(*ticks))
    points = [[dict(zip(axes, spot)).get(f, at[f]) for f in range(dimensions)] for spot in spots]

    def look_up(values, spot):
        for edges, x in zip(surface["edges"], spot):
            values = values[bisect_left(edges, x)]
        return values

    size_key = "count" if request_["operation"] == "bagging" else "stages"
    grids = [({size_key: n}, grid) for n, grid in enumerate(surface.get("steps", []), 1)]
    for shorter, grid in [({}, surface["values"]), *grids]:
        expected = dispatch(request_ | shorter | {"probes": points})["probes"]["values"]
        assert [look_up(grid, spot) for spot in spots] == expected


@given(tables(fewest=1), st.sampled_from(["computed", "exact"]))
def test_pruning_path_agrees_with_alpha(request_, ties):
    request_ |= {"trace": "compact", "ties": ties}
    reply = dispatch(request_ | {"pruningPath": True})
    path, inner = reply["pruningPath"], {n["id"] for n in nodes(reply["tree"]) if n["split"]}
    assert (path[0]["alpha"], path[-1]["leaves"]) == (0, 1)
    assert all(a["alpha"] < b["alpha"] and a["leaves"] > b["leaves"] for a, b in pairwise(path))
    for step, end in zip(path, [*(step["alpha"] for step in path[1:]), 1e9]):
        for alpha in (step["alpha"], (step["alpha"] + end) / 2):
            if alpha <= 10:
                pruned = dispatch(request_ | {"alpha": alpha})["pruned"]
                cut = [
                    n["id"] for n in nodes(pruned["tree"]) if not n["split"] and n["id"] in inner
                ]
                assert (pruned["leaves"], pruned["risk"]) == (step["leaves"], step["risk"])
                assert cut == step["collapsed"]


def test_tied_links_fall_in_one_step():
    reply = dispatch(request_for([1, 2, 3, 4], [0, 2, 10, 12], "sse", pruningPath=True))
    steps = [(step["alpha"], step["leaves"]) for step in reply["pruningPath"]]
    assert steps == [(0, 4), (0.5, 2), (25, 1)]


def test_views_describe_both_the_grown_and_the_pruned_tree():
    views = {"probes": [[1]], "surface": {"features": [0]}, "explain": True}
    reply = dispatch(request_for([1, 2, 3, 4], [0, 2, 10, 12], "sse", alpha=1, **views))
    pruned = reply["pruned"]
    assert (reply["probes"]["leaves"], pruned["probes"]["leaves"]) == (["rootLL"], ["rootL"])
    assert reply["surface"] == {"edges": [[1.5, 2.5, 3.5]], "values": [0, 2, 10, 12]}
    assert pruned["surface"] == {"edges": [[2.5]], "values": [1, 11]}
    assert [rule["text"] for rule in pruned["explanation"]["trees"][0]["rules"]] == [
        "if x0 <= 2.5 then 1",
        "if x0 > 2.5 then 11",
    ]


@given(tables(fewest=1))
def test_each_row_meets_one_rule_and_importance_adds_up(request_):
    reply = dispatch(request_ | {"explain": True})
    rules = reply["explanation"]["trees"][0]["rules"]
    for row, prediction in zip(request_["rows"], reply["predictions"]):
        met = [
            rule["leaf"]
            for rule in rules
            if all(
                (row["x"][test["feature"]] > test["threshold"]) == (test["op"] == ">")
                for test in rule["conditions"]
            )
        ]
        assert met == [prediction["leaf"]]
    left_over = sum(node["stats"]["risk"] for node in nodes(reply["tree"]) if not node["split"])
    removed = (reply["tree"]["stats"]["risk"] - left_over) / len(request_["rows"])
    gained = sum(feature["gain"] for feature in reply["explanation"]["importance"])
    assert gained == pytest.approx(removed, abs=1e-9)


def test_rules_show_enough_digits():
    request = request_for([0.0011, 0.0012, 0.0014, 0.0015], [0, 0, 1, 1])
    reply = dispatch(request | {"explain": True, "featureNames": ["dose"]})
    assert reply["explanation"]["trees"][0]["rules"][0]["text"] == "if dose <= 0.0013 then 0"


@given(models(["bagging"]))
def test_oob_scores_are_those_of_smaller_ensembles(request_):
    scores = dispatch(request_ | {"explain": True})["explanation"]["oobScores"]
    smaller = [dispatch(request_ | {"count": n + 1}) for n in range(request_["count"])]
    assert [score["value"] for score in scores] == [r["oobMetric"]["value"] for r in smaller]


def test_exact_pruning_has_no_repeated_steps():
    request = request_for([1, 2, 3, 4], [0.1, 0.3, 10.1, 10.3], "sse", ties="exact")
    path = dispatch(request | {"pruningPath": True})["pruningPath"]
    assert [step["leaves"] for step in path] == [4, 2, 1]
    assert [step["alpha"] for step in path] == pytest.approx([0, 0.005, 25])


def test_rules_tell_leaves_apart():
    reply = dispatch(request_for([1, 2], [100.01, 100.02], "sse", explain=True))
    outcomes = [rule["text"].split()[-1] for rule in reply["explanation"]["trees"][0]["rules"]]
    assert outcomes == ["100.01", "100.02"]


def test_a_partial_score_that_overflows_is_null():
    request = request_for([0, 1, 2], [0, 1.2e154, 1.2e154], "sse", operation="bagging", count=3)
    scores = dispatch(request | {"seed": 303994832, "explain": True})["explanation"]["oobScores"]
    assert any(score["value"] is None and "finite" in score["reason"] for score in scores)
