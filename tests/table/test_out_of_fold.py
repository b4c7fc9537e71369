"""What is said of a row comes from models that never saw its target."""

import numpy as np
import pytest
from scipy import stats

from tests.support import validator
from tests.table.samples import RISKS, policies
from trees_service import compare
from trees_service.table.contract.specs import StackSpec
from trees_service.table.core.encoder import EncodedRows, Encoder, Feature
from trees_service.table.core.learners import stacking
from trees_service.table.core.learners.outcomes import Outcome
from trees_service.table.core.observations import Observations
from trees_service.table.core.training_set import TrainingSet
from trees_service.table.workers import Workers

TABLE = policies(300)


def compared(table, target, **keys):
    reply = compare(table, target, features=RISKS, out_of_fold=True, checks=False, **keys)
    validator("compare.reply").validate(reply)
    return reply, reply["outOfFold"]


def test_the_rows_predictions_give_the_chosen_models_score():
    reply, rows = compared(TABLE, "claims", exposure="years", weights="copies")
    squares = (rows["predictions"] - TABLE["claims"]) ** 2
    error = np.average(squares, weights=TABLE["copies"]) ** 0.5
    assert error == pytest.approx(reply["chosen"]["test"])
    assert set(rows["folds"]) == set(range(reply["data"]["folds"]))


def test_rows_that_were_not_tested_have_none():
    table = TABLE | {"lapsed": [None, *TABLE["lapsed"][1:].tolist()]}
    reply, rows = compared(table, "lapsed", test=0.25)
    assert [len(rows[key]) for key in ("predictions", "probabilities", "folds")] == [300] * 3
    right = [said == true for said, true in zip(rows["predictions"], table["lapsed"]) if said]
    assert rows["predictions"][0] is None and len(right) == reply["data"]["rows"]["test"]
    assert np.mean(right) == pytest.approx(reply["chosen"]["test"])


def test_a_rows_target_has_no_part_in_its_tested_prediction():
    changed = TABLE | {"cost": TABLE["cost"] + 500 * (np.arange(300) == 7)}
    before, after = (compared(table, "cost")[1]["predictions"] for table in (TABLE, changed))
    assert before[7] == after[7] and before != after


def test_a_stack_is_scored_by_layers_that_never_saw_the_row():
    random, spec = np.random.default_rng(0), StackSpec(kind="stack")
    members = [Outcome(outputs, outputs) for outputs in random.normal(size=(4, 1, 60))]
    rows = Encoder([Feature("x", "number")]), EncodedRows(np.zeros((1, 60), np.uint16))

    def scored_outputs(targets):
        data = TrainingSet(*rows, Observations(targets), 0, Workers(1))
        layer = stacking.layer_for(spec, members, data, None)
        return stacking.stack_outcome(spec, members, layer, data, out_of_fold=True).out_of_fold[0]

    targets = random.normal(size=60)
    before, after = scored_outputs(targets), scored_outputs(targets + 9 * (np.arange(60) == 7))
    assert before[7] == after[7] and (before != after).any()


def test_folds_share_training_rows_so_their_interval_is_wider_than_for_independent_rows():
    reply, rows = compared(TABLE, "lapsed")
    right = int((np.array(rows["predictions"]) == TABLE["lapsed"]).sum())
    alone = np.ptp(stats.binomtest(right, 300).proportion_ci(method="wilson"))
    assert 1.05 < np.ptp(reply["chosen"]["interval"]) / alone < 1.3
