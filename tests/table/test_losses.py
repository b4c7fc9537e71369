"""The absolute, quantile and Poisson losses, and the linear model."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import linear_model, metrics

from tests.table.samples import RISKS, numbers_in, policies
from trees_service import InvalidRequest, InvalidTable, compare, evaluate, fit, predict, tune
from trees_service.table.core.quantiles import weighted_quantile

TABLE, NEW = policies(2000), policies(5000, seed=1)
WITH_LOSS = ["boosting", "linear", "stack"]


def predicted(target, **keys):
    return numbers_in(predict(fit(TABLE, target, features=RISKS, **keys), NEW))


@given(
    st.lists(st.tuples(st.integers(-5, 5), st.integers(1, 4)), min_size=1, max_size=30),
    st.sampled_from([0.125, 0.25, 0.5, 0.875]),
)
def test_a_weighted_quantile_is_that_of_the_repeated_values(pairs, share):
    values, weights = np.transpose(pairs)
    expected = np.quantile(values.repeat(weights), share, method="averaged_inverted_cdf")
    assert weighted_quantile(values, weights, share) == expected


@pytest.mark.parametrize("kind", WITH_LOSS)
@pytest.mark.parametrize("quantile", [0.1, 0.5, 0.9])
def test_so_many_new_targets_lie_below_a_quantile(kind, quantile):
    said = predicted("cost", model={"kind": kind, "loss": "quantile", "quantile": quantile})
    assert np.mean(NEW["cost"] < said) == pytest.approx(quantile, abs=0.03)


@pytest.mark.parametrize("kind", WITH_LOSS)
def test_mae_trains_by_the_absolute_loss(kind):
    reply = fit(TABLE, "cost", features=RISKS, model=kind, metric="mae")
    assert reply["settings"]["model"]["loss"] == "absolute"
    ours, squared = numbers_in(predict(reply, NEW)), predicted("cost", model=kind)
    assert abs(NEW["cost"] - ours).mean() < 0.98 * abs(NEW["cost"] - squared).mean()


def test_compare_by_mae_beats_the_median_under_a_long_tail():
    random = np.random.default_rng(0)
    x = random.normal(size=1000)
    reply = compare({"x": x, "y": np.exp(x / 2 + random.normal(0, 1.5, 1000))}, "y", metric="mae")
    assert reply["chosen"]["metrics"]["mae"] < reply["baseline"]["metrics"]["mae"]
    assert "expect MAE" in reply["verdict"]


@pytest.mark.parametrize("kind", WITH_LOSS)
@pytest.mark.parametrize("loss", ["squared", "absolute", "poisson"])
@pytest.mark.parametrize("unit", [2.0**-30, 2.0**30])
def test_the_targets_unit_changes_nothing(kind, loss, unit):
    table = policies()

    def said(factor):
        scaled = table | {"cost": table["cost"] * factor}
        model = fit(scaled, "cost", features=RISKS, model={"kind": kind, "loss": loss})
        return numbers_in(predict(model, table)) / factor

    assert said(unit) == pytest.approx(said(1), rel=2e-3)


@pytest.mark.parametrize(
    ("loss", "metric"),
    [
        ({"loss": "absolute"}, "mae"),
        ({"loss": "poisson"}, "poissonDeviance"),
        ({"quantile": 0.9}, "pinballLoss"),
    ],
)
def test_models_that_all_name_one_loss_are_judged_by_it(loss, metric):
    models = [{"kind": kind, **loss} for kind in WITH_LOSS]
    table = {name: TABLE[name][:500] for name in [*RISKS, "cost"]}
    compared, tuned = compare(table, "cost", models=models), tune(table, "cost", model=models[0])
    assert compared["settings"]["metric"] == tuned["settings"]["metric"] == metric
    assert compared["beatsBaseline"] and str(compared) and str(tuned)
    assert compare(table, **compared["settings"])["verdict"] == compared["verdict"]


def test_models_with_different_losses_are_judged_by_rmse_unless_one_is_a_quantile():
    table, median = policies(), "boosting:loss=absolute"
    assert compare(table, "cost", models=[median, "tree"])["settings"]["metric"] == "rmse"
    with pytest.raises(InvalidRequest, match="the same quantile"):
        tune(table, "cost", model="boosting", grid={"quantile": [0.1, 0.9]})
    with pytest.raises(InvalidRequest, match="in step with an exposure"):
        fit(table, "claims", model=median, exposure="years")


def test_poisson_boosting_predicts_the_total():
    table = TABLE | {"cost": TABLE["cost"] ** 2 * (TABLE["claims"] > 2)}
    model = fit(table, "cost", features=RISKS, model="boosting", loss="poisson")
    assert numbers_in(predict(model, table)).sum() == pytest.approx(table["cost"].sum())


@pytest.mark.parametrize("metric", ["rmse", "poissonDeviance"])
def test_one_wild_cell_does_not_wreck_the_linear_model(metric):
    table = {name: TABLE[name][:500] for name in [*RISKS, "cost"]}
    wild = table | {"power": np.where(np.arange(500) == 5, 99999, table["power"])}
    clean, found = (
        compare(one, "cost", metric=metric, models=["linear", "stack"])["models"]
        for one in (table, wild)
    )
    for before, after in zip(clean, found):
        assert after["metrics"]["mae"] < 1.5 * before["metrics"]["mae"]


def test_the_linear_model_follows_an_honest_long_tail_and_a_small_difference():
    random = np.random.default_rng(0)
    size, (start, gap) = random.lognormal(0, 2, 1000), random.normal(size=(2, 1000))
    table = {"size": size, "start": start, "end": start + 0.01 * gap, "y": 3 * size + gap}
    said = numbers_in(predict(fit(table, "y", model="linear"), table))
    assert abs(said - table["y"]).mean() < 0.1


def test_one_huge_count_does_not_raise_every_prediction():
    random = np.random.default_rng(0)
    x = random.normal(size=2000)
    counts = random.poisson(np.exp(x / 2))
    table = {"x": x, "y": np.where(np.arange(2000) == 5, 9999, counts)}
    said = numbers_in(predict(fit(table, "y", loss="poisson"), table))
    assert np.median(said) < counts.mean() + 9999 / 2000 / 2  # half way to the mean with that row


def test_one_huge_target_does_not_wreck_a_stack_of_medians():
    wild = TABLE | {"cost": np.where(np.arange(2000) == 5, 1e10, TABLE["cost"])}
    said = numbers_in(predict(fit(wild, "cost", features=RISKS, model="stack", metric="mae"), NEW))
    usual = predicted("cost", model="stack", metric="mae")
    assert abs(said - NEW["cost"]).mean() < 1.2 * abs(usual - NEW["cost"]).mean()


@pytest.mark.parametrize("kind", WITH_LOSS)
def test_a_median_follows_a_rare_but_real_cause(kind):
    flag, noise = np.arange(2000) % 200 == 0, np.random.default_rng(0).normal(size=2000)
    model = fit({"flag": flag * 1, "y": 10 + noise + 1000 * flag}, "y", model=kind, metric="mae")
    assert predict(model, {"flag": [1]})["predictions"] == pytest.approx([1010], rel=0.05)


def test_the_penalty_is_sought_past_its_level_start_under_a_rare_class():
    random = np.random.default_rng(0)
    effects, level = random.normal(size=20), random.integers(0, 20, 20_000)
    y = random.random(20_000) < 1 / (1 + np.exp(5.5 - effects[level]))
    reply = fit({"g": np.char.add("L", level.astype(str)), "y": y}, "y", model="linear")
    assert reply["members"][0]["l2"] < 100


def test_a_quantile_model_is_evaluated_as_one():
    model = fit(TABLE, "cost", features=RISKS, model="boosting", quantile=0.9)
    said, reply = predict(model, NEW), evaluate(model, NEW)
    guess = np.full(5000, np.quantile(NEW["cost"], 0.9))
    for key, values in ("metrics", said["predictions"]), ("baseline", guess):
        expected = metrics.mean_pinball_loss(NEW["cost"], values, alpha=0.9)
        assert reply[key]["pinballLoss"] == pytest.approx(expected)
    assert reply["shareBelow"] == pytest.approx(np.mean(NEW["cost"] < said["predictions"]))
    assert "at its 90% quantile" in str(said) and "90% of the targets should lie" in str(reply)


def test_a_linear_fit_gives_the_penalty_that_it_found_and_the_tables_own_levels():
    table = TABLE | {"area": np.char.upper(TABLE["area"])}
    found = fit(table, "cost", features=RISKS, model="linear")
    given = fit(
        table, "cost", features=RISKS, model={"kind": "linear", "l2": found["members"][0]["l2"]}
    )
    assert numbers_in(predict(given, NEW)) == pytest.approx(
        numbers_in(predict(found, NEW)), abs=0.01
    )
    assert "= CITY" in str(found)


def test_a_loss_that_cannot_suit_the_target_is_refused():
    with pytest.raises(InvalidTable, match="cannot be negative"):
        fit(TABLE, "power", model={"kind": "boosting", "loss": "poisson"})
    with pytest.raises(InvalidRequest, match="is for numbers"):
        fit(TABLE, "lapsed", model={"kind": "boosting", "loss": "absolute"})
    with pytest.raises(InvalidRequest, match='needs a "quantile"'):
        fit(TABLE, "cost", model={"kind": "boosting", "loss": "quantile"})


def design(table):
    """As the manual describes it, by the training rows' means and deviations."""
    numbers = [
        (table[name] - np.nanmean(TABLE[name])) / np.nanstd(TABLE[name]) for name in RISKS[:2]
    ]
    levels = [table["area"] == level for level in ("city", "town", "farm")]
    return np.transpose([*np.nan_to_num(numbers), np.isnan(table["age"]), *levels])


@pytest.mark.parametrize(
    ("target", "loss", "peer"),
    [
        ("cost", {}, linear_model.Ridge(alpha=30)),
        ("lapsed", {}, linear_model.LogisticRegression(C=1 / 30, tol=1e-10)),
        ("band", {}, linear_model.LogisticRegression(C=1 / 30, tol=1e-10)),
        (
            "claims",
            {"loss": "poisson"},
            linear_model.PoissonRegressor(alpha=30 * TABLE["claims"].mean() / 2000, tol=1e-10),
        ),
    ],
    ids=["squared", "logistic", "softmax", "poisson"],
)
def test_the_linear_model_agrees_with_scikit_learn(target, loss, peer):
    keys = {"positive": "yes"} if target == "lapsed" else {}
    ours = predicted(target, model={"kind": "linear", "l2": 30, **loss}, **keys)
    peer.fit(design(TABLE), TABLE[target])
    theirs = getattr(peer, "predict_proba", peer.predict)(design(NEW))
    assert ours == pytest.approx(theirs[:, 1] if keys else theirs, rel=1e-3, abs=1e-3)


def test_the_verdict_says_when_trees_add_nothing():
    random = np.random.default_rng(0)
    a, b, noise = random.normal(size=(3, 600))
    straight, bent = (compare({"a": a, "b": b, "y": y + noise}, "y") for y in (a + b, 2 * a * b))
    assert [model["kind"] for model in straight["models"]][3:] == ["linear", "stack"]
    assert "linear" in straight["models"][-1]["base"]
    assert "add anything to a linear model" in straight["verdict"]
    assert "add anything to a linear model" not in bent["verdict"]
