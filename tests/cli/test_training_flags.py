"""Weights, exposure, constraints, losses and intervals, from the command line and from Python."""

import csv
import json
import shlex
from typing import get_args

import pytest

import trees_service
from tests.render.pages import policies
from tests.support import replies_of, run
from tests.table.samples import as_csv
from trees_service.cli import flags, values
from trees_service.table.contract.requests import MetricName
from trees_service.table.contract.specs import LossName

TABLE = policies()
CLAIMS = ["data.csv", "--target", "claims", "--features", "car_age", "zone"]
TOLD = ["--weights", "w", "--exposure", "years", "--monotone", "car_age=-"]
KEYS = {"weights": "w", "exposure": "years", "monotone": {"car_age": -1}}


@pytest.fixture
def command(tmp_path):
    (tmp_path / "data.csv").write_text(as_csv(TABLE), "utf-8")
    return lambda *arguments: run(b"", *arguments, cwd=tmp_path)


def columns_in(path):
    with path.open(newline="", encoding="utf-8-sig") as lines:
        return {name: cells for name, *cells in zip(*csv.reader(lines))}


def test_the_flags_offer_what_the_contract_takes():
    assert (tuple(flags.METRICS), tuple(flags.LOSSES)) == (get_args(MetricName), get_args(LossName))


@pytest.mark.parametrize("operation", ["compare", "tune", "stability", "fit"])
def test_every_learner_takes_them(command, operation):
    asked = command(operation, *CLAIMS, *TOLD, "--metric", "poissonDeviance", "--request")
    assert replies_of(asked)[0].items() >= (KEYS | {"metric": "poissonDeviance"}).items()


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (["income=+,debt=-"], {"income": 1, "debt": -1}),
        (["a=1", "b=-1,c=+1", "d=0", "a=+"], {"a": 1, "b": -1, "c": 1, "d": 0}),
        (["size, m²=+,x=y=-", "k=1=-", "a\nb=+"], {"size, m²": 1, "x=y": -1, "k=1": -1, "a\nb": 1}),
    ],
)
def test_directions_by_column(entries, expected):
    assert values.monotone(list(map(values.column_directions, entries))) == expected


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["fit", "--monotone", "car_age"], "COLUMN=+"),
        (["fit", "--monotone", "car_age=+,w=2"], "COLUMN=+"),
        (["fit", "--monotone", "car_age=+", "car_age=-"], "two directions"),
        (["compare", "--keep", "w"], "--predictions"),
        (["compare", "--predictions", "data.csv"], "would overwrite"),
        (["compare", "--predictions", "out.csv", "--request"], "runs nothing"),
        (["tree", "--exposure", "years", "--splits", "multiway"], "--exposure, or --splits"),
        (["bagging", "--weights", "w"], "drops its row"),
    ],
)
def test_a_refusal_is_one_line(command, arguments, words):
    result = command(arguments[0], *CLAIMS, *arguments[1:])
    (line,) = result.stderr.decode().splitlines()
    assert result.returncode == 2 and words in line


@pytest.mark.parametrize(
    "given",
    [
        ["compare", *TOLD],
        ["compare", "--metric", "mae", "--models", "linear"],
        ["tune", "--model", "linear", "--quantile", "0.8", "--weights", "w"],
    ],
)
def test_the_printed_command_fits_the_same_model(command, given):
    arguments = [given[0], *CLAIMS, *given[1:]]
    (asked,) = replies_of(command(*arguments, "--json"))
    printed = shlex.split(command(*arguments).stdout.decode().splitlines()[-1])
    (fitted,) = replies_of(command(*printed[1:], "--json"))
    for key in KEYS:
        assert fitted["settings"].get(key) == asked["settings"].get(key)
    for key in ("kind", "loss", "quantile"):
        assert fitted["settings"]["model"].get(key) == asked["chosen"]["model"].get(key)


def test_the_printed_command_keeps_the_task_that_a_rivals_loss_settled(command):
    shown = command("compare", *CLAIMS, "--models", "tree", "linear:loss=poisson").stdout.decode()
    assert "--task regression" in shown.splitlines()[-1]


def test_an_interval_from_fit_to_predict_and_evaluate(command, tmp_path):
    command("fit", *CLAIMS, *TOLD, "--model", "linear", "--interval", "0.8", "-o", "m.json")
    command("predict", "m.json", "data.csv", "-o", "out.csv")
    expected = trees_service.predict(json.loads((tmp_path / "m.json").read_bytes()), TABLE)
    assert columns_in(tmp_path / "out.csv") == {
        f"{name} claims": list(map(str, expected[key]))
        for name, key in (("predicted", "predictions"), ("lower", "lower"), ("upper", "upper"))
    }
    (scored,) = replies_of(
        command("evaluate", "m.json", "data.csv", "--weights", "car_age", "--json")
    )
    assert (scored["weights"], scored["interval"]["share"]) == ("car_age", 0.8)


def test_tested_predictions_keep_their_rows_and_are_not_formulas(command, tmp_path):
    table = TABLE | {"zone": [f"={zone}" for zone in TABLE["zone"]]}
    lines = as_csv(table).split("\n")
    (tmp_path / "odd.csv").write_text("\n".join([*lines[:3], "," * (len(table) - 1), *lines[3:]]))
    arguments = ["compare", "odd.csv", "--target", "zone", "--weights", "w", "--models", "tree"]
    tested = replies_of(command(*arguments, "--out-of-fold", "--json"))[0]["outOfFold"]
    assert b"Wrote out.csv" in command(*arguments, "--predictions", "out.csv", "--keep", "w").stdout
    written = columns_in(tmp_path / "out.csv")
    assert [cells.pop(2) for cells in written.values()] == [""] * 6
    assert written["w"] == list(map(str, table["w"]))
    assert [not cell for cell in written["fold"]] == [not weight for weight in table["w"]]
    assert written["fold"] == ["" if fold is None else str(fold + 1) for fold in tested["folds"]]
    assert written["predicted zone"] == [f"'{one}" if one else "" for one in tested["predictions"]]
    assert written["probability of =b"] == [str(p[1]) if p else "" for p in tested["probabilities"]]


@pytest.mark.parametrize(
    ("keys", "by_fit"),
    [
        ({"weights": "years"}, False),
        ({"monotone": {}}, False),
        ({"weights": "years", "prune": True}, True),
        ({"weights": "w"}, True),  # which has zeros
        ({"exposure": "years"}, True),
        ({"monotone": {"car_age": -1}}, True),
    ],
)
def test_a_tree_goes_to_the_engine_that_can_grow_it(keys, by_fit):
    reply = trees_service.tree(TABLE, "claims", task="regression", max_depth=2, **keys)
    assert ("model" in reply) == by_fit
    if by_fit:
        assert all(reply["settings"][key] == keys[key] for key in keys.keys() & KEYS)
    elif "weights" in keys:
        mean = sum(map(float.__mul__, TABLE["years"], map(float, TABLE["claims"]))) / sum(
            TABLE["years"]
        )
        assert reply["tree"]["stats"]["value"] == pytest.approx(mean)


def test_keywords_reach_the_model_and_leave_column_names_alone():
    keys = KEYS | {"model": "linear:l2=2", "loss": "quantile", "quantile": 0.7}
    del keys["exposure"]  # which cannot go with a quantile
    settings = trees_service.fit(TABLE, "claims", **keys)["settings"]
    assert settings["monotone"] == {"car_age": -1}
    assert settings["model"].items() >= {"kind": "linear", "l2": 2, "quantile": 0.7}.items()
    compared = trees_service.compare(
        TABLE, "claims", models="stack:base=linear+tree", out_of_fold=True
    )
    assert len(compared["outOfFold"]["folds"]) == len(TABLE["claims"])
