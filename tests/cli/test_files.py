"""The files that people have, and the CSV that `predict` gives back."""

import csv
import gzip
import io
import json
import subprocess
import sys
from datetime import date
from decimal import Decimal

import openpyxl
import pandas as pd
import pytest

from tests.support import run
from tests.table.samples import as_csv, orchard
from trees_service import InvalidTable, LimitExceeded, ServiceError, dispatch, fit
from trees_service.protocol import limits
from trees_service.table.ingest.reading import csv_text

COLUMNS = orchard()
TEXT = as_csv(COLUMNS)
FRAME = pd.DataFrame(COLUMNS).astype({"picked": "datetime64[s]"})


def model_of(table, **keys):
    model = fit(table, "price", model="tree", **keys)["model"]
    for feature in [*model["features"], model["targetReading"]]:
        feature.pop("decimal", None)
    return model


def workbook(path, far_cell=None):
    book = openpyxl.Workbook()
    book.active.title = "Empty"
    sheet = book.create_sheet("Harvest")
    sheet["A2"] = "A title"
    sheet.append(list(COLUMNS))
    for weight, colour, picked, *rest in zip(*COLUMNS.values()):
        sheet.append([weight, colour, date.fromisoformat(picked), *rest])
    if far_cell:
        sheet[far_cell] = "x"
    book.create_sheet("Notes")["A1"] = "none"
    book.save(path)


SAVERS = {
    "gzip": lambda path: path.write_bytes(gzip.compress(TEXT.encode())),
    "Parquet": lambda path: FRAME.set_axis([n * n for n in range(150)]).to_parquet(path),
    "workbook": workbook,
}


@pytest.mark.parametrize("kind", SAVERS)
def test_a_file_of_any_kind_and_name_gives_the_clean_result(tmp_path, kind):
    SAVERS[kind](path := tmp_path / "data")
    assert model_of(str(path)) == model_of({"csv": TEXT})
    asked = run(path.read_bytes(), "fit", "-", "--target", "price", "-o", "m", "--request")
    assert dispatch(json.loads(asked.stdout))["members"] == fit({"csv": TEXT}, "price")["members"]


@pytest.mark.parametrize("kind", SAVERS)
def test_a_damaged_file_is_named(tmp_path, kind):
    SAVERS[kind](path := tmp_path / "data")
    data = path.read_bytes()
    path.write_bytes(data[:40] + data[-40:])
    with pytest.raises(InvalidTable, match=r"damaged|no workbook"):
        model_of(path)


def test_the_sheet_is_said_and_can_be_chosen(tmp_path):
    workbook(path := tmp_path / "data.xlsx")
    data = fit(path, "price")["data"]
    assert '"Harvest" was read' in data["warnings"][0] and "line 3" in data["notes"][0]
    assert model_of(path, sheet="harvest") == model_of(path, sheet=2) == model_of(path)
    with pytest.raises(InvalidTable, match=r'no sheet "Harvets". Did you mean "Harvest"'):
        model_of(path, sheet="Harvets")


def test_a_stray_cell_far_out_is_refused_before_the_sheet_is_held(tmp_path):
    workbook(path := tmp_path / "data.xlsx", "XFD1048576")
    with pytest.raises(LimitExceeded, match="XFD1048576"):
        model_of(path)


@pytest.mark.parametrize(("encoding", "words"), [("cp1251", ["да", "нет"]), ("cp850", ["ü", "ä"])])
def test_another_encoding_is_said_and_can_be_named(tmp_path, encoding, words):
    (path := tmp_path / "data").write_bytes(
        as_csv({"x": [0, 1] * 5, "y": words * 5}).encode(encoding)
    )
    guessed = fit(path, "y")
    assert "--encoding" in guessed["data"]["warnings"][0] and "\ufffd" not in str(guessed)
    assert sorted(fit(path, "y", encoding=encoding)["model"]["labels"]) == sorted(words)


def test_a_stray_byte_in_utf_8_is_refused_by_its_line(tmp_path):
    (path := tmp_path / "data").write_bytes(TEXT.encode() + b"1,r\xe9d,2024-01-01,3,No\n")
    with pytest.raises(InvalidTable, match=r'Line 152 .*"encoding"'):
        model_of(path)
    with pytest.raises(ServiceError, match="No text encoding"):
        model_of(path, encoding="zip")


def test_too_many_rows_are_refused_before_the_rest_is_cut(monkeypatch):
    monkeypatch.setattr(limits, "TABLE_ROWS", 100)
    monkeypatch.setattr(csv_text, "_BLOCK_BYTES", 1000)
    with pytest.raises(LimitExceeded, match="more rows"):
        model_of({"csv": TEXT + "a ragged row\n"})


@pytest.mark.parametrize("place", ["files.read_bytes", "source.read_csv"])
def test_running_out_of_memory_is_one_line(tmp_path, place):
    script = f"""
import sys
from trees_service.cli.main import main
from trees_service.table.ingest.reading import files
from trees_service.table.ingest.reading import source
{place} = lambda *_: bytes(2**60)
sys.argv[1:] = ["compare", "-", "--target", "sold"]
main()
"""
    result = subprocess.run(
        [sys.executable, "-c", script], input=TEXT.encode(), capture_output=True
    )
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)
    assert b"not enough memory" in result.stderr


@pytest.fixture
def predicted(tmp_path):
    model = fit({"x": [0, 1], "y": ["no", "yes"]}, "y", model="tree:maxDepth=1")["model"]
    (tmp_path / "m").write_text(json.dumps(model))

    def predict(text, *flags):
        run(text, "predict", "m", "-", "-o", "out", *flags, cwd=tmp_path)
        return (tmp_path / "out").read_bytes()

    return predict


@pytest.mark.parametrize("empty", [",", "", "  "])
def test_an_empty_row_keeps_its_place(predicted, empty):
    lines = predicted(f"x,id\n0,a\n{empty}\n1,b\n\n", "--keep", "id").splitlines()
    assert lines[1:] == [b"a,no,0.0", b",,", b"b,yes,1.0"]


def test_kept_cells_are_exact_and_excel_sees_their_accents(predicted):
    names = ["Smith, ", " Zoë ", 'say ""', "007", "a\r\nb", "-1,5", "x,\n,\n,y"]
    data = predicted(as_csv({"id": names, "x": [0] * 7}, quoting=1), "--keep", "id")
    assert data.startswith(b"\xef\xbb\xbf")
    assert [row[0] for row in csv.reader(io.StringIO(data.decode(), newline=""))][1:] == names
    assert predicted("x\n0\n").startswith(b"predicted")


@pytest.mark.parametrize("separator", ",;\t|")
def test_no_cell_is_a_formula_under_any_separator(predicted, separator):
    names = ["a;=1+1;", "+1 555", "\t=1", "a\t@b", "a| =1", 'a;"=1"', "a\n=1", "＝1", ";-2+3"]
    data = predicted(as_csv({"x": [0] * 9, "id": names}, quoting=1), "--keep", "x", "id")
    rows = csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), delimiter=separator)
    assert not [
        cell for row in rows for cell in row if cell.strip(" ").startswith(tuple("=+-@＝\t"))
    ]


def test_a_frames_kept_cells_keep_their_digits(predicted):
    ids = {"long": [Decimal(10**20 + 1)], "float": [12345678901.0], "day": [date(2020, 1, 1)]}
    data = predicted(pd.DataFrame(ids | {"x": [0]}).to_parquet(), "--keep", *ids)
    assert b"\n100000000000000000001,12345678901,2020-01-01," in data
    assert b"\n  pad ," in predicted("id,x\n  pad ,0\nb,1,\n", "--keep", "id")


def test_an_error_says_what_was_guessed(tmp_path):
    workbook(path := tmp_path / "data.xlsx")
    with pytest.raises(InvalidTable, match=r"line 3.*--sheet.*skipLines"):
        fit(path, "absent")
