"""The verdict says what the paired tests support, and no more."""

import pytest

from trees_service.table.evaluation.metrics import Accuracy, Rmse
from trees_service.table.evaluation.verdict import verdict


def paired(gain, p):
    return {"difference": gain, "p": p, "withinNoise": p >= 0.05}


AHEAD, BEHIND, LEVEL = paired(0.1, 0.001), paired(-0.1, 0.001), paired(0.01, 0.6)


def model(name, baseline, chosen=LEVEL):
    return {
        "name": name,
        "scores": {"test": 0.8},
        "versusBaseline": baseline,
        "versusChosen": chosen,
    }


def judged(chosen, *others, metric=Accuracy):
    return verdict([chosen, *others], chosen, {"scores": {"test": 0.7}}, metric(), 200)


@pytest.mark.parametrize(
    ("rival", "ending"),
    [
        (LEVEL, 'its difference from "b" is within noise'),
        (AHEAD, '"b" did better still'),
        (BEHIND, "it also beats every other model"),
    ],
)
def test_a_rival_is_within_noise_only_if_its_test_says_so(rival, ending):
    assert judged(model("a", AHEAD), model("b", AHEAD, rival)) == (
        True,
        '"a", chosen on validation, beats the baseline '
        f"(accuracy 80.0% against 70.0% on 200 test rows); {ending}.",
    )


@pytest.mark.parametrize(
    ("test", "words"), [(LEVEL, "is within noise of it"), (BEHIND, "is worse")]
)
def test_a_model_that_does_not_win_is_level_or_worse(test, words):
    beats, sentence = judged(model("a", test))
    assert not beats
    assert sentence.startswith(f'Nothing beats the baseline: "a", chosen on validation, {words} (')


@pytest.mark.parametrize(
    ("others", "p", "beats"), [(1, 0.04, True), (4, 0.013, False), (4, 0.012, True)]
)
def test_the_models_that_were_not_chosen_share_five_per_cent(others, p, beats):
    rest = [model(f"c{n}", LEVEL) for n in range(others - 1)]
    found, sentence = judged(model("a", LEVEL), model("b", paired(0.1, p)), *rest)
    assert found == sentence.endswith('but "b" does.') == beats


def test_the_chosen_model_has_five_per_cent_to_itself():
    others = [model(name, LEVEL) for name in "bcde"]
    assert judged(model("a", paired(0.1, 0.04)), *others)[0]


def test_a_lower_error_wins_a_regression():
    assert judged(model("a", paired(-1, 0.001)), metric=Rmse)[0]
    assert not judged(model("a", paired(1, 0.001)), metric=Rmse)[0]
