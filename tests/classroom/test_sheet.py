"""Sheets in Chromium, opened from `file:`."""

import json

import pytest

from tests.classroom.course import right_answer
from tests.classroom.filling import Keyboard, Pointer, download, fill

WORKING = ["--ask", "impurity", "gain", "gains"]
# Its first stump makes no error, and its names would break a careless page.
ODD = {
    "operation": "adaboost",
    "table": {"columns": {"</script>": ["<b>", "<b>", "__proto__"], "y": ["<i>", "<i>", "é"]}},
    "target": "y",
    "stages": 3,
}


@pytest.fixture
def open_sheet(browser, course):
    """No script may fail on it, and nothing may be fetched or refused."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(10_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda sent: sent.url.startswith("file:") or faults.append(sent.url))

    def load(student):
        page.goto((course.folder / "week" / "sheets" / f"{student}.html").as_uri())
        return page

    load.page = page
    yield load
    page.close()
    assert faults == []


@pytest.mark.parametrize(
    ("flags", "hands"),
    [
        (["--kind", "tree"], [Pointer, Keyboard]),
        (["--kind", "id3", *WORKING], [Pointer]),
        (["--kind", "id3", "--splits", "binary"], [Keyboard]),
        (["--kind", "bagging"], [Pointer]),
        (["--kind", "boosting"], [Keyboard]),
        (["--kind", "adaboost"], [Pointer]),
        (["--question", "odd.json"], [Keyboard]),
    ],
    ids=lambda some: " ".join(getattr(one, "__name__", one) for one in some),
)
def test_a_solved_sheet_earns_full_marks(course, open_sheet, flags, hands):
    course.write("odd.json", json.dumps(ODD))
    students = [hand.__name__ for hand in hands]
    course.assign(students, "--secret", "fixed", *flags)
    for student, kind in zip(students, hands):
        hand = kind(page := open_sheet(student))
        fill(hand, right_answer(course.stored, student, working=True))
        text = page.input_value("#text")
        download(hand, course.folder / "in" / student)
        page.reload()
        assert page.inner_text("#state").startswith("Every part is filled in")
        assert page.input_value("#text") == text == course.read(f"in/{student}")
    assert course.mark() == dict.fromkeys(students, (1, "marked"))


def test_mistakes_are_pointed_out_and_undoing_loses_nothing(course, open_sheet):
    course.assign(["s1", "s2"], "--kind", "boosting")
    fill(Pointer(page := open_sheet("s1")), right_answer(course.stored, "s1"))
    root = page.get_by_role("combobox", name="stage 1, root")
    split = root.input_value()
    root.select_option(label="Leaf")
    assert page.inner_text("#problems").lower() == "stage 1, root, value: blank."
    root.select_option(split)
    assert page.inner_text("#problems") == ""

    for text in ("two", "1/0", "1,250", "1e999"):
        page.get_by_label("loss").fill(text)
        assert f"“{text}” is not a number" in page.inner_text("#problems")
    page.get_by_label("threshold").last.fill("")
    page.get_by_role("link", name="stage 2, root, threshold").click()
    assert page.evaluate("document.activeElement.ariaLabel") == "threshold"
    assert page.inner_text("#download") == "Download it unfinished"
    page.click("#copy")
    course.write("in/pasted.txt", page.input_value("#text"))

    assert open_sheet("s2").get_by_label("loss").input_value() == ""
    course.write("in/untouched.txt", page.input_value("#text"))
    (score, status), untouched = course.mark().values()
    assert (0.3 < score < 0.7, status, untouched) == (True, "marked", (0, "marked"))


def test_it_works_without_storage_on_a_phone_and_on_paper(course, open_sheet):
    course.assign(["s1"], "--kind", "id3", *WORKING)
    refuse = "get() { throw new DOMException('', 'SecurityError') }"
    open_sheet.page.add_init_script(
        f"Object.defineProperty(window, 'localStorage', {{ {refuse} }})"
    )
    open_sheet.page.set_viewport_size({"width": 390, "height": 800})
    page = open_sheet("s1")
    assert "cannot keep your work" in page.inner_text("#storage")
    page.emulate_media(media="print")
    assert [page.is_visible(part) for part in (".room", "select", "#hand-in")] == [1, 0, 0]
    page.emulate_media(media="screen")
    fill(Pointer(page), right_answer(course.stored, "s1", working=True))
    assert page.inner_text("#problems") == ""
    assert page.evaluate("document.documentElement.scrollWidth") == 390
