"""A teacher's folder, and students who hand in without a browser."""

import csv
import io
import json
import zipfile
import zlib
from base64 import b32encode

from tests.exact.student import Student
from tests.support import run


def answer_text(stored, student, answer, changed="2026-03-01T10:00:00.000Z"):
    """As a sheet writes it. `stored` is the content of assignment.json."""
    work = {"student": student, "assignment": stored["title"], "changed": changed, "answer": answer}
    letters = b32encode(json.dumps(work).encode()).rstrip(b"=")
    codes = f"for {stored['code']} by {stored['students'][student]['code']}"
    heading = f"TREESANSWER version 1 {codes} check {zlib.adler32(letters):08x}"
    return f"{heading}\n{letters.decode()}\nEND OF ANSWER\n"


def right_answer(stored, student, working=False):
    question = stored["students"][student].get("question") or stored["settings"]["question"]
    return Student(question).answer(working)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


class Course:
    """Its assignment is `week`, and what is handed in goes into `in`."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "in").mkdir(parents=True)

    def run(self, *arguments):
        return run(b"", *arguments, cwd=self.folder)

    def try_assign(self, roster, *flags, id="student"):
        """`roster` is a file's content, or a list of ids."""
        roster = "\n".join(["student", *roster]) if isinstance(roster, list) else roster
        self.write("roster.csv", roster)
        return self.run("assign", "roster.csv", "--id", id, "-o", "week", *flags)

    def assign(self, roster, *flags, id="student"):
        return succeeded(self.try_assign(roster, *flags, id=id))

    @property
    def stored(self):
        return json.loads(self.read("week/assignment.json"))

    def text(self, student, answer=None, **how):
        answer = right_answer(self.stored, student) if answer is None else answer
        return answer_text(self.stored, student, answer, **how)

    def write(self, name, data):
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)

    def read(self, name):
        return (self.folder / name).read_text("utf-8-sig")

    def mark(self, *flags):
        """Each student's score and status. What was printed is left in `said`."""
        self.said = succeeded(self.run("mark", "week", "in", "-o", "marks.csv", *flags))
        rows = zip(self.stored["roster"]["rows"], self.gradebook()[1:], strict=True)
        return {student: (float(row[-2]), row[-1]) for student, row in rows}

    def gradebook(self):
        return list(csv.reader(io.StringIO(self.read("marks.csv"))))


def succeeded(result):
    assert (result.returncode, result.stderr) == (0, b"")
    return " ".join(result.stdout.decode().split())


def refusal(result):
    (line,) = result.stderr.decode().splitlines()
    assert result.returncode == 2
    return line
