"""`"ties": "exact"` and `split`, against a hand calculation in fractions."""

from fractions import Fraction
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.exact.strategies import models, tables
from tests.support import bits, nodes, request_for
from trees_service import dispatch


def fraction(number):
    return Fraction(repr(float(number)))


def cost(sides, criterion):
    """Rises with the sides' total risk. For entropy it is 2 to the power of that risk."""
    total = Fraction(criterion == "entropy")
    for ys in sides:
        ones, size = sum(ys), len(ys)
        if criterion == "entropy":
            total *= Fraction(
                size**size, int(ones) ** int(ones) * int(size - ones) ** int(size - ones)
            )
        elif criterion == "gini":
            total += 2 * ones * (size - ones) / size
        else:
            total += sum((y - ones / size) ** 2 for y in ys)
    return total


def costs(rows, options, features):
    """The cost of each legal (feature, lower value), in order. Rows are (x, y)."""
    found = {}
    for feature in features:
        for lower, _ in pairwise(sorted({x[feature] for x, _ in rows})):
            left = [y for x, y in rows if x[feature] <= lower]
            right = [y for x, y in rows if x[feature] > lower]
            if min(len(left), len(right)) >= options["minLeaf"]:
                found[feature, lower] = cost([left, right], options["criterion"])
    return found


def check(node, rows, options):
    """Assert that each node does what the hand calculation does. Rows are id → (x, y)."""
    here = [rows[name] for name in node["rowIds"]]
    features = node["features"] if options["mtry"] else range(options["dimensions"])
    found = costs(here, options, features) if node["depth"] < options["maxDepth"] else {}
    if not found or min(found.values()) >= cost([[y for _, y in here]], options["criterion"]):
        assert node["split"] is None
        return
    assert (node["split"]["feature"], node["split"]["lower"]) == min(found, key=found.get)
    check(node["left"], rows, options)
    check(node["right"], rows, options)


def exact_rows(rows):
    return {row["id"]: (row["x"], fraction(row["y"])) for row in rows}


@given(models(fewest=1))
def test_models_match_a_hand_calculation(request_):
    reply, options = dispatch(request_ | {"ties": "exact"}), request_["options"]
    rows = exact_rows(request_["rows"])
    if request_["operation"] == "tree":
        check(reply["tree"], rows, options)
    for member in reply.get("trees", []):
        check(member["tree"], exact_rows(member["sample"]["rows"]), options)
    mean = sum(y for _, y in rows.values()) / len(rows)
    rows = {name: (x, y - mean) for name, (x, y) in rows.items()}
    for stage in reply.get("stages", []):
        check(stage["tree"], rows, options)
        for leaf in (node["rowIds"] for node in nodes(stage["tree"]) if not node["split"]):
            step = fraction(request_["rate"]) * sum(rows[name][1] for name in leaf) / len(leaf)
            rows |= {name: (rows[name][0], rows[name][1] - step) for name in leaf}


@given(tables(fewest=1), st.data())
def test_split_knows_every_best_split(request_, data):
    options, rows = request_["options"], list(exact_rows(request_["rows"]).values())
    found = costs(rows, options, range(options["dimensions"]))
    best = [cut for cut in found if found[cut] == min(found.values())]
    feature = data.draw(st.integers(0, options["dimensions"] - 1))
    lower = data.draw(st.sampled_from([x[feature] for x, _ in rows]))
    reply = dispatch(request_ | {"operation": "split", "feature": feature, "threshold": lower})
    assert reply["legal"] == ((feature, lower) in found)
    assert reply["optimal"] == ((feature, lower) in best)
    assert [
        (
            cut["feature"],
            max(x[cut["feature"]] for x, _ in rows if x[cut["feature"]] <= cut["threshold"]),
        )
        for cut in reply["best"]
    ] == best


@given(tables(), st.integers(-1, 4))
def test_split_is_the_references_record(reference, request_, threshold):
    reply = dispatch(request_ | {"operation": "split", "feature": 0, "threshold": threshold})
    del reply["optimal"], reply["best"]
    expected = reference.script.evaluate_split(request_["rows"], request_["options"], 0, threshold)
    assert bits(reply) == bits(expected)


@given(tables(fewest=1))
def test_explanation_lists_ties_and_the_runner_up(request_):
    reply = dispatch(request_ | {"ties": "exact", "explain": True})
    rows, by_id = exact_rows(request_["rows"]), {node["id"]: node for node in nodes(reply["tree"])}
    for decision in reply["explanation"]["trees"][0]["splits"]:
        node = by_id[decision["node"]]
        here = [rows[name] for name in node["rowIds"]]
        found = list(costs(here, request_["options"], node["features"]).values())
        places = [(cut["feature"], cut["threshold"]) for cut in node["candidates"]]
        tied = [place for place, value in zip(places, found) if value == min(found)]
        assert [(cut["feature"], cut["threshold"]) for cut in decision["ties"]] == tied[1:]
        rest, second = [value for value in found if value != min(found)], decision["runnerUp"]
        assert (second and (second["feature"], second["threshold"])) == (
            places[found.index(min(rest))] if rest else None
        )


def root_threshold(request):
    split = dispatch(request)["tree"]["split"]
    return split and split["threshold"]


def test_rounding_decides_a_tie_only_by_default():
    request = request_for(range(8), [0, 1] * 4)
    assert root_threshold(request) == 6.5
    assert root_threshold(request | {"ties": "exact"}) == 0.5


@pytest.mark.parametrize(
    ("xs", "ys", "expected"),
    [([0, 1, 2, 3], [1, 0, 0, 1], 0.5), ([0, 0, 1, 1], [0.1, 0.7, 0.7, 0.1], None)],
)
def test_no_cpu_and_no_noise_decides_a_split(xs, ys, expected):
    assert root_threshold(request_for(xs, ys, "sse", ties="exact")) == expected
