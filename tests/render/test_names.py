"""Users' ids, labels and names stay text."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.render.pages import HOSTILE, assert_sound, both, every_operation, page_of, text_of
from tests.support import answer, request_for
from trees_service.render.reports import REPORTS
from trees_service.render.wording import shortened
from trees_service.service import OPERATIONS


def test_every_operation_has_a_report_and_a_sample():
    sampled = {r.get("operation", "tree") for r in every_operation("a") if "error" not in answer(r)}
    assert sampled == set(REPORTS) == set(OPERATIONS)


@pytest.mark.parametrize("index", range(len(every_operation("a"))))
def test_a_hostile_name_changes_only_words(index):
    hostile, tame = (every_operation(name)[index] for name in (HOSTILE, "a"))
    text, page, expected = text_of(hostile), page_of(hostile), page_of(tame)
    assert_sound(text, page)
    assert "</title></svg>" in text and "</title></svg>" in page.text
    assert set(page.tags) == set(expected.tags)
    assert dict(page.attributes).keys() == dict(expected.attributes).keys()
    for output in (text, page.source):
        assert output.replace("\n", "").isprintable()


def test_long_names_wrap_or_are_clipped_in_text():
    for request in every_operation("a long name " * 16):
        assert max(map(len, text_of(request).split("\n"))) <= 110, request.get("operation")


@pytest.mark.parametrize("width", [4, 12, 40])
@given(
    names=st.lists(
        st.text("ab", max_size=3).map(lambda core: f"{'x' * 30}{core}{'z' * 30}"), unique=True
    )
)
def test_shortened_names_stay_distinct(width, names):
    assert len(set(shortened(names, width))) == len(names)


def test_names_that_differ_in_the_middle_keep_it():
    names = [f"{'a' * 30} {middle} {'z' * 30}" for middle in ("one", "two")]
    request = request_for([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 1], featureNames=names)
    tree = text_of(request).partition("sides:")[0]
    labels = " ".join(re.findall(r"<(?:b|text)\b[^>]*>([^<]*)", page_of(request).source))
    assert all(f"… {middle}" in words for middle in ("one", "two") for words in (tree, labels))


def test_a_right_to_left_name_does_not_reorder_its_rule():
    for words in both(request_for([1, 2], [0, 1], featureNames=["גיל הלקוח"], explain=True)):
        assert "rootL גיל הלקוח\u200e <= 1.5" in words


def test_wide_characters_keep_columns_in_line():
    request = request_for([1, 2], [0, 1], operation="bootstrap", seed=1, draws=0)
    request["rows"][0]["id"] = "顧客"
    assert text_of(request).split("\n")[-2:] == [
        "顧客      0  out of bag",
        "r1        0  out of bag",
    ]
