"""Users' ids, labels and names stay text."""

import pytest

from tests.render.pages import HOSTILE, assert_sound, every_operation, page_of, text_of
from tests.support import answer, request_for
from trees_service.render.reports import REPORTS
from trees_service.service import OPERATIONS


def test_every_operation_has_a_report_and_a_sample():
    sampled = {r.get("operation", "tree") for r in every_operation("a") if "error" not in answer(r)}
    assert sampled == set(REPORTS) == set(OPERATIONS)


@pytest.mark.parametrize("index", range(22))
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


def test_names_that_would_clip_alike_are_kept_whole():
    names = [f"{'a' * 30} {middle} {'z' * 30}" for middle in ("one", "two")]
    assert f"{names[1]} <= 0.5" in text_of(
        request_for([[0, 0], [0, 1]], [0, 1], featureNames=names)
    )


def test_wide_characters_keep_columns_in_line():
    request = request_for([1, 2], [0, 1], operation="bootstrap", seed=1, draws=0)
    request["rows"][0]["id"] = "顧客"
    assert text_of(request).split("\n")[-2:] == [
        "顧客      0  out of bag",
        "r1        0  out of bag",
    ]
