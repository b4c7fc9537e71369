"""Reports on the small operations."""

import subprocess
import sys
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.exact.strategies import AWKWARD, EVERYDAY, models, reference_requests, tables
from tests.render.pages import Page, assert_sound, both, deep_tree, page_of, text_of
from tests.support import answer, request_for
from trees_service.exact.contract.defaults import DEMO
from trees_service.render.asking import for_pictures
from trees_service.render.html import as_html
from trees_service.render.surfaces import regions
from trees_service.render.text import as_text
from trees_service.render.wording import number, percent

FEWER = settings(max_examples=settings().max_examples // 2)


def test_the_default_tree():
    assert text_of({}).split("\n")[:24] == [
        'No "rows" were sent, so these are the six built-in ones.',
        "Classification tree on 6 rows and 2 features, by Gini: 4 leaves, depth 3.",
        "",
        "                    node     rows  y=0  y=1   Gini  sides   gain  y  stopped",
        "all rows            root        6    3    3    0.5   0.25   0.25",
        "├─ x0 <= 2.5        rootL       2    2    0      0                0  pure",
        "└─ x0 > 2.5         rootR       4    1    3  0.375   0.25  0.125",
        "   ├─ x0 <= 4.5     rootRL      2    0    2      0                1  pure",
        "   └─ x0 > 4.5      rootRR      2    1    1    0.5      0    0.5",
        "      ├─ x0 <= 5.5  rootRRL     1    1    0      0                0  pure",
        "      └─ x0 > 5.5   rootRRR     1    0    1      0                1  pure",
        "sides: their Gini, weighted by rows.",
        "",
        "Each feature's best split, by Gini; * is taken",
        'At root: 6 rows, 3 "0" + 3 "1"',
        "  Gini         1 − (3/6)² − (3/6)² = 0.5",
        "  x0 <= 2.5 *  0.5 − (2/6 × 0 + 4/6 × 0.375) = 0.25",
        "               left: 2 + 0; right: 1 + 3",
        "  x1 <= 0.5    0.5 − (3/6 × 0.4444 + 3/6 × 0.4444) = 0.0556",
        "               left: 1 + 2; right: 2 + 1",
        "",
        "Every candidate at root",
        "split      left rows    Gini  right rows    Gini  weighted     gain",
        "x0 <= 1.5      1 + 0       0       2 + 3    0.48       0.4      0.1",
    ]


def test_the_target_classes_and_levels_are_named():
    names = {"targetName": "passed", "classNames": ["no", "yes"], "levelNames": [["off", "on"]]}
    text, page = both(request_for([0, 1], [0, 1], **names))
    assert "x0 = on rootR 1 0 1 0 yes pure" in text and "= on rootR passed: yes" in page


def test_numbers_have_their_thousands_and_no_negative_zero():
    assert [number(4306144297), number(-12345.678, 7), percent(-1e-9)] == [
        "4,306,144,297",
        "-12,345.68",
        "0.0%",
    ]


@FEWER
@given(reference_requests() | models(numbers=AWKWARD))
def test_any_request_renders_and_keeps_its_outcome(request):
    plain, fuller = answer(request), answer(for_pictures(request))
    assert fuller.get("error") == plain.get("error")
    assert fuller.get("tree") == plain.get("tree")
    assert_sound(as_text(request, fuller), Page(as_html([(request, fuller)])))


@FEWER
@given(tables(numbers=EVERYDAY + AWKWARD), st.one_of(EVERYDAY + AWKWARD))
def test_any_split_renders(request, threshold):
    request |= {"operation": "split", "feature": 0, "threshold": threshold}
    assert_sound(text_of(request), page_of(request))


@pytest.mark.parametrize(
    ("xs", "shown"),
    [
        ([0.0011, 0.0012, 0.0014, 0.0015], "0.0013"),
        ([1700000001, 1700000002, 1700000003, 1700000007], "1700000002.5"),
        ([0, 0.1, 0.7, 1], "0.4"),
    ],
)
def test_a_threshold_still_separates_the_rows(xs, shown):
    text, page = both(request_for(xs, [0, 0, 1, 1]))
    assert f"x0 <= {shown} " in text
    assert f"≤ {shown} rootL y: 0" in page


def test_close_leaves_stay_distinct():
    for words in both(request_for([1, 2], [1.00001, 1.00002], "sse")):
        assert "1.00001" in words and "1.00002" in words


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        (request_for([], []), "no rows"),
        (request_for([1, 2], [0, 1], depth=0), "depth limit"),
        (request_for([1, 2], [0, 1], min_leaf=2), "too few rows"),
        (request_for([1, 1], [0, 1]), "no split gains"),
        (request_for([1, 2], [3, 3], "sse"), "pure"),
        (request_for([1, 2], [0, 1], alpha=5), "pruned"),
    ],
)
def test_a_leaf_says_why_it_stopped(request_, reason):
    assert f"  {reason}\n" in text_of(request_) + "\n"


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"probe": [3, 1]}, "Probe at x0 = 3, x1 = 1: predicts 1 in leaf rootRL"),
        ({"probes": [[5.25, 0.5]]}, "5.25 0.5 0 0.0% rootRRL"),
        ({"alpha": 0.2}, "Pruned at alpha 0.2: 2 leaves, depth 1"),
        ({"alpha": 0.2, "explain": True}, "rootR x0 > 2.5 1 4 75.0%"),
        ({"pruningPath": True}, "0.125 2 0.25 rootR"),
        ({"explain": True}, "rootR x0 <= 4.5 x1 <= 0.5 x0 <= 3.5 0.08333"),
        ({"surface": {"features": [1.0, 0]}}, "any > 2.5 and <= 4.5 1"),
        ({"surface": {"features": [0], "at": [0, 7]}}, "A slice at x1 = 7"),
        ({"featureNames": ["age", "member"]}, "age"),
        ({"requestId": 7, "maxDepth": 2}, "Warning: Ignored keys: /maxDepth."),
        ({"requestId": 7, "trace": "compact"}, "4 leaves, depth 3"),
    ],
)
def test_what_was_asked_for_is_shown(keys, expected):
    text, page = both(keys)
    assert expected in text and expected in page


def test_bags_and_votes():
    for words in both({"operation": "bagging", "seed": 1, "count": 4}):
        assert "Out-of-bag accuracy 25.0%, on 4 rows." in words
        assert "s1 1 1 · 2 s2 1 1 2 2" in words
        assert "s3 1 1 1 0° 0° 0= 0" in words.replace(" °", "°").replace(" =", "=")


def test_boosting_stage_by_stage():
    for words in both(DEMO):
        assert "s1 0 1 0.5 0.25 0.08333 -0.08333" in words
        assert "Stage 2, fitted to the residuals: loss 0.3125 → 0.2656" in words
        assert "× 0.5 after s1 1 -1 -1 -0.5 0.5" in words


def test_many_probes_are_cut_short():
    text, page = both({"probes": [[i, 0] for i in range(65_536)]})
    assert "and 65,496 more" in text and "and 65,336 more" in page


@given(st.lists(st.lists(st.integers(0, 1), min_size=4, max_size=4), min_size=1, max_size=5))
def test_regions_cover_each_cell_once(values):
    cells = [(*cell, value) for spans, value in regions(values) for cell in product(*spans)]
    assert sorted(cells) == [(i, j, v) for i, row in enumerate(values) for j, v in enumerate(row)]


def test_errors_need_no_request():
    reply = {"error": "Bad.", "code": "invalid_request", "path": "/seed"}
    assert as_text({}, reply) == "Error: Bad.\n(invalid_request at /seed)"
    assert "Error: Bad." in Page(as_html([([], {"error": "Bad."})])).text


def test_the_largest_small_model_makes_a_modest_page():
    request = deep_tree(criterion="sse") | {"operation": "boosting", "rate": 0.1, "stages": 6}
    assert_sound(text_of(request), page_of(request))


def test_text_loads_neither_jinja_nor_numpy():
    script = """
import sys, trees_service
from trees_service.render.text import as_text
as_text({}, trees_service.dispatch({}))
assert not {"jinja2", "numpy"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
