"""Pasted tables that do not fit the plane."""

import pytest

from tests.playground.driving import TENNIS, load, paste, pick, settle, slide, texts
from tests.support import FIXTURES

WITHOUT_DAY = (FIXTURES / "textbook" / "tennis.csv").read_text()
RESTAURANT = (FIXTURES / "textbook" / "restaurant.csv").read_text()


def gains(page):
    return texts(page, "#features b:nth-of-type(2)")


def questions(page):
    return texts(page, ".node:not(.leaf) rect + text")


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def test_tennis_has_the_books_tree_and_gains(page):
    for text in (WITHOUT_DAY.partition("\n")[2], WITHOUT_DAY, TENNIS):
        paste(page, text)
        assert gains(page) == ["0.247", "0.0292", "0.152", "0.0481"]
    assert page.is_hidden("#plane") and questions(page) == ["Outlook", "Wind", "Humidity"]
    assert texts(page, "#features span")[3] == "0.94 − (6/14 × 1 + 8/14 × 0.811)"
    pick(page, "criterion", "gainRatio")
    assert gains(page) == ["0.156", "0.0188", "0.152", "0.0488"]
    assert texts(page, ".best p")[-1] == "ratio 0.247 / 1.58 ≈ 0.156"
    pick(page, "criterion", "gini")
    pick(page, "splits", "binary")
    assert texts(page, "#features .taken b") == ["Outlook: Overcast | Rain, Sunny", "0.102"]


def test_a_node_and_a_feature_are_chosen_by_keyboard_or_touch(page):
    paste(page, TENNIS)
    page.press("[data-id='root.3']", "Enter")
    settle(page)
    assert page.locator("[data-id='root.3']:focus").count() == 1
    assert page.inner_text("#rows-note") == "5 of 14 · Outlook is Sunny"
    assert texts(page, "#row-list td:first-child") == ["D1", "D2", "D8", "D9", "D11"]
    page.press("#features button:has-text('Wind')", "Space")
    settle(page)
    assert "Yours: Wind" in page.inner_text(".yours") and page.locator("#features :focus").count()
    page.tap("#features button:has-text('Temperature')")
    settle(page)
    assert texts(page, ".yours p")[2] == "gain 0.971 − 0.4 ≈ 0.571"


def test_the_tenth_branch_is_not_taken_for_the_first(page):
    paste(page, table("letter,class", [(chr(97 + n % 12), "pqr"[n % 3]) for n in range(24)]))
    page.click("[data-id='root.10']")
    settle(page)
    assert page.locator(".branch.taken").count() == 1
    assert page.inner_text("#rows-note") == "2 of 24 · letter is j"


def test_a_table_and_its_target_are_in_the_address_and_in_undo(page):
    paste(page, TENNIS)
    pick(page, "target", "Outlook")
    page.reload()
    settle(page)
    assert "Overcast : Rain : Sunny" in page.inner_text("#tree-hint")
    page.click("#undo")
    page.wait_for_selector("#tree-hint:has-text('No : Yes')")
    page.click("#undo")
    page.wait_for_selector(".regions rect")
    page.click("#redo")
    page.wait_for_selector("#features button")
    load(page, "ring")
    assert page.is_visible(".field") and page.is_hidden("#rows")


def test_a_users_words_stay_as_they_are(page):
    words = ["<img src=x>", "a*b~1", "&target=%"]
    paste(page, table("__proto__,<b>y</b>", [(word, word) for word in words * 2]))
    page.reload()
    settle(page)
    assert texts(page, "#row-list td:first-child") == words * 2
    assert questions(page) == ["__proto__"] and page.locator("main img").count() == 0


def test_numbers_that_do_not_fit_the_plane_are_a_table(page):
    paste(page, table("a,b,kind", [(n, n % 2, "pqr"[n // 3]) for n in range(9)]))
    assert questions(page) == ["a ≤ 2.5", "a ≤ 5.5"]
    paste(page, (FIXTURES / "textbook" / "weights.csv").read_text())
    assert "squared error" in page.inner_text("#gains-note")
    assert page.is_hidden("[name=criterion]")
    paste(page, table("kind,a,b", [("pq"[n % 2], n, n) for n in range(9)]), target="kind")
    assert page.locator(".point:visible").count() == 9


def test_what_is_in_the_way_is_said_plainly_in_the_dialog(page):
    faults = {
        TENNIS.replace("Mild", "", 1): 'Column "Temperature", row 4, is a gap. Fill it in.',
        "x,y\n1,2\nNA,3\n4,5": 'Column "x", row 2, is a gap. Fill it in.',
        table("w,y", [(f"w{n % 40}", n % 2) for n in range(80)]): "Paste the table without it.",
        table("w,y", [(n % 2, f"c{n}") for n in range(11)]): "Predict another column.",
        table("w,y", [(n, n) for n in range(501)]): "not 501. Paste fewer rows.",
        table(",".join("abcdefghijklmnopqr"), [[1] * 18] * 2): "Paste fewer columns.",
        "a,a,y\np,q,r\np,q,s": "Rename one of them.",
        "words": "with the one to predict last.",
    }
    for text, fault in faults.items():
        paste(page, text)
        assert page.inner_text("#table-fault").endswith(fault) and page.is_hidden("#setup")
    assert page.url.count("column") == 0


def test_a_setting_that_a_table_cannot_take_is_said_beside_its_rows(page):
    paste(page, table("w,y", [(f"w{n % 20}", "pq"[n % 2]) for n in range(40)]))
    pick(page, "splits", "binary")
    assert page.inner_text("#refusal").endswith("two sets. Split it many ways instead.")
    assert page.is_hidden("#setup") and page.inner_text("#rows-note") == "40 of 40"
    pick(page, "splits", "multiway")
    assert page.locator(".leaf").count() == 20


@pytest.mark.parametrize("width", [360, 1000])
def test_the_restaurant_fits_a_narrow_window(page, width):
    page.set_viewport_size({"width": width, "height": 680})
    paste(page, RESTAURANT)
    assert texts(page, "#features .taken b") == ["Pat", "0.541"]
    assert "no rows" in texts(page, ".leaf .tick")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    slide(page, "depth", 1)
    assert questions(page) == ["Pat"]
