"""Finding answers in what a course site gives back, and in hostile files."""

import csv
import html
import io
import json
import os
import textwrap
import time
import zipfile

import openpyxl
import pytest

from tests.classroom.course import answer_text, zipped
from trees_service.classroom.answer_text import answers_in
from trees_service.classroom.handed_in import files_in, paths_in
from trees_service.protocol.errors import ServiceError

STORED = {"title": "week", "code": "0123abcd", "students": {"s1": {"code": "f" * 16}}}
ANSWER = {"tree": {"value": "é"}, "padding": list(range(30))}
TEXT = answer_text(STORED, "s1", ANSWER)
LINES = textwrap.wrap(TEXT, 33)
PAGE = "<p>" + '</p>\n<p><span style="color: red">&nbsp;'.join(LINES) + "</p>"


def as_responses(*cells):
    csv.writer(text := io.StringIO()).writerows([["time", "answer"], *(["9:00", c] for c in cells)])
    return text.getvalue()


def as_workbook(cell):
    book = openpyxl.Workbook()
    book.active.append([cell])
    book.save(data := io.BytesIO())
    return data.getvalue()


def found_in(tmp_path, data):
    (path := tmp_path / "file").write_bytes(data.encode() if isinstance(data, str) else data)
    return list(files_in(path))


FORMS = {
    "quoted in a mail": "“Here it is”:\r\n> " + "\r\n> ".join(LINES),
    "in HTML": PAGE,
    "in HTML that is escaped again": as_responses(html.escape(PAGE)),
    "among stray brackets": as_responses("a <b", TEXT, "c> d"),
    "in JSON": json.dumps({"answer": TEXT}),
    "without its last line": TEXT.removesuffix("END OF ANSWER\n"),
    "in a workbook": as_workbook(TEXT),
    "in a workbook, with carriage returns": as_workbook(TEXT.replace("\n", "_x000D_\n")),
    "in RTF": "{\\rtf1 " + TEXT.replace("\n", "\\par\r\n") + "}",
    "in zips": zipped({"a/b.zip": zipped({"c.docx": zipped({"word/document.xml": PAGE})})}),
    **{code: TEXT.encode(code) for code in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32")},
}


@pytest.mark.parametrize("form", FORMS)
def test_an_answer_survives(tmp_path, form):
    (text,) = (text for file in found_in(tmp_path, FORMS[form]) for text in answers_in(file.data))
    assert (text.student, text.work().answer) == ("f" * 16, ANSWER)


@pytest.mark.parametrize(
    ("damaged", "message"),
    [
        (TEXT[:150], "cut short"),
        (TEXT[:100] + TEXT[108:], "changed"),
        (TEXT.replace("version 1", "version 2"), "version 2.*Upgrade"),
        (answer_text(STORED, "s1", []), "not made by a sheet"),
        (answer_text(STORED, "s1", {"tree": "x" * 100_000}), "too long"),
    ],
    ids=lambda value: value[:10],
)
def test_damage_is_noticed_and_its_owner_is_known(damaged, message):
    (text,) = answers_in(damaged.encode())
    assert text.student == "f" * 16
    with pytest.raises(ServiceError, match=message):
        text.work()


def test_a_hostile_member_does_not_hide_the_others(tmp_path):
    deep = TEXT
    for _ in range(5):
        deep = zipped({"deeper": deep})
    bomb = zipped({"zeros": bytes(15_000_000)})
    members = {
        "bomb": bytes(40_000_000),
        "bombs.zip": zipped({str(n): bomb for n in range(300)}),
        "deep.zip": deep,
        "broken.zip": bomb[:100],
        "bzip2.zip": zipped({"a": TEXT}, zipfile.ZIP_BZIP2),
        "../../out.txt": TEXT,
    }
    data, start = zipped(members), time.monotonic()
    *hostile, last = found_in(tmp_path, data)
    assert time.monotonic() - start < 2
    assert all(file.problem for file in hostile) and last.data == TEXT.encode()
    assert os.listdir(tmp_path) == ["file"]


@pytest.mark.parametrize("filler", ["<", "&lt;", "&amp;", "TREESANSWER"])
def test_hostile_text_takes_little_time(filler):
    start = time.monotonic()
    with pytest.raises(ServiceError):
        answers_in((TEXT[:150] + filler * 1_000_000).encode())[0].work()
    assert time.monotonic() - start < 2


@pytest.mark.skipif(os.name == "nt", reason="needs a named pipe")
def test_pipes_links_and_huge_files_are_reported(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "dangling").symlink_to("nowhere")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / ".DS_Store").touch()
    with (tmp_path / "huge").open("wb") as stream:
        stream.truncate(1 << 32)
    files = [file for path in paths_in([tmp_path], []) for file in files_in(path)]
    assert [bool(file.problem) for file in files] == [True] * 3
