"""What the defaults make of counts, amounts, even classes, drift and huge targets."""

import numpy as np
import pytest

from tests.support import run
from tests.table.samples import KINDS
from trees_service import ServiceError, compare, dispatch, fit, predict
from trees_service.render.html import as_html
from trees_service.render.text import as_text

STUMP = "tree:maxDepth=1"


def with_target(values, rows_of_each):
    y = np.repeat(values, rows_of_each)
    return {"x": np.random.default_rng(0).normal(size=len(y)), "y": y}


def predictions(fitted, table):
    return np.array(predict(fitted, table)["predictions"])


def asked(operation, table, **keys):
    """A request and its reply, as a report takes them."""
    columns = {name: np.asarray(cells).tolist() for name, cells in table.items()}
    request = {"operation": operation, "table": {"columns": columns}, **keys}
    return request, dispatch(request)


def words_of(operation, table, **keys):
    return " ".join(as_text(*asked(operation, table, **keys)).split())


@pytest.mark.parametrize(
    ("values", "rows", "taken_as"),
    [
        (range(10), [414, 78, 17, 3, 2, 1, 2, 2, 1, 1], "a quantity"),
        (range(7), [27, 54, 54, 36, 18, 7, 2], "a quantity"),  # Poisson, with a mean of 2
        (range(3), [180, 18, 2], "a quantity"),
        (range(1, 16), [20] * 15, "a quantity"),
        (range(3), [50, 50, 50], "classes"),
        (range(3), [59, 71, 48], "classes"),
        (range(4), [100, 10, 60, 10], "classes"),
        (range(1, 4), [180, 18, 2], "classes"),
        (["00", "01", "02"], [180, 18, 2], "classes"),
    ],
)
def test_whole_numbers_are_guessed_at_and_the_guess_is_stated(values, rows, taken_as):
    table = with_target(values, rows)
    data = fit(table, "y", model=STUMP)["data"]
    tasks = ["regression", "classification"]
    task, other = tasks if taken_as == "a quantity" else tasks[::-1]
    assert data["task"] == task
    assert f"taken as {taken_as}" in data["taskGuess"] and f"--task {other}" in data["taskGuess"]
    told = fit(table, "y", model=STUMP, task=other)["data"]
    assert told["task"] == other and "taskGuess" not in told


@pytest.mark.parametrize(
    ("values", "rows"), [([0, 1], [90, 10]), ([0, 0.5, 1], [70, 20, 10]), (range(60), 1)]
)
def test_nothing_is_said_where_there_is_no_doubt(values, rows):
    assert "taskGuess" not in fit(with_target(values, rows), "y", model=STUMP)["data"]


def test_the_guess_comes_first_and_once():
    table = with_target(range(1, 16), 10)
    reply = compare(table, "y", models=[STUMP])
    guess = reply["data"]["taskGuess"]
    assert reply["verdict"].startswith(guess)
    for operation in "compare", "fit":
        text = words_of(operation, table, target="y")
        assert text.startswith(guess) and text.count(guess) == 1


def test_rare_counts_are_predicted_in_about_the_right_total():
    random = np.random.default_rng(0)
    illness = random.integers(0, 6, 4000)
    visits = random.poisson(0.1 + 0.08 * illness)
    fitted = fit({"illness": illness[:2000], "visits": visits[:2000]}, "visits")
    total = predictions(fitted, {"illness": illness[2000:]}).sum()
    assert total == pytest.approx(visits[2000:].sum(), rel=0.1)


def claims(shift=0):
    a, b, c = np.random.default_rng(0).uniform(size=(3, 300))
    return {"a": a, "b": b, "c": c, "cost": 1000 * (a + b - 1.1).clip(0) * (c > 0.3) + shift}


@pytest.mark.parametrize("model", [*KINDS, "boosting:loss=absolute", "stack:quantile=0.2"])
def test_amounts_that_reach_zero_are_never_predicted_below_it(model):
    assert predictions(fit(claims(), "cost", model=model), claims()).min() >= 0


@pytest.mark.parametrize("shift", [-1, 1])
def test_other_targets_have_no_floor(shift):
    assert predictions(fit(claims(shift), "cost", model="linear"), claims()).min() < -10


@pytest.mark.parametrize("kind", KINDS)
def test_an_explanation_says_where_a_sum_was_raised(kind):
    model = fit(claims(), "cost", model=kind)["model"]
    request, reply = asked("explain", claims(), model=model, rows=list(range(24)), effects=0)
    raised = sum(record["output"] < -0.5 for record in reply["contributions"])
    assert raised or kind not in ("boosting", "linear")
    assert as_text(request, reply).count("raised to 0") == raised
    assert as_html([(request, reply)]).count("raised to 0") == raised


@pytest.mark.parametrize("shift", [0, -1])
def test_the_coefficients_say_if_a_sum_is_raised(shift):
    text = words_of("fit", claims(shift), target="cost", model={"kind": "linear"})
    assert ("raised to 0" in text) == (shift == 0)


@pytest.mark.parametrize(
    ("model", "kind"),
    [
        (None, "boosting"),
        ({}, "boosting"),
        ({"maxDepth": 2}, "boosting"),
        ({"rounds": 3}, "boosting"),
        ({"trees": 3}, "forest"),
        ({"featuresPer": "tree"}, "forest"),
        ({"kind": "tree"}, "tree"),
    ],
)
def test_fit_boosts_unless_told_otherwise(model, kind):
    assert fit(claims(), "cost", model=model)["settings"]["model"]["kind"] == kind


def test_settings_of_two_kinds_are_refused():
    with pytest.raises(ServiceError, match='forest model has no setting "rounds"'):
        fit(claims(), "cost", model={"trees": 3, "rounds": 3})


@pytest.mark.parametrize(("command", "kind"), [("fit", "boosting"), ("tune", "forest")])
def test_the_help_names_the_default_model(command, kind):
    assert f"(default: {kind}" in " ".join(run(b"", command, "--help").stdout.decode().split())


@pytest.mark.parametrize(
    ("cats", "positive"), [(29, "cat"), (30, "dog"), (44, "dog"), (46, "dog"), (80, "dog")]
)
def test_the_earlier_word_is_positive_only_under_a_third(cats, positive):
    table = with_target(["cat", "dog"], [cats, 90 - cats])
    assert fit(table, "y", model=STUMP)["data"]["positive"] == positive


def drifting(seed):
    random, day = np.random.default_rng(seed), np.arange(400)
    y = 50 + day / 20 + random.normal(size=400)
    return {"day": day, "noise": random.integers(0, 2, 400), "y": y}


def test_a_stack_learns_no_drift_from_its_folds():
    replies = [compare(drifting(seed), "y", time="day", ignore="day") for seed in range(5)]
    stacks = [next(m for m in reply["models"] if m["name"] == "stack") for reply in replies]
    assert [stack["versusBaseline"]["better"] for stack in stacks] == [False] * 5
    assert not any(reply["beatsBaseline"] for reply in replies)


@pytest.mark.parametrize("loss", ["squared", "absolute", "poisson", None])
def test_a_stack_in_time_order_is_a_weighted_mean(loss):
    table = drifting(0) if loss else drifting(0) | {"y": drifting(0)["y"] > 55}
    fitted = fit(table, "y", model="stack", loss=loss, time="day", ignore="day")
    layer = fitted["model"]["layer"]
    assert min(layer["weights"]) >= 0 and sum(layer["weights"]) == pytest.approx(1)
    assert layer["bias"] == pytest.approx([0], abs=1e-9)


@pytest.mark.parametrize("base", ["tree+forest", "tree+linear"])
def test_a_stack_in_time_order_still_predicts_its_quantile(base):
    x, noise = np.random.default_rng(0).normal(size=(2, 1000))
    table = {"day": np.arange(1000), "x": x, "y": x + noise}
    fitted = fit(table, "y", model=f"stack:quantile=0.9,base={base}", time="day", ignore="day")
    assert (table["y"] < predictions(fitted, table)).mean() == pytest.approx(0.9, abs=0.05)


def flagged(huge, count):
    random = np.random.default_rng(0)
    x, flag = random.uniform(size=2000), random.permutation(2000) < count
    return {
        "x": x,
        "flag": flag,
        "w": random.uniform(1, 3, 2000),
        "y": np.where(flag, huge, 10 + x),
    }


@pytest.mark.parametrize(("huge", "count"), [(1e20, 30), (-1e90, 30), (1e20, 1300)])
@pytest.mark.parametrize(
    "model", ["tree", "tree:maxDepth=7,minLeaf=5", "forest:features=2,trees=10"]
)
@pytest.mark.parametrize("keys", [{}, {"weights": "w"}, {"monotone": {"x": 1}}], ids=str)
def test_rows_beside_huge_ones_are_fitted(huge, count, model, keys):
    table = flagged(huge, count)
    fitted = fit(table, "y", model=model, features=["x", "flag"], **keys)
    assert predictions(fitted, table) == pytest.approx(table["y"], rel=0.003)


def test_a_leaf_beside_huge_rows_holds_its_own_mean():
    table = flagged(1e20, 30)
    fitted, others = fit(table, "y", model=STUMP), ~table["flag"]
    assert predictions(fitted, table)[others] == pytest.approx(table["y"][others].mean())


def test_each_scale_of_targets_is_fitted_on_any_threads():
    x, scale = flagged(0, 0)["x"], np.arange(2000) % 4
    table = {"x": x, "scale": scale, "y": (10 + x) * 1e15**scale}
    for model in "tree:maxDepth=12,minLeaf=1", "forest:features=2,trees=40,maxDepth=16":
        one, two = (fit(table, "y", model=model, threads=threads) for threads in (1, 2))
        assert one["model"] == two["model"]
        assert np.median(abs(predictions(one, table) / table["y"] - 1)[scale == 0]) < 1e-3


@pytest.mark.parametrize("split", [{"folds": 3}, {"test": 0.2}], ids=str)
def test_stability_says_if_its_single_trees_are_of_one_fold(split):
    text = words_of("stability", claims(), target="cost", model={"trees": 3}, split=split)
    assert ("trees in the first fold" in text) == ("folds" in split)
