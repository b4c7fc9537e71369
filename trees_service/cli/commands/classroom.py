"""`assign` and `mark`."""

from __future__ import annotations

from argparse import ArgumentTypeError, Namespace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from trees_service.cli import flags, values
from trees_service.cli.commands.grading import KINDS, add_exercise_flags, read_document
from trees_service.cli.writing import check_destinations, write_file, write_stdout
from trees_service.protocol import codec
from trees_service.protocol.errors import InvalidRequest
from trees_service.render.escaping import printable

if TYPE_CHECKING:
    from trees_service.classroom.assignment import Assignment
    from trees_service.classroom.marking import Marked

_LISTED_ON_SCREEN, _LISTED_ON_PAGE = 10, 5_000


def add(commands: flags.Commands) -> None:
    summary = "make a sheet for each student; FILE is the roster"
    command = flags.add_command(commands, "assign", _assign, summary)
    summary = "the column that tells the students apart"
    command.add_argument("--id", required=True, metavar="COLUMN", help=summary)
    summary = "the assignment's folder; if it has been assigned, new students are added"
    command.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER", help=summary)
    group = add_exercise_flags(command)
    flags.flag(group, "--kind", "/kind", "default: tree", choices=KINDS)
    summary = "set everybody this JSON request, as `tree FILE --request` prints one"
    group.add_argument("--question", type=Path, metavar="FILE", help=summary)
    summary = "the same secret and settings give the same questions (default: a random one)"
    group.add_argument("--secret", metavar="TEXT", help=summary)
    flags.add_file(command)

    command = flags.add_command(commands, "mark", _mark, "mark what a class handed in")
    command.add_argument("folder", type=Path, metavar="ASSIGNMENT", help="the folder from assign")
    summary = "files, folders or zips that hold answers"
    command.add_argument("handed_in", type=Path, nargs="+", metavar="HANDED_IN", help=summary)
    summary = "the gradebook; its feedback pages and summary are written beside it"
    command.add_argument("-o", "--output", type=Path, metavar="FILE.csv", help=summary)
    summary = "what a right answer scores (default: 1)"
    command.add_argument("--points", type=_positive, default=1, metavar="X", help=summary)
    summary = "how far a figure may be off (default: 0.005)"
    flags.flag(command, "--tolerance", "/tolerance", summary, type=_positive)
    flags.flag(command, "--reveal", "/reveal", "feedback also says what was expected", **flags.ON)
    group = command.add_argument_group("one submission to Gradescope")
    group.add_argument("--gradescope", type=Path, metavar="FILE", help="write its results.json")
    group.add_argument("--student", metavar="ID", help="who submitted; anyone else's answer gets 0")


def _positive(text: str) -> float:
    if not 0 < (value := values.number(text)) <= 1e6:
        raise ArgumentTypeError(f"{text!r} should be above 0, and a million at most")
    return value


def _say(lines: list[str]) -> None:
    write_stdout("".join(f"{printable(line)}\n" for line in lines).encode())


def _assign(options: Namespace) -> int:
    settings, folder = flags.keys_from(options), options.output
    # These need the tables extra, which `keys_from` has checked for.
    from trees_service.classroom import assigning
    from trees_service.classroom.assignment import FILE, SHEETS, load, page_name
    from trees_service.classroom.roster import read_roster
    from trees_service.classroom.sheet import sheet
    from trees_service.render.wording import counted, listed

    roster, notes = read_roster(settings.pop("table"), options.id)
    settings.pop("missing", None)  # no word in a roster is read as a missing cell
    if options.question:
        if settings.keys() - {"ask"}:
            raise InvalidRequest(
                "--question has its own kind and settings. Only --ask can be added."
            )
        question = assigning.own_question(read_document(options.question), settings.get("ask"))
        settings = {"question": question}
    stored, sheets = folder / FILE, folder / SHEETS
    if stored.exists():
        assignment = load(folder)
        assigning.refuse_changes(assignment, settings, options.secret, roster)
    elif any(sheets.glob("*.html")):
        raise InvalidRequest(
            f"{sheets} has sheets, but {stored} is gone. Put it back, or give -o a new folder."
        )
    else:
        title = printable(folder.resolve().name)
        assignment = assigning.new_assignment(title, settings, options.secret, roster)
    new, left = assigning.enrol(assignment, roster)

    sheets.mkdir(parents=True, exist_ok=True)
    check_destinations([stored], list(filter(None, [options.file, options.question])))
    write_file(stored, assignment.encoded())  # first, so that no sheet is ever without its question
    paths = {student: sheets / page_name(student) for student in assignment.roster.rows}
    due = [student for student, path in paths.items() if not path.exists()]
    for student in due:
        write_file(paths[student], sheet(assignment, student).encode())

    lines = [*options.notes, *notes, f"Wrote {counted(len(due), 'sheet')} to {sheets}."]
    if len(new) < len(paths):
        lost = [student for student in due if student not in new]
        lines.append(f"{counted(len(paths) - len(new), 'student')} kept the question they had.")
        groups = {"New": new, "Written again": lost, "No longer in the gradebook": left}
        lines += [f"{label}: {listed(some)}." for label, some in groups.items() if some]
    _say([*lines, f"Give each student their own sheet. Keep {stored}, and do not hand it out."])
    return 0


def _mark(options: Namespace) -> int:
    from trees_service.classroom.assignment import FILE, SHEETS, load
    from trees_service.classroom.gradescope import results
    from trees_service.classroom.handed_in import files_in, paths_in
    from trees_service.classroom.marking import mark_class

    output, folder = options.output, options.folder
    if not (output or options.gradescope):
        raise InvalidRequest("Give -o marks.csv for a class, or --gradescope FILE for one student.")
    if options.student is not None and not options.gradescope:
        raise InvalidRequest("--student is for --gradescope.")
    assignment = load(folder)
    outputs = _checked_outputs(output, assignment, options.handed_in) if output else []
    paths = paths_in(options.handed_in, [folder / FILE, folder / SHEETS, *outputs])
    summary = outputs[2] if outputs else None
    inputs = [folder / FILE, *(folder / SHEETS).glob("*"), *paths]
    check_destinations([output, summary, options.gradescope], inputs)

    files = chain.from_iterable(map(files_in, paths))
    marked = mark_class(assignment, files, flags.given_keys(options))
    if output:
        _write_class(assignment, marked, options.points, *outputs)
    if options.gradescope:
        document = results(assignment, marked, options.student, options.points)
        write_file(options.gradescope, codec.encode(document) + b"\n")
    return 0


def _checked_outputs(output: Path, assignment: Assignment, inputs: list[Path]) -> list[Path]:
    """The gradebook, the folder of feedback, and the summary."""
    from trees_service.classroom.gradebook import headings
    from trees_service.cli.prediction_csv import columns_as_csv

    if output.suffix.lower() != ".csv":
        raise InvalidRequest(f"-o names the gradebook, so {output} should end in .csv.")
    if output.is_file():
        # It could be the roster, or a form's responses in a folder that is being marked.
        heading = columns_as_csv([(name, []) for name in headings(assignment.roster)], "pipe")
        lines = heading.splitlines()  # a column's name may hold a line break
        present = output.read_bytes().removeprefix(codec.BYTE_ORDER_MARK).splitlines()
        if present[: len(lines)] != lines:
            raise InvalidRequest(
                f"{output} is not an earlier gradebook of this roster, or its columns were "
                "changed, so it is not replaced. Give -o another name."
            )
    pages = output.with_name(f"{output.stem}-feedback")
    if any(path.resolve().is_relative_to(pages.resolve()) for path in inputs):
        raise InvalidRequest(f"The feedback would be written into {pages}, which is an input.")
    return [output, pages, output.with_name(f"{output.stem}-summary.html")]


def _write_class(
    assignment: Assignment, marked: Marked, points: float, output: Path, pages: Path, overview: Path
) -> None:
    from trees_service.classroom.assignment import page_name
    from trees_service.classroom.feedback import feedback
    from trees_service.classroom.gradebook import gradebook
    from trees_service.classroom.summary import summary
    from trees_service.cli.prediction_csv import columns_as_csv
    from trees_service.render.html import page_of
    from trees_service.render.text import text_of

    pages.mkdir(exist_ok=True)
    write_file(output, columns_as_csv(gradebook(assignment.roster, marked.results, points), "file"))
    for result in marked.results:
        write_file(pages / page_name(result.student), feedback(assignment, result, points).encode())
    full = summary(assignment.title, marked, points, _LISTED_ON_PAGE)
    write_file(overview, page_of([full]).encode())
    brief = text_of(summary(assignment.title, marked, points, _LISTED_ON_SCREEN))
    write_stdout(f"{brief}\n\n".encode())
    _say([f"Wrote {output}, {overview}, and a page for each student in {pages}."])
