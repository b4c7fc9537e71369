"""Rosters, and what `assign` writes."""

import io
import json

import openpyxl
import pytest

from tests.classroom.course import Course, refusal
from tests.support import FIXTURES, run
from trees_service.classroom.assignment import page_name
from trees_service.classroom.roster import read_roster
from trees_service.protocol.errors import InvalidTable

CANVAS = """\
Student,ID,SIS User ID,Section,Quiz (12),Current Score
,,,,Manual Posting,
    Points Possible,,,,10.00,(read only)
"A, B",11,007,x,8.50,85
"C, D",12,0070,x,,
"Student, Test",99,,x,,
"""


@pytest.mark.parametrize(
    ("text", "column", "ids"),
    [
        (CANVAS, "sis user id", ["007", "0070"]),
        (CANVAS, "Student", ["A, B", "C, D"]),
        ("OrgDefinedId,End-of-Line Indicator\n#01,#\n#02,#\n", "OrgDefinedId", ["01", "02"]),
        ("id;group\n NA ;1\n\n1e3;2\n1000;2\n", "id", ["NA", "1e3", "1000"]),
    ],
)
def test_ids_are_read_as_written(text, column, ids):
    assert list(read_roster({"csv": text}, column)[0].rows) == ids


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,group\na,1\n ,2\n", r'"id" of row 2 \(line 3\) is blank'),
        ("id\na\nb\na\n", r'"a" comes twice, in row 1 \(line 2\) and row 3'),
        ("id\nab\nAB\n", "differ only in case"),
        ("name\na\n", 'no column "id"'),
        ("id,quiz\nPoints Possible,10\n", "no students"),
    ],
)
def test_a_faulty_roster_is_refused(text, message):
    with pytest.raises(InvalidTable, match=message):
        read_roster({"csv": text}, "id")


def test_file_names_are_safe_and_never_collide():
    ids = ["a/b", "a\\b", "a-b", "a b", "../a", ".", "CON", "nul.x", "é", "è", "x" * 200, "x" * 201]
    names = list(map(page_name, ids))
    assert len({name.casefold() for name in names}) == len(ids)
    for name in names:
        assert name.isascii() and len(name) < 70 and not set(name) & set('/\\:*?"<>| ')
        assert name.partition(".")[0].lower() not in ("", "con", "nul")
    assert page_name("a.b@uni.edu") == "a.b@uni.edu.html"


def test_a_workbook_is_read_and_a_sheet_holds_only_its_own(course):
    book = openpyxl.Workbook()
    for row in (["student", "note"], ["0012", "private"], [3456789012, "private"]):
        book.active.append(row)
    book.save(data := io.BytesIO())
    assert "do not hand it out" in course.assign(data.getvalue())
    stored, page = course.stored, course.read("week/sheets/0012.html")
    for hidden in (stored["secret"], stored["students"]["3456789012"]["code"], "3456789012"):
        assert hidden not in page
    assert "private" not in page


def test_an_id_alone_does_not_give_the_question(tmp_path):
    first, second = Course(tmp_path / "1"), Course(tmp_path / "2")
    for course in (first, second):
        course.assign(["s1"])
    assert first.stored["students"]["s1"]["question"] != second.stored["students"]["s1"]["question"]


def test_assigning_again_never_replaces_a_question(course):
    course.assign(["s1", "s2", "s3"], "--kind", "id3", "--rows", "10")
    before, page = course.stored["students"], course.read("week/sheets/s1.html")
    course.write("in/left.txt", course.text("s3"))
    (course.folder / "week/sheets/s1.html").unlink()
    said = course.assign(["s4", "S2", "s1"])
    assert "New: s4. Written again: s1. No longer in the gradebook: s3." in said
    after = course.stored["students"]
    assert len(after.pop("s4")["question"]["table"]["columns"]["row"]) == 10
    assert (after, course.read("week/sheets/s1.html")) == (before, page)
    assert list(course.mark()) == ["s4", "s2", "s1"]
    assert '"s3", who has left the roster' in course.said

    stored = course.stored
    for flags in (["--kind", "tree"], ["--max-depth", "2"], ["--secret", "x"]):
        assert flags[0] in refusal(course.try_assign(["s5"], *flags))
    assert "whole roster" in refusal(course.try_assign(["s5"]))
    assert course.stored == stored
    (course.folder / "week/assignment.json").unlink()
    assert "is gone" in refusal(course.try_assign(["s1"]))


def test_everybody_can_have_the_teachers_own_question(course):
    request = run(
        b"", "tree", FIXTURES / "tennis.csv", "--target", "PlayTennis", "--request"
    ).stdout
    course.write("drawn.json", json.dumps(json.loads(request) | {"mtry": 1}))
    assert "mtry" in refusal(course.try_assign(["s1"], "--question", "drawn.json"))
    assert not (course.folder / "week").exists()
    course.write("own.json", request)
    course.assign(["s1", "s2"], "--question", "own.json", "--ask", "gain")
    page = course.read("week/sheets/s2.html")
    assert "Overcast" in page and "the gain of each split" in page
