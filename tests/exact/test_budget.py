"""What is refused before any work, and the bounds that this rests on."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.exact.tables import METHODS, question_for, random_question
from tests.support import answer
from trees_service import dispatch
from trees_service.exact.contract.budget import reply_bytes
from trees_service.exact.contract.questions import question_in
from trees_service.protocol import codec


def noise(rows, features, levels=0):
    chance = Random(0)

    def column(kinds):
        return [
            f"level {chance.randrange(kinds)}" if kinds else chance.random() for _ in range(rows)
        ]

    return {f"x{n}": column(levels) for n in range(features)} | {"y": column(2)}


@pytest.mark.parametrize("method", METHODS)
@given(seed=st.integers(0, 2**32))
def test_no_reply_is_larger_than_its_bound(method, seed):
    chance = Random(seed)
    request = random_question(method, chance, chance.choice([None, None, 40]))
    request |= chance.choice([{}, {"explain": True}, {"trace": "compact"}])
    assert len(codec.encode(dispatch(request))) <= reply_bytes(question_in(request))


@pytest.mark.parametrize(
    ("table", "keys", "words"),
    [
        (noise(500, 16, 12), {"maxDepth": 16}, "as much work"),
        (noise(500, 16), {"operation": "bagging", "count": 20, "maxDepth": 16}, "as much work"),
        (noise(32, 16, 12), {}, '"compact"'),
    ],
)
def test_too_much_is_refused_with_advice(table, keys, words):
    refusal = answer(question_for(table) | keys)
    assert words in refusal["error"] and '"maxDepth"' in refusal["error"]


def test_the_largest_tables_are_taken_with_default_settings():
    for levels, keys in (0, {}), (12, {}), (32, {"splits": "multiway"}):
        assert (
            question_in(question_for(noise(500, 16, levels)) | keys).level_counts == [levels] * 16
        )


def test_a_surface_that_is_too_large_is_refused_unless_it_was_left_to_us():
    request = question_for(noise(400, 2), "bagging", count=20, maxDepth=10, trace="compact")
    assert answer(request | {"surface": {"features": [0, 1]}})["path"] == "/surface"
    assert "surface" not in dispatch(request | {"surface": "auto"})
