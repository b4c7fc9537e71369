import json
import subprocess
import sys
from random import Random

from tests.exact.student import Student
from tests.support import ROOT, run


def test_a_class_goes_from_exercise_to_marks(tmp_path):
    for name in ("s1", "s2"):
        question = json.loads(run(b"", "exercise", "boosting", name, "--json").stdout)["question"]
        answer = Student(question, Random(0)).answer()
        answer["loss"] *= 2 if name == "s2" else 1
        (tmp_path / f"{name}.json").write_text(json.dumps(answer))
    (tmp_path / "s3.json").write_text("{")
    script = [sys.executable, ROOT / "examples" / "grader.py", "boosting", tmp_path]
    lines = subprocess.run(script, capture_output=True, text=True, check=True).stdout.splitlines()
    assert lines[:2] == ["'s1': 1.00", "'s2': 0.95"]
    assert lines[2].startswith("  /loss: ")
    assert lines[3].startswith("'s3': 0.00, as it cannot be read")

    (tmp_path / "q.json").write_text(json.dumps({"question": question}))
    marks = run(b"", "grade", "q.json", "s2.json", "--json", cwd=tmp_path)
    assert [fault["path"] for fault in json.loads(marks.stdout)["faults"]] == ["/loss"]
