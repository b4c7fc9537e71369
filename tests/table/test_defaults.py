"""What the default models must get right."""

import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import log_loss, r2_score

from tests.table.samples import SUBSCRIBERS, orchard
from trees_service import compare, fit, predict

KINDS = pytest.mark.parametrize("kind", ["tree", "forest", "boosting", "stack"])


def answers(table, new, key="predictions", **model):
    return np.array(predict(fit(table, "y", model=model), new)[key])


def test_a_forests_probabilities_are_shares_of_rows_and_not_of_votes():
    header, *lines = SUBSCRIBERS["csv"].replace("suspicious", "y").splitlines(keepends=True)
    train, test = ({"csv": header + "".join(lines[half::2])} for half in (0, 1))
    truth = [int(line.strip()[-1]) for line in lines[1::2]]
    shares = answers(train, test, "probabilities", kind="forest", maxDepth=4)
    assert shares.mean() == pytest.approx(0.219, abs=0.02) and log_loss(truth, shares) < 0.46
    votes = answers(train, test, "probabilities", kind="forest", maxDepth=4, vote="majority")
    assert votes.mean() < 0.15 and 100 * votes == pytest.approx((100 * votes).round())


@KINDS
def test_a_value_just_off_a_training_value_lands_on_its_side(kind):
    dose = np.tile([0.1, 0.2, 0.3, 0.4, 0.7], 40)
    y, rounded = dose >= 0.3, dose.astype(np.float32).astype(float)
    for seen, new in (dose, rounded), (rounded, dose):
        assert (answers({"dose": seen, "y": y}, {"dose": new}, kind=kind) == y).all()


def test_a_cut_lies_in_the_middle_of_the_nodes_own_gap():
    table = {"group": [0] * 9 + [1] * 2, "x": [*range(1, 10), 0, 10], "y": [0] * 9 + [50, 60]}
    new = {"group": [1, 1], "x": [4, 6]}
    assert answers(table, new, kind="tree", maxDepth=2, minLeaf=1).tolist() == [50, 60]


@KINDS
def test_a_common_value_is_told_from_its_neighbours(kind):
    random = np.random.default_rng(0)
    x = np.where(random.random(20_000) < 0.01, 0, random.lognormal(size=20_000))
    assert (answers({"x": x, "y": x == 0}, {"x": x}, kind=kind) == (x == 0)).all()


@pytest.mark.parametrize("seed", range(3))
def test_a_long_tail_is_followed(seed):
    x, new = np.random.default_rng(seed).lognormal(0, 1.5, (2, 20_000))
    peer = RandomForestRegressor(20, random_state=0).fit(x[:, None], 3 * x).predict(new[:, None])
    ours = answers({"x": x, "y": 3 * x}, {"x": new}, kind="forest")
    assert r2_score(3 * new, ours) > r2_score(3 * new, peer) - 0.02


@KINDS
@pytest.mark.parametrize(("rows", "rare"), [(1000, 8), (40_000, 12)])
def test_no_default_leaf_is_too_large_for_a_rare_class(kind, rows, rare):
    y, noise = np.arange(rows) < rare, np.random.default_rng(0).normal(size=(5, rows))
    table = dict(zip("abcde", noise)) | {"x": y * 1, "y": y}
    assert (answers(table, table, kind=kind) == y).all()


def test_a_stack_finds_a_rare_class():
    random = np.random.default_rng(0)
    flag = random.random(40_000) < 0.002
    table = {"flag": flag * 1, "noise": random.normal(size=40_000), "y": flag}
    assert (answers(table, table, kind="stack") == flag).all()


@KINDS
@pytest.mark.parametrize("levels", [200, 1000])
def test_many_levels_are_told_apart(kind, levels):
    random = np.random.default_rng(0)
    store, good = random.permutation(15 * levels) % levels, random.random(levels) < 0.5
    table = {"store": [f"s{number}" for number in store], "y": good[store]}
    (model,) = compare(table, "y", models=[{"kind": kind}])["models"]
    assert model["scores"]["test"] >= 0.97


def test_levels_past_the_limit_are_pooled_and_counted():
    table = {"store": [f"s{n % 1005}" for n in range(3015)], "y": np.arange(3015) % 1005 % 2}
    (feature,) = fit(table, "y", model={"trees": 1})["data"]["features"]
    assert (feature["levels"], feature["pooled"]) == (1000, 5)


def test_many_meaningless_levels_do_not_beat_a_weak_cause():
    random = np.random.default_rng(0)
    x, junk = random.normal(size=3000), [f"j{n}" for n in random.integers(0, 400, 3000)]
    table = {"x": x, "junk": junk, "y": 0.25 * x + random.normal(size=3000)}
    reply = fit(table, "y", model={"kind": "tree", "maxDepth": 1})
    assert reply["members"][0]["splits"] == [0, 1]  # junk, x


def test_close_targets_stay_apart_beside_huge_ones():
    x, values = np.arange(600_000) % 6 + 1, np.array([1, 4, 1e7, 1.1e7, 1.2e7, 1.3e7])
    model = fit({"x": x, "y": values[x - 1]}, "y", task="regression", model={"kind": "tree"})
    assert predict(model, {"x": x[:6]})["predictions"] == pytest.approx(values, rel=1e-9)


def test_the_order_of_the_columns_changes_nothing():
    table = orchard() | {"copy": orchard()["weight"]}
    backwards = compare(dict(reversed(table.items())), "price")
    backwards["data"]["columns"].reverse()  # which lists them as they came
    assert backwards == compare(table, "price")


def test_boosting_finds_a_length_that_suits_the_table():
    x, y = make_friedman1(600, noise=0.5, random_state=0)
    columns = {f"x{n}": column for n, column in enumerate(x.T)}

    def rounds(targets):
        reply = fit(columns | {"y": targets}, "y", model={"kind": "boosting"})
        assert "rounds" not in reply["settings"]["model"]
        return reply["members"][0]["rounds"]

    assert rounds(np.random.default_rng(0).permutation(y)) < 20 and rounds(y) > 150


def test_given_rounds_make_one_plain_booster():
    reply = fit(orchard(), "sold", model={"kind": "boosting", "rounds": 7})
    assert (reply["members"][0]["trees"], reply["members"][0]["rounds"]) == (7, 7)
    settings = reply["settings"]["model"]
    assert [settings[key] for key in ("rate", "maxDepth", "l2", "rowShare")] == [0.1, 5, 0.1, 1]


@pytest.mark.parametrize(
    "base", [{"kind": "forest", "minLeaf": 1}, {"kind": "boosting", "maxDepth": 12, "rate": 1}]
)
def test_a_layer_learns_from_rows_that_its_bases_never_saw(base):
    random = np.random.default_rng(0)
    table = {"a": random.random(600), "b": random.random(600), "y": random.normal(size=600)}
    models = [{"kind": "stack", "base": [base], "fitOn": way} for way in ("outOfFold", "train")]
    honest, leaky = (model["weights"][0] for model in compare(table, "y", models=models)["models"])
    assert honest < 0.4 < 0.9 < leaky
