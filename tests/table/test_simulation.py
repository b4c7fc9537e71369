"""A short, seeded run of the simulations in `benchmarks/`. The bounds allow for so few runs."""

import pytest

from benchmarks import checks, simulation

QUICK_MODELS = [{"kind": "forest", "trees": 30}, {"kind": "linear"}]


def shares(case, runs, **keys):
    return simulation.shares(case(seed, **keys) for seed in range(runs))


@pytest.mark.parametrize("target", ["balanced", "3% positive", "three classes", "lognormal"])
def test_noise_seldom_beats_the_baseline(target):
    assert shares(simulation.noise, 40, rows=100, target=target)["beats"][0] <= 0.05


@pytest.mark.parametrize("keys", [{"target": "normal"}, {"target": "balanced", "metric": "auc"}])
def test_drift_alone_does_not_beat_the_baseline(keys):
    assert shares(simulation.noise_that_drifts, 10, rows=200, **keys)["beats"][0] <= 0.1


def test_a_rare_signal_is_found():
    assert shares(simulation.signal, 10, informative=2)["beats"][0] >= 0.9


def test_equal_models_are_seldom_told_apart():
    found = shares(simulation.equal, 60, rows=100, target="normal", kind="deep tree")
    assert found["better"][0] <= 0.05


@pytest.mark.parametrize("way", simulation.NOISY_WAYS)
def test_no_default_model_often_beats_the_baseline_on_noise(way):
    found = shares(simulation.noise_by_model, 12, rows=90, way=way)
    assert len(found) == 6 and max(share for share, _ in found.values()) <= 1 / 12


@pytest.mark.parametrize("case", checks.PLANTED_CASES, ids=str)
def test_a_planted_case_is_found_under_any_name(case):
    assert shares(checks.found, 2, **case, models=QUICK_MODELS)["found"][0] == 1


@pytest.mark.parametrize("case", checks.HONEST_CASES, ids=str)
def test_checks_leave_independent_rows_alone(case):
    assert shares(checks.changed, 3, **case, models=QUICK_MODELS)["changed"][0] == 0


@pytest.mark.parametrize("target", ["balanced", "normal", "lognormal"])
def test_intervals_hold_or_are_called_rough(target):
    keys = {"models": [{"kind": "boosting", "rounds": 20}]}
    for covered, runs in shares(simulation.intervals, 30, rows=300, target=target, **keys).values():
        assert (1 - covered) * runs <= 3.001
