"""The verdict says what the rows support, and names what might make it untrue."""

import numpy as np
import pandas as pd
import pytest

from tests.support import validator
from tests.table.samples import QUICK, SUBSCRIBERS
from trees_service import compare, fit, tune
from trees_service.table.evaluation.significance import stands_out

FOREST = [{"kind": "forest", "trees": 30}]


def causes(rows=400, seed=0):
    random = np.random.default_rng(seed)
    x = {name: random.normal(size=rows) for name in ("cause", "minor", "random")}
    return x | {"y": 2 * x["cause"] + x["minor"] + random.normal(size=rows)}


def subjects(name="who", spell="s{}".format):
    """A coin flip for each of 60 subjects, whose features are nearly the same in all their rows."""
    random, subject = np.random.default_rng(0), np.arange(480) // 8
    traits = {f: random.normal(size=60)[subject] + random.normal(0, 0.01, 480) for f in "ab"}
    return traits | {name: list(map(spell, subject)), "y": random.integers(0, 2, 60)[subject]}


def drifting():
    random = np.random.default_rng(0)
    days = np.datetime64("2020-01-01") + np.arange(300)
    return {"day": days, "x": random.random(300), "y": np.arange(300) + random.normal(0, 20, 300)}


def check_of(reply, kind):
    validator("compare.reply").validate(reply)
    (check,) = (check for check in reply["checks"] if check["kind"] == kind)
    return check


def test_accuracy_does_not_hide_a_useful_model():
    reply = compare(SUBSCRIBERS, "suspicious")
    assert reply["beatsBaseline"] and reply["settings"]["metric"] == "logLoss"
    assert reply["verdict"].startswith("There is something to learn")
    assert reply["checks"] == [] and "such a search can miss one" in reply["verdict"]
    by_accuracy = compare(SUBSCRIBERS, "suspicious", metric="accuracy", split={"test": 0.1})
    assert by_accuracy["verdict"].startswith("Nothing beats the baseline")


def test_a_model_with_good_classes_and_bad_probabilities_is_said_to_be_so():
    table = causes(2000)
    sure = {"kind": "tree", "maxDepth": 16, "minLeaf": 1}
    reply = compare(table | {"y": table["y"] > 0}, "y", models=[sure])
    assert not reply["beatsBaseline"]
    assert "its accuracy beats the baseline's" in reply["answers"]["use"]


def test_a_small_table_gets_a_steady_figure():
    table = causes(208)
    table["y"] = table["y"] > 0

    def span(**split):
        replies = (compare(table, "y", models=FOREST, split=split | {"seed": n}) for n in range(10))
        return np.ptp([reply["chosen"]["test"] for reply in replies])

    assert span() < 0.05 < 0.1 < span(test=0.2)


@pytest.mark.parametrize(
    ("name", "spell", "keys"),
    [
        ("who", "s{}".format, {}),
        ("who", int, {}),
        ("patient", int, {"ignore": ["patient"]}),
        ("who", "s{}".format, {"features": ["a", "b"]}),
    ],
)
def test_rows_of_one_subject_are_kept_together(name, spell, keys):
    table = subjects(name, spell)
    reply = compare(table, "y", models=FOREST, **keys)
    check = check_of(reply, "group")
    assert reply["chosen"]["test"] > 0.9 and check["test"] < 0.7
    assert (check["column"], check["beatsBaseline"], check["changesAnswer"]) == (name, False, True)
    assert reply["verdict"].startswith("There may be nothing to learn")
    assert f'"{name}"' in reply["verdict"] and f"{check['test']:.1%}" in reply["verdict"]
    asked = compare(table, "y", models=FOREST, split={"group": name}, **keys)
    assert asked["chosen"]["test"] == check["test"]
    assert "group" not in [check["kind"] for check in asked["checks"]]


def test_a_category_with_a_few_levels_is_no_group():
    table = causes() | {"region": [f"r{n % 8}" for n in range(400)]}
    table["y"] += np.arange(400) % 8
    assert compare(table, "y", models=FOREST)["checks"] == []


@pytest.mark.parametrize("column", ["day", "year"])
def test_later_rows_are_tested(column):
    table = drifting()
    if column == "year":
        table["year"] = 1950 + np.arange(len(table.pop("day"))) // 5
    reply = compare(table, "y", models=FOREST)
    check = check_of(reply, "time")
    assert check["column"] == column and check["test"] > 1.5 * reply["chosen"]["test"]
    assert f'in "{column}". On later rows, expect RMSE' in reply["verdict"]
    asked = compare(table, "y", models=FOREST, split={"time": column})
    assert asked["chosen"]["test"] == check["test"]
    assert "95%" not in asked["verdict"]


@pytest.mark.parametrize("classes", [True, False])
def test_columns_that_give_the_answer_away_are_named(classes):
    table = causes()
    table |= {"after": table["y"] * 3, "later": np.exp(table["y"])}
    table["y"] = table["y"] > 0 if classes else table["y"]
    reply = compare(table, "y", models=FOREST)
    assert [(c["kind"], c["column"]) for c in reply["checks"]] == [
        ("leak", "after"),
        ("leak", "later"),
    ]
    assert 'given away by "after" and "later"' in reply["verdict"]
    clean = compare(table, "y", models=FOREST, ignore=["after", "later"])
    assert reply["checks"][0]["test"] == clean["chosen"]["test"]
    assert '"after", "later"' in fit(table, "y")["data"]["warnings"][0]
    assert fit(table, "y", ignore=["after", "later"])["data"]["warnings"] == []


def test_the_years_of_a_panel_are_tested_though_a_few_rows_are_huge():
    firm, year = np.divmod(np.arange(240), 8)
    noise = np.random.default_rng(0).normal(0, 0.02, 240)
    table = {"size": firm * 1.5, "year": 1980 + year, "y": np.exp(firm / 6 + year / 3 + noise)}
    assert check_of(compare(table, "y", models=FOREST), "time")["changesAnswer"]


def test_a_leak_is_named_even_if_it_cannot_be_measured():
    y = causes()["y"]
    table = {"a": y * 2, "b": y + 1, "y": y}
    assert 'given away by "a" and "b"' in compare(table, "y", models=FOREST)["verdict"]
    for operation in (fit, tune):
        assert "given away" in operation(table, "y")["data"]["warnings"][0]


def test_lone_boosters_may_stop_at_different_rounds():
    assert compare(causes(), "y", models=[{"kind": "boosting", "folds": 1}])["beatsBaseline"]


def test_a_check_says_if_it_was_skipped():
    reply = compare(subjects(), "y", models=FOREST, checks=False)
    assert (check_of(reply, "group")["test"], "Not checked" in reply["verdict"]) == (None, True)
    table = causes() | {"day": ["2020-01-01", "2021-01-01"] * 200}
    assert "needs 3 different values" in check_of(compare(table, "y"), "time")["skipped"]


def test_a_random_column_has_no_importance():
    for model in compare(causes(), "y")["models"]:
        cause, minor, random = model["importance"]
        assert [e["feature"] for e in model["importance"]] == ["cause", "minor", "random"]
        assert random["share"] < 0.02 and minor["loss"] > 3 * minor["spread"] > 0
        assert cause["share"] + minor["share"] + random["share"] == pytest.approx(1)


@pytest.mark.parametrize("split", [{"seed": 1}, {"seed": 1, "test": 0.2}])
def test_heavy_tails_do_not_blunt_the_verdict(split):
    random = np.random.default_rng(1)
    size = random.lognormal(0, 2, 400)
    reply = compare({"size": size, "y": size * random.lognormal(0, 0.05, 400)}, "y", split=split)
    assert reply["beatsBaseline"] and reply["chosen"]["versusBaseline"]["p"] < 1e-6
    assert "MAE" in reply["answers"]["learnable"] and "95%" not in reply["verdict"]
    assert size[reply["outliers"]["rows"][0] - 1] > np.quantile(size, 0.95)


def test_one_wild_target_is_named():
    table = causes(3000)
    table["y"][1234] = 999999
    reply = compare(table, "y", models=QUICK[2:3])
    assert reply["outliers"]["rows"] == [1235] and "row 1235 carries" in reply["verdict"]
    assert "row 1235 holds 999999" in fit(table, "y", model=QUICK[2])["data"]["warnings"][0]


def test_only_copies_beyond_chance_are_suspected():
    random = np.random.default_rng(0)

    def warnings(table):
        return fit(table, "y", model=QUICK[0])["data"]["warnings"]

    mood = random.normal(size=1000)
    survey = {name: (mood + random.normal(0, 0.5, 1000)).round().clip(-2, 2) for name in "abcdey"}
    assert warnings(survey | {"y": survey["y"] > 0}) == []
    assert warnings({"a": random.integers(0, 40, 400), "y": random.integers(0, 30, 400)}) == []
    table = causes()
    assert warnings(table) == []
    copied = {name: np.append(cells, cells[:50]) for name, cells in table.items()}
    assert warnings(copied)[0].startswith("Many rows have a twin")


def test_a_rare_class_that_was_copied_before_the_split_is_caught():
    table, copies = causes(), np.where(np.arange(400) < 25, 15, 1)
    table = {name: cells.repeat(copies) for name, cells in (table | {"y": copies > 1}).items()}
    reply = compare(table, "y", models=FOREST)
    check = check_of(reply, "copies")
    assert (check["column"], check["beatsBaseline"]) == (None, False)
    assert "only thanks to rows that have twins" in reply["verdict"]
    assert "twins kept together" in reply._repr_html_()


@pytest.mark.parametrize("form", ["index", "month", "milliseconds", "order"])
def test_time_is_found_however_it_is_written(form):
    walk = np.random.default_rng(0).normal(0.3, 1, (2, 300)).cumsum(axis=1)
    days = pd.date_range("1990-01-01", periods=300, freq="MS")
    table, column = pd.DataFrame({"a": walk[0], "y": walk[1]}), "t"
    if form == "index":
        table = table.set_index(days.rename("t"))
    elif form == "order":
        column = None
    else:
        month = days.year * 100 + days.month
        table["t"] = month if form == "month" else days.as_unit("ms").astype("int64")
    table = table.sample(frac=1, random_state=0) if column else table
    reply = compare(table, "y", models=FOREST)
    assert (check_of(reply, "time")["column"], reply["checks"][0]["changesAnswer"]) == (
        column,
        True,
    )
    assert "given away" not in reply["verdict"]
    assert "--time" in fit(table, "y")["data"]["warnings"][0]


def test_a_leak_that_other_columns_repeat_is_followed_there():
    code = np.arange(400) % 8
    flags = {f"is{n}": code == n for n in range(8)}
    table = {"x": causes()["random"], "code": code, **flags, "y": code % 2 == 0}
    reply = compare(table, "y", models=FOREST)
    named = [check["column"] for check in reply["checks"] if check["changesAnswer"]]
    assert named[0] == "code" and len(named) > 4 and "x" not in named
    assert reply["checks"][0]["test"] < 0.9


def test_a_leak_is_measured_on_top_of_a_group():
    random, who = np.random.default_rng(0), np.arange(1600) // 8
    table = {name: random.normal(size=200)[who] + random.normal(0, 0.001, 1600) for name in "ab"}
    table |= {"who": who, "y": random.random(200)[who] < 0.5}
    table["after"] = table["y"] ^ (who < 2)  # wrong for two subjects, which a model can memorise
    reply = compare(table, "y", models=FOREST)
    assert check_of(reply, "group")["changesAnswer"] and check_of(reply, "leak")["test"] < 0.65


def test_a_group_that_a_leak_hid_is_measured_without_it():
    table = subjects()
    assert (
        check_of(compare(table | {"after": table["y"]}, "y", models="tree"), "group")["test"] < 0.7
    )


def test_a_few_weighted_rates_have_no_order_to_search():
    table = {name: cells[:12] ** 2 for name, cells in causes().items()}
    assert fit(table, "y", weights="minor", exposure="random")["data"]["warnings"] == []


@pytest.mark.parametrize("shape", ["many rows each", "a filler", "ten digits"])
def test_groups_of_other_shapes_are_found(shape):
    random = np.random.default_rng(0)
    who = np.arange(1200) // (100 if shape == "many rows each" else 8)
    table = {name: random.normal(size=1200)[who] for name in "abcy"}
    table["y"] = table["y"] + random.normal(0, 0.3, 1200)
    table["k"] = random.integers(10**9, 2 * 10**9, 150)[who] if shape == "ten digits" else who
    if shape == "a filler":
        table = {
            n: np.append(c, random.normal(size=800) * (n != "k") - (n == "k"))
            for n, c in table.items()
        }
    assert check_of(compare(table, "y", models=FOREST), "group")["changesAnswer"]


def test_subjects_that_only_their_column_tells_apart_are_named():
    random, who = np.random.default_rng(0), np.arange(200) // 10
    table = {
        "k": who,
        "dose": np.arange(200) % 10,
        "y": random.normal(0, 5, 20)[who] + random.normal(size=200),
    }
    reply = compare(table, "y", models=FOREST)
    assert not check_of(reply, "group")["changesAnswer"]
    assert 'value of "k" is in this table too' in reply["verdict"]


def test_a_table_in_the_order_of_its_classes_is_not_in_time_order_though_one_comes_twice():
    classes = np.array([*range(8), 2]).repeat(30)
    table = {"x": classes + np.random.default_rng(0).normal(size=270), "y": classes}
    assert compare(table, "y", models=FOREST)["checks"] == []


def test_many_copies_of_each_row_are_copies_too():
    table = causes(100) | {"y": np.arange(100) % 2}
    reply = compare({name: np.tile(cells, 8) for name, cells in table.items()}, "y", models=FOREST)
    assert check_of(reply, "copies")["changesAnswer"]


def test_one_strong_feature_is_named_and_changes_nothing():
    table = causes()
    table["y"] = table["cause"] + 0.15 * np.random.default_rng(1).normal(size=400)
    reply = compare(table, "y", models="linear")
    assert reply["checks"] == [] and 'learned comes from "cause"' in reply["verdict"]


def test_a_date_is_a_leak_only_by_being_there():
    table = drifting()
    table["y"] = np.arange(300) + table["x"]
    assert "given away" not in str(fit(table, "y")["data"]["warnings"])
    left = table["x"] > 0.5
    table = {
        "noise": causes(300)["random"],
        "left on": np.where(left, table["day"], None),
        "y": left,
    }
    assert 'given away by "left on"' in compare(table, "y", models=FOREST)["verdict"]


def test_a_nearly_perfect_score_that_no_check_explains_is_called_out():
    parts = dict(zip("abcdef", np.random.default_rng(0).normal(size=(6, 300))))
    reply = compare(parts | {"y": sum(parts.values())}, "y", models="linear")
    assert "nearly perfect, and no check explains" in reply["verdict"]
    assert "nearly perfect" not in compare(causes(), "y", models="linear")["verdict"]


def test_a_check_that_changes_nothing_gives_both_figures():
    days = np.datetime64("2020-01-01") + np.arange(400)
    reply = compare(causes() | {"day": days}, "y", models=FOREST)
    ours, theirs = (f"{one['test']:.4g}" for one in (check_of(reply, "time"), reply["chosen"]))
    how = "worse, but not by enough to change the answer" if ours > theirs else "no worse"
    assert f"RMSE {ours} against {theirs}, which is {how}." in reply["verdict"]


@pytest.mark.parametrize(("tries", "p", "stands"), [(1, 0.04, True), (4, 0.013, False)])
def test_models_that_were_not_chosen_share_five_per_cent(tries, p, stands):
    assert stands_out({"better": True, "p": p}, tries) == stands


def test_the_verdict_says_which_models_the_chosen_one_beats():
    stump = {"kind": "tree", "maxDepth": 1}
    twins = [{"name": name, "kind": "boosting", "rounds": 40} for name in "ab"]
    assert compare(causes(), "y", models=[stump, twins[0]])["answers"]["use"] == (
        'Use "a"; it beats every other model.'
    )
    assert compare(causes(), "y", models=[stump, *twins])["answers"]["use"] == (
        'Use "a"; its difference from "b" is within noise.'
    )


@pytest.mark.parametrize(
    "models", [None, [QUICK[1], {"kind": "stack", "base": ["forest", {"kind": "boosting"}]}]]
)
def test_the_chosen_model_is_ready_for_fit(models):
    chosen = compare(causes(), "y", models=models)["chosen"]
    assert fit(causes(), "y", model=chosen["model"])["model"]["kind"] == chosen["name"]
