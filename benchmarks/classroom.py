"""How long a class takes to assign and to mark, as whole commands. Each should take under 20 s.

python benchmarks/classroom.py [STUDENTS]
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import SERVICE, whole_process

sys.path.append(str(Path(__file__).parents[1]))  # for the tests' students

from tests.classroom.course import answer_text, zipped
from tests.exact.student import Student


def slip(stage, tree):
    """At the root: another threshold, or each branch under the wrong level."""
    if "threshold" in tree:
        tree["threshold"] += 2
    elif children := tree.get("children"):
        tree["children"] = dict(zip(children, reversed(children.values())))


def handed_in(stored):
    """A course site's zip. A third of the class slips, which takes longer to mark."""
    files = {}
    for place, (name, student) in enumerate(stored["students"].items()):
        solver = Student(student["question"], **({} if place % 3 else {"slip": slip}))
        files[f"{place}/answer.txt"] = answer_text(stored, name, solver.answer())
    return zipped(files)


def seconds(*arguments):
    return whole_process([[*SERVICE, *arguments]], repeats=1)[0]


def main(size=1000):
    for kind in ("tree", "id3", "bagging", "boosting", "adaboost"):
        with TemporaryDirectory() as name:
            roster, week, site, marks = (
                Path(name, own) for own in ("roster.csv", "week", "site.zip", "marks.csv")
            )
            roster.write_text("student\n" + "".join(f"s{n}\n" for n in range(size)))
            assigning = seconds("assign", roster, "--id", "student", "--kind", kind, "-o", week)
            site.write_bytes(handed_in(json.loads((week / "assignment.json").read_bytes())))
            marking = seconds("mark", week, site, "-o", marks)
            assert marks.read_text().count(",marked") == size
        print(f"{kind:<10}{size:,} assigned in {assigning:4.1f} s, and marked in {marking:4.1f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
