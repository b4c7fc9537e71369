"""`load`: a model that is checked once."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import trees_service
from tests.support import FIXTURES
from tests.table.samples import KINDS, RISKS, policies
from trees_service import InvalidJson, InvalidRequest, fit, load, predict

TABLE = policies()
EVERYTHING = {"features": RISKS, "exposure": "years", "weights": "copies", "interval": 0.8}


@pytest.mark.parametrize("kind", KINDS)
def test_its_replies_are_those_of_the_functions(kind):
    reply = fit(TABLE, "claims", model=kind, **EVERYTHING)
    for loaded in (load(reply), pickle.loads(pickle.dumps(load(reply["model"])))):
        for name in ("predict", "evaluate", "explain"):
            assert getattr(loaded, name)(TABLE) == getattr(trees_service, name)(reply, TABLE)


def test_one_record_gets_what_it_gets_in_a_table_from_any_thread():
    loaded = load(fit(TABLE, "claims", model="stack", **EVERYTHING))
    records, whole = pd.DataFrame(TABLE).to_dict("records")[:60], loaded.predict(TABLE)
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda record: loaded.predict([record]), records))
    for key in ("predictions", "lower", "upper"):
        assert [reply[key][0] for reply in replies] == whole[key][:60]


def test_it_shares_nothing_with_what_it_was_given_or_gives():
    reply = fit(TABLE, "band", features=RISKS, model="tree")
    loaded = load(reply)
    expected = json.loads(json.dumps(loaded.predict(TABLE)))
    reply["model"]["labels"].reverse()
    reply["model"]["features"][2]["levels"].reverse()
    loaded.predict(TABLE)["classes"].clear()
    assert loaded.predict(TABLE) == expected


@pytest.mark.parametrize("folder", ["", "format2"])
def test_a_path_to_an_older_format_opens_and_pickles(folder):
    path = FIXTURES / "models" / folder / "stack-classification.json"
    stored = json.loads(path.read_bytes())
    expected = predict(stored["model"], stored["table"], threshold=0.3)
    for loaded in (load(path), load(str(path)), pickle.loads(pickle.dumps(load(path)))):
        assert loaded.predict(stored["table"], threshold=0.3) == expected


def test_damage_is_found_on_loading(tmp_path):
    model = fit(TABLE, "cost", features=RISKS, model="tree")["model"]
    model["members"][0]["trees"] = [1]
    with pytest.raises(InvalidRequest, match="damaged") as caught:
        load(model)
    assert caught.value.path.startswith("/model/members/0")
    (tmp_path / "notes.txt").write_text("no model")
    with pytest.raises(InvalidJson, match="is not a model file"):
        load(tmp_path / "notes.txt")
