"""Reports on questions by named columns: the books' figures, and sums that add up."""

import json
import math
import re
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.exact.tables import METHODS, question_for, random_question, textbook, trees_of, walk
from tests.render.pages import Page, assert_sound, both, long_table, many_ways, page_of, text_of
from tests.support import answer, request_for
from trees_service.render.asking import for_pictures
from trees_service.render.blocks import Section, Sums
from trees_service.render.html import as_html
from trees_service.render.reports import report_for
from trees_service.render.text import as_text

FEWER = settings(max_examples=settings().max_examples // 2, deadline=None)
QUESTIONS = st.builds(
    # A level called None would pass for a figure that went missing.
    lambda method, seed: json.loads(
        json.dumps(random_question(method, Random(seed))).replace("None", "Nil")
    ),
    st.sampled_from(METHODS),
    st.integers(0),
)
ID3 = {"criterion": "entropy", "splits": "multiway"}
NEWTON = {"method": "newton", "start": 0.5, "rate": 0.3, "maxDepth": 2, "stages": 1}
BOOKS = [
    (
        textbook("tennis", **ID3),
        "entropy −(5/14 × log₂(5/14) + 9/14 × log₂(9/14)) = 0.9403",
        "Outlook * 0.9403 − (4/14 × 0 + 5/14 × 0.971 + 5/14 × 0.971) = 0.2467",
        "Overcast: 0 + 4; Rain: 2 + 3; Sunny: 3 + 2",
        "Temperature 0.971 − (1/5 × 0 + 2/5 × 0 + 2/5 × 1) = 0.571",
    ),
    (
        textbook("tennis", criterion="gainRatio", splits="multiway"),
        "split information = −(7/14 × log₂(7/14) + 7/14 × log₂(7/14)) = 1",
        "ratio = 0.2467 / 1.5774 = 0.1564",
    ),
    (
        textbook("tennis"),
        "Gini 1 − (5/14)² − (9/14)² = 0.4592",
        "Outlook = Overcast * 0.4592 − (4/14 × 0 + 10/14 × 0.5) = 0.102",
        "in {Rain, Sunny} rootR",
    ),
    (textbook("restaurant", **ID3), "= 0.5409", "no rows: as its parent"),
    (textbook("tennis", maxLeaves=2), "rootR is a leaf: the tree may have only 2 leaves."),
    (
        textbook("ten_points", "adaboost"),
        'A vote for "1" counts as +1',
        "error 0.1 + 0.1 + 0.1 = 0.3 the weight that it gets wrong: rows 7, 8, 9",
        "alpha ½ × ln((1 − 0.3) / 0.3) = 0.4236",
        "wrong rows × exp(0.4236) / 0.9165 = 1.667",
        "1 1 +0.4236 +0.6496 -0.752 0.3213 1",
    ),
    (textbook("ten_points", "adaboost", halfAlpha=False), "alpha ln((1 − 0.3) / 0.3) = 0.8473"),
    (textbook("heart", "adaboost", criterion="gini", stages=1), "weight <= 176 *", "0.125 0.5"),
    (
        textbook("ten_values", "boosting", start=0, rate=1, maxDepth=1, stages=6),
        "½ × 1.93 / 10",
        "½ × 0.1722 / 10",
    ),
    (
        textbook("weights", "boosting", rate=0.1, maxDepth=2),
        "mean (88 + 76 + 56 + 73 + 77 + 57) / 6 = 427 / 6 = 71.17",
    ),
    (
        textbook("film", "boosting", loss="log", rate=0.8, maxDepth=2),
        'Class 0 is "No" and class 1 is "Yes".',
        "log-odds ln(4 / 2) = 0.6931",
        "(0.3333 − 0.6667) / (0.2222 + 0.2222) = −0.33333 / 0.44444 = −0.75",
    ),
    (
        textbook("dosage", "boosting", **NEWTON),
        "(−10.5)² / 1 + 6.5² / 3 − 4 = 110.25 + 14.08 − 4 = 120.33",
        "= 140.17",
        "1 0.5 -10.5 -10.5 -3.15 -2.65",
    ),
    (
        textbook("dosage", "boosting", **NEWTON, l2=1, minGain=90),
        "gains less than minGain, 90",
        "= −4 / (4 + 1) = −0.8",
    ),
    (
        textbook("tennis", "split", feature="Wind", **ID3),
        "Wind gains 0.04813: another split is better.",
        "Wind = Weak 8 2 6 0.8113 Yes",
        "Best: Outlook, gain 0.2467.",
    ),
    (
        textbook("tennis", "split", feature="Outlook", levels=["Rain", "Sunny"]),
        "Outlook in {Rain, Sunny} gains 0.102: no split is better.",
    ),
    (
        request_for([1, 2], [0, 1], "error", depth=1, operation="adaboost"),
        "No further stage can be fitted. The last tree gets every row right",
        "r1 1 +∞ +∞ 1",
    ),
    (
        textbook("tennis", **ID3, probes=[["Rain", "Hot", "High", "Weak"]], surface="auto"),
        "Rain Hot High Weak Yes 100.0% root.2.2",
        "Wind = Weak; rows may lie off it.",
    ),
]


@pytest.mark.parametrize(("question", "expected"), [(one[0], one[1:]) for one in BOOKS])
def test_both_formats_have_the_books_working(question, expected):
    for words in both(question):
        assert [line for line in expected if line not in words] == []
    assert_sums_add_up(question)


def sums_in(blocks):
    for block in blocks:
        if isinstance(block, Sums):
            yield block
        elif isinstance(block, Section):
            yield from sums_in(block.blocks)


def worked_out(side):
    for sign, python in zip(["−", "×", "²", "½", "log₂", ","], ["-", "*", "**2", ".5", "log2", ""]):
        side = side.replace(sign, python)
    return eval(side, {"log2": math.log2, "ln": math.log, "exp": math.exp})


def assert_sums_add_up(question):
    """As nearly as terms of four digits can."""
    for block in sums_in(report_for(question, answer(question)).blocks):
        for line in (line for one in block.sums for line in one.lines):
            sides = re.sub("^(gain|ratio|split information) = ", "", line).split(" = ")
            *others, result = map(worked_out, sides)
            # The first side of three has terms with more places than those that are added.
            terms = re.findall(r"\d+\.(\d+)", " ".join(sides[-2:]))
            last_place = 10 ** -max([2, *map(len, terms)])
            largest = max([abs(result), *map(float, re.findall(r"\d+\.\d+(?:e-\d+)?", line))])
            slack = 1.5e-3 * largest + len(terms) * last_place / 2 + 1e-12
            assert others == pytest.approx([result] * len(others), abs=slack), line


@FEWER
@given(QUESTIONS)
def test_every_written_sum_adds_up(question):
    assert_sums_add_up(question)


@FEWER
@given(QUESTIONS, st.sampled_from(["full", "compact"]), st.sampled_from(["exact", "computed"]))
def test_any_question_renders_and_keeps_its_outcome(question, trace, ties):
    question |= {"trace": trace, "ties": ties}
    plain, fuller = answer(question), answer(for_pictures(question))
    assert fuller.items() >= plain.items()
    text, page = as_text(question, fuller), Page(as_html([(question, fuller)]))
    assert_sound(text, page)
    searched = [node for tree in trees_of(plain) for node in walk(tree) if node["features"]]
    for words in text, page.text:
        assert sorted(re.findall(r"At (root\S*):", words)) == sorted(n["id"] for n in searched)


@FEWER
@given(QUESTIONS, st.integers(0, 3))
def test_any_split_of_a_question_renders(question, place):
    name, cells = next(iter(question["table"]["columns"].items()))
    question |= {"operation": "split", "feature": name}
    if not isinstance(cells[0], str | bool):
        question["threshold"] = cells[place % len(cells)]
    elif place or "splits" not in question:
        question["levels"] = cells[:place]
    assert_sound(text_of(question), page_of(question))
    assert_sums_add_up(question)


@FEWER
@given(QUESTIONS, st.data())
def test_extreme_numbers_render(question, data):
    extremes = {"w": [1e-12, 1, 1e12], "y": [-1e100, 5e-324, 1e-170, 1, 1 + 2e-16, 1e100]}
    for name, cells in question["table"]["columns"].items():
        is_class = name == "y" and not any(isinstance(cell, float) for cell in cells)
        if not (is_class or isinstance(cells[0], str | bool)):
            numbers = st.sampled_from(extremes.get(name, [-1.7e308, 0, 5e-324, 1.7e308]))
            cells[:] = [data.draw(numbers) for _ in cells]
    if "start" in question:
        question["start"] = data.draw(st.sampled_from([-1e100, 800]))
    assert answer(for_pictures(question)).get("error") == answer(question).get("error")
    assert_sound(text_of(question), page_of(question))


def test_a_probe_marks_only_its_own_branch_of_many():
    question = many_ways() | {"probe": ["level 09", 0]}
    assert re.findall(r"(root\S*) .*← probe", text_of(question)) == ["root.10L"]
    marked = re.findall(r'<li class="probed">.*?class="id">([^<]*)', page_of(question).source, re.S)
    assert set(marked) == {"root", "root.10", "root.10L"}


def test_rows_are_drawn_larger_for_their_weight():
    source = page_of(textbook("ten_points", "adaboost")).source
    sizes = {
        float(weight): float(size)
        for size, weight in re.findall(r'r="([\d.]+)"><title>[^<]*weight ([\d.]+)', source)
    }
    assert len(sizes) > 3 and sizes[max(sizes)] > 1.5 * sizes[min(sizes)]


def test_levels_get_names_and_no_numbers_on_an_axis():
    source = page_of(textbook("tennis", **ID3)).source
    labels = set(re.findall(r"<text[^>]*>([^<]*)", source.partition("Importance")[0]))
    assert labels == {"Outlook", "Overcast", "Rain", "Sunny", "Humidity", "High", "Normal"}


def test_a_tie_among_many_classes_is_marked():
    question = question_for({"x": [1, 2, 3, 4, 5, 6], "y": list("abcabc")}, "bagging", count=2)
    for words in both(question):
        assert "a tie, which goes to the first of a, b, c" in words


@pytest.mark.parametrize(
    "keys",
    [
        {"maxDepth": 16},
        {"operation": "bagging", "count": 20, "maxDepth": 4},
        {"operation": "boosting", "stages": 20, "loss": "log"},
        {"operation": "adaboost", "stages": 20},
    ],
)
def test_the_largest_table_gets_a_bounded_report_that_says_so(keys):
    text, page = text_of(long_table(**keys)), page_of(long_table(**keys))
    assert_sound(text, page)
    assert text.count("\n") < 1200
    for words in text, page.text:
        assert "only the first 3 of the 20 trees" in words or "is left out; the JSON" in words


def test_pictures_never_put_a_question_over_its_budget():
    chance = Random(1)
    columns = {f"x{n}": [f"v{row % 12}" for row in chance.sample(range(32), 32)] for n in range(16)}
    question = question_for(columns | {"y": [0, 1] * 16}, trace="compact", maxDepth=4)
    assert "error" in answer(question | {"explain": True})
    assert "surface" in answer(for_pictures(question))
