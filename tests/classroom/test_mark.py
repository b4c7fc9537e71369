"""From what was handed in to the gradebook, the feedback and Gradescope's file."""

import json
import shutil

import pytest

from tests.classroom.course import Course, refusal, right_answer, succeeded, zipped
from tests.support import FIXTURES

WRONG = {"tree": {"value": 0}}
LATER = "2026-03-02T10:00:00.000Z"


@pytest.fixture(scope="module")
def assigned(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("course"))
    course.assign([f"s{n}" for n in range(1, 9)], "--secret", "fixed")
    return course.folder


@pytest.fixture
def week(course, assigned):
    shutil.copytree(assigned, course.folder, dirs_exist_ok=True)
    return course


def test_everybody_gets_a_line(week):
    code = week.stored["code"]
    site = {
        "one_1001_5001_s2.txt": week.text("s1"),
        "Two_2_assignsubmission_onlinetext_/onlinetext.html": f"<p>{week.text('s2')}</p>",
        "3-4 - Two - Mar 1, 2026/again.zip": zipped({"x": week.text("s2", changed=LATER)}),
        "first": week.text("s3"),
        "a-second": week.text("s3", WRONG, changed=LATER),
        "cut": week.text("s4")[:120],
        "last week": week.text("s5").replace(code, "0" * 8),
        "index.html": "<p>Comments</p>",
    }
    week.write("in/site.zip", zipped(site))
    week.write("in/deep/sheet.html", week.read("week/sheets/s6.html"))
    week.write("in/responses.csv", f'a\n"{week.text("s7", {"tree": [1]})}"\n"{week.text("s8")}"\n')
    marks = week.mark("--points", "20")
    assert marks.pop("s3")[0] < 10 and week.gradebook()[3][2] == "duplicate"
    assert marks == {
        **dict.fromkeys(["s1", "s2", "s8"], (20, "marked")),
        **dict.fromkeys(["s4", "s6", "s7"], (0, "unreadable")),
        "s5": (0, "missing"),
    }
    for words in (
        "last is in in/site.zip/a-second, and was marked. The others are in in/site.zip/first.",
        "last week: It holds an answer to another assignment",
        "Files that hold no answer in/site.zip/index.html",
        "the sheet itself",
        "1 Stopped early",
    ):
        assert words in week.said
    assert "Stopped early" in week.read("marks-summary.html")
    assert len(list((week.folder / "marks-feedback").iterdir())) == 8


def test_nobody_can_hand_in_as_a_classmate(week):
    codes = {name: student["code"] for name, student in week.stored["students"].items()}
    week.write("in/own", week.text("s1"))
    forged = week.text("s1", WRONG, changed=LATER)
    week.write("in/by s2", forged.replace(codes["s1"], codes["s2"]))
    week.write("in/guessed", forged.replace(codes["s1"], "0" * 16))
    assert week.mark()["s1"] == (1, "marked")


def test_feedback_draws_the_answer_and_reveals_only_if_asked(week):
    answer = right_answer(week.stored, "s1")
    answer["tree"]["threshold"] = 0.125
    week.write("in/a", week.text("s1", answer))
    week.mark()
    page = week.read("marks-feedback/s1.html")
    assert all(words in page for words in ("first split", "≤ 0.125", "✗", "Conventions"))
    assert "expected" not in page and week.stored["students"]["s1"]["code"] not in page
    week.mark("--reveal")
    assert "expected" in week.read("marks-feedback/s1.html")


def test_students_text_stays_text(course):
    course.assign("student,Score,status,status (roster)\n=1+1,007,@x,é\n<img>,-2,b,\n")
    course.write("in/<img src=x>\x1b[2J", course.text("=1+1", {"tree": {"value": "<img>\x1b"}}))
    course.mark()
    assert course.gradebook() == [
        [
            *("student", "Score (roster)", "status (roster) (roster)", "status (roster)"),
            *("score", "status"),
        ],
        ["'=1+1", "007", "'@x", "é", "0", "unreadable"],
        ["<img>", "-2", "b", "", "0", "missing"],
    ]
    pages = [path.read_text("utf-8") for path in course.folder.rglob("*.html")]
    assert len(pages) == 5 and not any("<img" in page for page in pages)
    assert "\x1b" not in course.said


def test_no_input_is_overwritten(week):
    week.write("in/responses.csv", week.text("s1"))
    before = {path: path.read_bytes() for path in week.folder.rglob("*") if path.is_file()}
    for flag, name in [
        ("-o", "roster.csv"),
        ("-o", "in/responses.csv"),
        ("-o", "week/assignment.json"),
        ("--gradescope", "week/assignment.json"),
        ("--gradescope", "in/responses.csv"),
    ]:
        refusal(week.run("mark", "week", "in", flag, name))
    assert "nowhere" in refusal(week.run("mark", "week", "nowhere", "-o", "marks.csv"))
    assert {path: path.read_bytes() for path in week.folder.rglob("*") if path.is_file()} == before
    for _ in range(2):  # the sheets and its own output are not taken for answers
        said = succeeded(week.run("mark", "week", ".", "-o", "marks.csv"))
        assert "1 marked, 7 missing" in said and "hold no answer roster.csv Students" in said


def test_a_gradebook_with_the_teachers_own_column_is_kept(week):
    week.mark()
    path = week.folder / "marks.csv"
    path.write_bytes(edited := path.read_bytes().replace(b"status", b"status,comment"))
    assert "not replaced" in refusal(week.run("mark", "week", ".", "-o", "marks.csv"))
    assert path.read_bytes() == edited


def test_gradescope_gets_one_submission(week):
    def results(*flags):
        succeeded(week.run("mark", "week", "in", "--gradescope", "r.json", "--points", 10, *flags))
        return json.loads(week.read("r.json"))

    assert results()["output"].startswith("No answer was found")
    week.write("in/a", week.text("s1", WRONG))
    marked = results("--student", "S1")
    assert marked.keys() == {"score", "visibility", "tests"}
    assert sum(test.get("score", 0) for test in marked["tests"]) == pytest.approx(marked["score"])
    assert sum(test.get("max_score", 0) for test in marked["tests"]) == 10
    known = {"name", "score", "max_score", "output", "visibility"}
    assert all(test.keys() <= known for test in marked["tests"])
    week.write("in/a", week.text("s1"))
    assert (results()["score"], results("--student", "s2")["score"]) == (10, 0)


@pytest.mark.parametrize("name", ["week4", "week5"])
def test_released_forms_mark_the_same(course, name):
    frozen = FIXTURES / "classroom"
    succeeded(course.run("mark", frozen / name, frozen / "handed-in", "-o", "marks.csv"))
    assert course.read("marks.csv") == (frozen / name / "marks.csv").read_text()


@pytest.mark.parametrize(
    ("change", "message"), [({"version": 2}, "Upgrade"), ({"students": {}}, "is damaged")]
)
def test_a_later_or_damaged_assignment_is_refused(week, change, message):
    week.write("week/assignment.json", json.dumps(week.stored | change))
    assert message in refusal(week.run("mark", "week", "in", "-o", "marks.csv"))
