"""Tables as people save them give the clean table's result, or a message that names the cause."""

import subprocess
import sys
from datetime import date, datetime, timedelta
from decimal import Decimal
from unicodedata import normalize
from unittest.mock import patch

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.table.samples import as_csv, cells_of, orchard
from trees_service import InvalidTable, LimitExceeded, fit, predict
from trees_service.table.ingest.reading.numbers import read_number
from trees_service.table.ingest.reading.table import folded

COLUMNS = orchard()
CLEAN = as_csv(COLUMNS)
HEADER, *LINES = CLEAN.splitlines()


def model_of(table, target="price", **settings):
    table = {"csv": table} if isinstance(table, str) else table
    model = fit(table, target, model={"kind": "tree"}, **settings)["model"]
    for feature in [*model["features"], model["targetReading"]]:
        for key in ("dateOrder", "decimal", "exact", "offsets"):
            feature.pop(key, None)
    return model


def numbers_as(spell):
    return lambda name, cell: spell(cell) if isinstance(cell, float) else cell


def dates_as(pattern):
    return lambda name, cell: (
        date.fromisoformat(cell).strftime(pattern) if name == "picked" else cell
    )


def european(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


VARIANTS = {
    "semicolons": as_csv(COLUMNS, delimiter=";"),
    "tabs": as_csv(COLUMNS, delimiter="\t"),
    "decimal commas": as_csv(COLUMNS, numbers_as(european), delimiter=";"),
    "quoted decimal commas": as_csv(COLUMNS, numbers_as(european)),
    "thousands and currency": as_csv(COLUMNS, numbers_as("${:,}".format)),
    "all quoted, CRLF": as_csv(COLUMNS, quoting=1, lineterminator="\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "padded": CLEAN.replace(",", " , "),
    "padded quotes": as_csv(COLUMNS, quoting=1).replace(",", " , "),
    "byte-order mark": "\ufeff" + CLEAN,
    "Excel's hint": "sep=;\n" + as_csv(COLUMNS, delimiter=";"),
    "title": "Harvest, 2024\n\n" + CLEAN,
    "title with a comma": "Harvest, north field, 2024\n" + CLEAN,
    "padded note": "Exported:,2024-01-01,by,hand,\n" + CLEAN,
    "padded title": "Harvest,,,,\nExported,today,,,\n,,,,\n" + CLEAN,
    "empty rows": "\n".join(["", HEADER, ",,,,", *LINES[:9], " ", ",,,,", *LINES[9:], ",,,,"]),
    "Ctrl-Z": CLEAN.rstrip() + "\x1a",
    "empty column": CLEAN.replace("\n", ",\n"),
    "missing words": CLEAN.replace("\n,", "\n n/a,").replace(",,", ",?,"),
    "upper case": as_csv(COLUMNS, lambda name, cell: cell.upper() if name == "colour" else cell),
    "day first": as_csv(COLUMNS, dates_as("%d/%m/%Y")),
    "month first": as_csv(COLUMNS, dates_as("%m/%d/%y")),
    "month names": as_csv(COLUMNS, dates_as("%B %d, %Y")),
    "timestamps": as_csv(COLUMNS, dates_as("%Y-%m-%dT00:00:00Z")),
    "a comma after each row": "\n".join([HEADER, *(line + "," for line in LINES)]),
    "a comma after the header": "\n".join([HEADER + ",", *LINES]),
    "R's row names": "\n".join([HEADER, *(f'"{n}",{line}' for n, line in enumerate(LINES, 1))]),
    "columns": COLUMNS,
    "records": pd.DataFrame(COLUMNS).to_dict("records"),
    "polars": pl.DataFrame(COLUMNS).with_columns(pl.col("picked").str.to_date()),
    "Arrow": pa.table(COLUMNS),
    "Arrow in pandas": pd.DataFrame(COLUMNS).convert_dtypes(dtype_backend="pyarrow"),
    "periods": COLUMNS | {"picked": pd.Series(pd.PeriodIndex(COLUMNS["picked"], freq="D"))},
    "days": COLUMNS | {"picked": np.array(COLUMNS["picked"], "datetime64[D]")},
    "decimals": COLUMNS | {"price": [Decimal(str(x)) for x in COLUMNS["price"]]},
    "masked": COLUMNS | {"weight": np.ma.masked_equal([x or -1 for x in COLUMNS["weight"]], -1)},
    "polars categories": pl.DataFrame(COLUMNS).cast({"colour": pl.Categorical}),
    "arrays": {name: np.array(cells) for name, cells in COLUMNS.items()},
    "DataFrame": pd.DataFrame(COLUMNS).astype({"picked": "datetime64[ns]", "colour": "category"}),
    "nullable DataFrame": pd.DataFrame(COLUMNS).convert_dtypes(),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_gives_the_clean_result(name):
    assert model_of(VARIANTS[name]) == model_of(CLEAN)


def test_letter_case_of_the_target():
    mixed = COLUMNS | {
        "sold": [s.upper() if i % 5 == 0 else s for i, s in enumerate(COLUMNS["sold"])]
    }
    assert model_of(mixed, " SOLD") == model_of(CLEAN, "sold")


def with_line(number, line):
    return "\n".join([HEADER, *LINES[: number - 2], line, *LINES[number - 1 :]])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", ["empty"]),
        (HEADER, ["no rows"]),
        (CLEAN.replace("colour", "weight", 1), ["Duplicate", '"weight"']),
        (with_line(7, "1,red"), ["Ragged", "line 7", "2 cells", "has 5"]),
        (with_line(2, "1,red,2024-01-01,3,No,x"), ["Ragged", "line 2"]),
        (with_line(90, '1,red,2024-01-01,3,"No'), ["quote", "line 90"]),
        (
            with_line(9, "heavy,red,2024-01-01,3,No"),
            ['"weight"', "row 8 (line 9)", '"heavy"', '"ignore"', '"missing"'],
        ),
        (with_line(9, "inf,red,2024-01-01,3,No"), ['"weight"', '"inf"']),
        (with_line(9, "1,red,2024-02-30,3,No"), ['"picked"', '"2024-02-30"']),
        (with_line(9, "1,red,2024-01-01,ask,No"), ['"price"', '"ask"']),
        (CLEAN.replace("price", "prices", 1), ['no column "price"', 'Did you mean "prices"']),
        (with_line(9, '"1,red,2024-01-01,3,No\n"2",red,2024-01-01,3,No'), ["quote", "line 9"]),
        (CLEAN + CLEAN, ["header comes again", "line 152"]),
        (with_line(9, "$1,red,2024-01-01,3,No").replace("\n1", "\n€1", 2), ['"$1"']),
        (CLEAN + "Total,,,2500,\n", ["line 152", "total"]),
        (CLEAN + "Total,,,2500,\nSource: us,,,,\n", ["line 152", "total"]),
        (CLEAN + f",,,{sum(COLUMNS['price']):.2f},\n", ["line 152", "sum"]),
        ("day,price\n24/01/15,1\n24/01/31,2\n23/12/30,3\n", ['"24/01/15"', "ymd"]),
        ("day,price\n01/02/2024,1\n02/03/2024,2\n", ['"01/02/2024"', "dateOrder"]),
        ("mass;price\n950;1.5\n1.200;2\n", ['"1.200"', "decimal"]),
        ("mass,price\n950,1.5\n1.200,2\n", ['"1.200"', "decimal"]),
        ("mass;price\n950;1\n1.200;2\n", ['"1.200"', "decimal"]),
        ("mass\tprice\n950\t1\n1,200\t2\n", ['"1,200"', "decimal"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_fault_is_named(text, words):
    with pytest.raises(InvalidTable) as raised:
        model_of(text)
    assert [word for word in words if word not in raised.value.message] == []


def test_an_ambiguity_is_settled_by_an_option_or_by_another_column():
    def thresholds(text, **settings):
        return pytest.approx(model_of(text, **settings)["features"][0]["thresholds"], rel=1e-15)

    assert thresholds("mass;price\n950;1\n1.200;2\n", decimal=",") == [1075]
    assert thresholds("mass;price\n950;1,5\n1.200;2\n") == [1075]
    assert thresholds("mass;price\n9;1.5\n1.200;2\n") == [5.1]
    assert thresholds("day,price\n01/01/1970,1\n01/02/1970,2\n", date_order="mdy") == [0.5]


def test_a_model_remembers_its_missing_words_and_date_order():
    text = as_csv(COLUMNS, dates_as("%m/%d/%Y")).replace("\n,", "\nheavy,")
    model = fit({"csv": text}, "price", missing=["Heavy"])["model"]
    one = predict(model, {"csv": "weight,colour,picked,sold\nheavy,red,01/09/2024,No"})
    assert one == predict(
        model, {"weight": [None], "colour": ["red"], "picked": ["2024-01-09"], "sold": ["No"]}
    )


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_numbers_survive_either_spelling(number):
    for word, mark in (f"{number:,}", "."), (european(number), ","):
        assert read_number(word, mark) == number
        cells, column = cells_of([f"${word}"], decimal=mark)
        assert cells.numbers(column).values.tolist() == [number]


@pytest.mark.parametrize(
    ("word", "value"),
    [
        ("(1,200.50)", -1200.5),
        ("$(34.00)", -34),
        ("12.3%", 0.123),
        ("−3 €", -3),
        ("1 234", 1234),
        ("12,34,567", 1234567),
        ("1,200.50-", -1200.5),
        ("١٢٣", 123),
    ],
)
def test_number_spellings(word, value):
    cells, column = cells_of([word, "7"], decimal=".")
    assert cells.numbers(column).values.tolist() == [value, 7]


@pytest.mark.parametrize("word", [".", "$", "0,125", "1,23", "1.2.3", "3+", "1-2", "(1", "e5"])
def test_words_that_are_no_numbers(word):
    cells, column = cells_of([word], decimal=".")
    assert np.isnan(read_number(word, ".")) and cells.numbers(column).strays.all()


@pytest.mark.parametrize(
    ("word", "days"),
    [
        ("2-jan-70", 1),
        ("1970/1/2 12:00", 1.5),
        ("2.1.1970 6:00 pm", 1.75),
        ("feb 1970", 31),
        ("02/1970", 31),
        ("19700201", 31),
        ("1970-01-02t06:00+06:00", 1),
    ],
)
def test_date_spellings(word, days):
    cells, column = cells_of([word], dateOrder="dmy")
    assert cells.dates(column).values.tolist() == [days]


@given(
    st.lists(st.datetimes(datetime(1000, 1, 1)), min_size=1, max_size=5),
    st.sampled_from(
        ["%Y-%m-%dT%H:%M:%S.%f", "%a, %d %b %Y %I:%M:%S.%f %p", "%d.%m.%Y %H:%M:%S,%f"]
    ),
)
def test_dates_in_bulk_are_those_of_the_calendar_and_of_a_frame(moments, pattern):
    cells, column = cells_of([moment.strftime(pattern) for moment in moments], dateOrder="dmy")
    days = cells.dates(column).values.tolist()
    assert days == pytest.approx([(m - datetime(1970, 1, 1)) / timedelta(1) for m in moments])
    cells, column = cells_of(moments)
    assert cells.dates(column).values.tolist() == days


@pytest.mark.parametrize(
    "word", ["2023-02-29", "2024-13-01", "2024-00-10", "0000-01-01", "2024-01-01 24:00", "1-foo-24"]
)
def test_words_that_are_no_dates(word):
    cells, column = cells_of([word])
    assert cells.dates(column).strays.all()


def test_size_limits():
    for table in (
        {"csv": ",".join(f"c{n}" for n in range(1001)) + "\n" + "1," * 1000 + "1"},
        {"csv": "price\n" + "1\n" * 1_000_001},
        {f"c{n}": range(1_000_000) for n in range(21)},
    ):
        with pytest.raises(LimitExceeded):
            model_of(table)


def test_pandas_is_never_imported():
    script = f"""
import sys, trees_service
trees_service.fit({{"csv": {CLEAN!r}}}, "sold")
assert "pandas" not in sys.modules
"""
    assert (
        subprocess.run([sys.executable, "-X", "utf8", "-"], input=script.encode()).returncode == 0
    )


@pytest.mark.parametrize(
    ("text", "alone"),
    [
        ('a,y\n"0,5",0\n"3,125",0\n"20,5",1\n"30,5",1', 'a\n"3,125"'),
        ("a;y\n0,5;0\n3,125;0\n20,5;1\n30,5;1", "a\n3,125"),
        ("a,y\n01.15.2020,0\n02.15.2020,0\n11.15.2020,1\n12.15.2020,1", "a\n01.12.2020"),
    ],
)
def test_a_lone_row_is_read_as_training_was(text, alone):
    model = fit({"csv": text}, "y", model={"kind": "tree"})
    assert predict(model, {"csv": alone})["predictions"] == [0]


def test_commas_inside_names_and_cells():
    semicolons = model_of("kg, net;price\n1,5;2,5\n2,5;3,5\n3,5;1,5")
    assert semicolons["features"][0] == {
        "name": "kg, net",
        "kind": "number",
        "thresholds": pytest.approx([2, 3], rel=1e-15),
        "range": [1.5, 3.5],
        "missingShare": 0,
    }
    quotes = model_of('t,price\n"a, ""b""",1\nc,2\n')
    assert quotes["features"][0]["levels"] == ['a, "b"', "c"]


def test_ordinary_python_values():
    frame = pd.DataFrame(
        {0: pd.to_timedelta([1, 2, 3, 4], "m"), 1: [5, 5, 7, 7], 2: ["9:30", "10:00"] * 2}
    )
    settings = {"kind": "tree", "max_depth": np.int64(2)}
    model = fit(frame, 1, features=(0, 2), positive=np.int64(5), missing=[-999], model=settings)[
        "model"
    ]
    assert model["labels"] == [7, 5]
    durations, times = (feature["thresholds"] for feature in model["features"])
    assert durations == pytest.approx([90, 150, 210], rel=1e-15)
    assert times == pytest.approx([9.75 / 24], abs=1 / 86_400)


@pytest.mark.parametrize("word", ["NULL", "n/a", " NA", "-", "UNKNOWN", "n.a. (x)"])
def test_a_missing_word_leaves_a_column_of_numbers_to_be_read_in_bulk(word):
    cells, column = cells_of(["1.5", word], missing=["-", "unknown", "n.a. (x)"])
    np.testing.assert_array_equal(cells.plain_numbers(column).values, [1.5, np.nan])


def test_any_number_of_long_missing_words_apply():
    words = [f"w{number}" + "x" * (number % 90) for number in range(1000)]
    text = "x,y\n1,0\n2,1\n" + "".join(f"{word},0\n" for word in words)
    assert fit({"csv": text}, "y", missing=words)["data"]["features"][0]["missing"] == 1000


def test_long_text_is_folded_as_short_text_is():
    assert folded("CAFE\u0301 ﬁn  " * 500) == " ".join(["café fin"] * 500)


def test_a_long_run_of_accents_is_normalised_in_pieces():
    with patch("trees_service.table.ingest.reading.table.normalize", wraps=normalize) as spy:
        folded("a" + "\u0301" * 5000 + "\u0316" * 5000)
    assert max(len(call.args[1]) for call in spy.call_args_list) <= 256


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_line_of_far_too_many_cells_is_refused_by_its_start(delimiter):
    with pytest.raises(LimitExceeded, match="Line 1 has more cells than the limit of 1,000"):
        model_of(f"a{delimiter}" * 200_000 + "price\n1\n")


def test_long_lines_of_few_cells_are_read():
    for cell in ('"' + "a," * 50_000 + '"', '"\n' + "a," * 50_000 + '"', "a;" * 50_000):
        text = f"a,b,x,price\n{cell},{cell},1,0\n{cell},{cell},2,1\n"
        assert [feature["name"] for feature in model_of(text)["features"]] == ["x"]


@pytest.mark.parametrize(
    "table", [{"csv": "x,y\n1,0\n2,1\ninf,1\n"}, {"x": [1, 2, np.inf], "y": [0, 1, 1]}]
)
def test_infinity_may_be_listed_as_missing(table):
    feature = fit(table, "y", missing=["inf"])["data"]["features"][0]
    assert feature == {"name": "x", "kind": "number", "missing": 1}
