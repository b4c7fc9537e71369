"""The commands for files, through the real process."""

import csv
import html
import io
import json
import os
import shlex
import signal
import subprocess
import sys

import pytest

from tests.support import COMMAND, ROOT, replies_of, run
from tests.table.samples import as_csv, orchard
from trees_service import dispatch, predict
from trees_service.cli import writing
from trees_service.protocol import limits
from trees_service.protocol.errors import LimitExceeded
from trees_service.table.ingest.reading.files import read_bytes

EXAM = ROOT / "examples" / "exam.csv"
TEXT = as_csv(orchard())
TREE = ["tree", EXAM, "--target", "passed"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")


@pytest.fixture
def command(tmp_path):
    (tmp_path / "data.csv").write_text(TEXT, "utf-8")
    return lambda *arguments, **environment: run(b"", *arguments, cwd=tmp_path, **environment)


@pytest.mark.parametrize(
    ("flags", "keys"),
    [
        (
            ["compare", "--models", "tree", '{"trees": 3}', "--seed", "4", "--no-stratify"],
            {"models": [{"kind": "tree"}, {"trees": 3}], "split": {"seed": 4, "stratify": False}},
        ),
        (
            [
                "compare",
                "--models",
                "tree:name=1,max-depth=2",
                "forest:trees=3",
                "stack:base=1+forest",
            ],
            {
                "models": [
                    {"kind": "tree", "name": "1", "maxDepth": 2},
                    {"kind": "forest", "trees": 3},
                    {"kind": "stack", "base": ["1", "forest"]},
                ]
            },
        ),
        (
            [
                "compare",
                "--models",
                "boosting:rate=.5",
                "stack:base=boosting+tree",
                "--threads",
                "1",
            ],
            {
                "models": [
                    {"kind": "boosting", "rate": 0.5},
                    {"kind": "stack", "base": ["boosting", {"kind": "tree"}]},
                ],
                "threads": 1,
            },
        ),
        (
            [
                "tune",
                "--model",
                "tree",
                "--no-prune",
                "--criterion",
                "entropy",
                "--binning",
                "steps",
            ],
            {"model": {"kind": "tree", "prune": False, "criterion": "entropy"}, "binning": "steps"},
        ),
        (
            ["stability", "--trees", "3", "--seeds", "1", "2", "--ignore", "price"],
            {"model": {"trees": 3}, "seeds": [1, 2], "ignore": ["price"]},
        ),
        (
            ["tune", "--rounds", "2", "--model", "boosting", "--grid", "max-depth=1,2", "l2=0.5"],
            {"model": {"kind": "boosting", "rounds": 2}, "grid": {"maxDepth": [1, 2], "l2": [0.5]}},
        ),
    ],
)
def test_a_command_sends_the_loops_request(command, tmp_path, flags, keys):
    arguments = [flags[0], "data.csv", "--target", "sold", *flags[1:]]
    request = {"operation": flags[0], "table": {"csv": TEXT}, "target": "sold", **keys}
    assert replies_of(command(*arguments, "--request")) == [request]
    assert replies_of(command(*arguments, "--json")) == [dispatch(request)]
    shown = command(*arguments, "--html", "page.html", LC_ALL="C")
    assert (shown.returncode, shown.stderr) == (0, b"")
    assert 'the positive class is "Yes"' in shown.stdout.decode()
    assert "<svg" in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_excel_saves_them(command, tmp_path, encoding):
    (tmp_path / "saved.csv").write_bytes(TEXT.encode(encoding))
    (request,) = replies_of(command("compare", "saved.csv", "--target", "sold", "--request"))
    assert request["table"] == {"csv": TEXT}


def test_fit_then_predict(command, tmp_path):
    assert (
        command("fit", "data.csv", "--target", "sold", "--trees", "5", "-o", "m.json").returncode
        == 0
    )
    expected = predict(json.loads((tmp_path / "m.json").read_bytes()), {"csv": TEXT})
    header, *rows = csv.reader(
        io.StringIO(command("predict", "m.json", "data.csv").stdout.decode())
    )
    assert header == ["predicted sold", "probability of Yes"]
    assert [(label, float(p)) for label, p in rows] == [
        *zip(expected["predictions"], expected["probabilities"])
    ]


def test_written_cells_are_not_formulas(command, tmp_path):
    names = ["@SUM(A1)", "-3", " +cmd", "a\r=1", "-2+3"] * 2
    table = {"=id": names, "x": [0, 1] * 5, "y": ["=1+1", "-"] * 5}
    (tmp_path / "odd.csv").write_bytes(as_csv(table, quoting=1).encode())
    command("fit", "odd.csv", "--target", "y", "--features", "x", "-o", "m.json")
    command("predict", "m.json", "odd.csv", "--keep", "=id", "-o", "out.csv")
    with (tmp_path / "out.csv").open(newline="") as written:
        ids, labels, _ = zip(*csv.reader(written))
    assert ids[:6] == ("'=id", "'@SUM(A1)", "-3", "' +cmd", "a\r'=1", "'-2+3")
    assert labels[1:3] == ("'=1+1", "'-")


def test_a_kept_cell_is_copied_even_if_it_would_count_as_missing(command, tmp_path):
    (tmp_path / "lands.csv").write_text("land,x,y\nNA,1,0\nZA,2,1\n")
    command("fit", "lands.csv", "--target", "y", "--features", "x", "-o", "m.json")
    command("predict", "m.json", "lands.csv", "--keep", "land", "-o", "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines()[1].startswith("NA,")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["compare", "data.csv", "--target", "sould"], 'Did you mean "sold"?'),
        (["compare", "data.csv", "--target", "\x1b[2J"], "\\x1b[2J"),
        (["adaboost", EXAM, "--target", "sleep"], "Set --positive"),
        (["compare", "absent.csv", "--target", "y"], "absent.csv"),
        (["fit", "data.csv", "--target", "sould", "-o", "old.json"], "sould"),
        (["fit", "data.csv", "--target", "sold", "-o", "data.csv"], "would overwrite"),
        (["fit", "data.csv", "--target", "sold", "-o", "nowhere/m.json"], "nowhere"),
        (["predict", "data.csv", "data.csv", "-o", "old.json"], "not a model file"),
        (["predict", "old.json", "data.csv"], "not a fitted model"),
        (["bagging", "long.csv", "--target", "y"], "trees-service compare"),
        (["tree", "long.csv", "--target", "y", "--splits", "multiway"], "at most 500"),
        (["bagging", "data.csv", "--target", "sold", "--features", "picked"], "holds dates"),
        (["bagging", "data.csv", "--target", "sold", "--features", "weight"], "is a gap"),
        (["bagging", *TREE[1:], "--max-depth", "17"], "16"),
        (["--format", "html", *TREE], "--html FILE"),
        ([*TREE, "--request", "--html", "page.html"], "no page"),
        ([*TREE, "\x1b[2J"], "\\x1b[2J"),
        ([*TREE, "--alpha", "inf", "--request"], "not a finite number"),
        ([*TREE, "--seed", "9" * 30, "--request"], "4294967295"),
        (["bagging", *TREE[1:], "--seed", "9" * 30, "--request"], "cannot be written as JSON"),
        ([*TREE, "--features", "hours", "--id", "sleep"], 'row 4, repeats "8"'),
        ([*TREE, "--html", "old.json/page.html"], "page.html"),
        (["boosting", *TREE[1:]], 'For two classes, set --loss to "log"'),
        (["tune", "data.csv", "--target", "sold", "--grid", "trees=1", "trees=2"], "twice"),
        (["compare", "data.csv", "--target", "sold", "--models", "{kind:tree}"], "needs no JSON"),
        (["compare", "data.csv", "--target", "sold", "--models", "tree:3"], "has no value"),
        (["-o", "nowhere/page.html"], "nowhere"),
        (["old.json", "data.csv"], "invalid choice"),
    ],
)
def test_a_failure_is_one_line_and_harms_no_file(command, tmp_path, arguments, words):
    (tmp_path / "old.json").write_text("{}")
    (tmp_path / "long.csv").write_text(as_csv({"x": [1, 2, 3] * 167, "y": [0, 1, 1] * 167}))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = command(*arguments)
    (line,) = result.stderr.decode().splitlines()
    assert (result.returncode, result.stdout) == (2, b"")
    assert words in line
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "m.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"m\.json"):
        writing.write_file(tmp_path / "m.json", b"new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_while_writing_leaves_no_draft(tmp_path, name):
    script = f"""
import os, signal, sys
from trees_service.cli.main import main
signal.signal(signal.{name}, signal.SIG_DFL)
os.fsync = lambda _: os.kill(os.getpid(), signal.{name})
sys.argv[1:] = ["-o", "reply.json"]
main()
"""
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, input=b"{}")
    assert result.returncode == -getattr(signal, name)
    assert [json.loads(path.read_bytes()) for path in tmp_path.iterdir()] == [dispatch({})]


def test_advice_names_the_flag_and_leaves_the_users_text_alone(command, tmp_path):
    (tmp_path / "odd.csv").write_text("Set {decimal};y\n" + "1,200;a\n950;b\n" * 9)
    line = command("compare", "odd.csv", "--target", "y").stderr.decode()
    assert '"Set {decimal}"' in line and 'Set --decimal to "."' in line


@pytest.mark.parametrize("style", [[], ["--json"], ["--request"]])
def test_a_command_writes_to_a_file(command, tmp_path, style):
    assert command(*TREE, *style, "-o", "out").stdout == b""
    assert (tmp_path / "out").read_bytes() == command(*TREE, *style).stdout


def test_the_loop_writes_to_a_file(tmp_path):
    assert b"error is in page.html" in run("[", "-o", "page.html", cwd=tmp_path).stderr
    result = run("{}", "--format", "html", "-o", "page.html", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (0, b"")
    assert (tmp_path / "page.html").read_bytes() == run("{}", "--format", "html").stdout


@posix_only
def test_the_loop_does_not_write_over_its_input(tmp_path):
    (path := tmp_path / "requests").write_text("{}")
    with path.open() as source:
        result = subprocess.run([*COMMAND, "-o", path], stdin=source, capture_output=True)
    assert (result.returncode, path.read_text()) == (2, "{}")


def test_a_read_only_file_is_refused_before_the_work(tmp_path, monkeypatch):
    locked = tmp_path / "m.json"
    locked.write_text("old")
    monkeypatch.setattr(os, "access", lambda path, mode: path != locked)  # root may write anything
    with pytest.raises(PermissionError, match=r"m\.json"):
        writing.check_destinations([locked], [])


@posix_only
def test_writing_to_stdout_by_name_appends(tmp_path):
    (tmp_path / "log").write_text("before\n")
    with (tmp_path / "log").open("ab") as log:
        subprocess.run([*COMMAND, *TREE, "--html", "/dev/stdout"], stdout=log, check=True)
    assert (tmp_path / "log").read_bytes().startswith(b"before\n<!doctype")


@posix_only
@pytest.mark.parametrize(("ending", "status"), [(">&-", 2), ("2>&-", 0), ("--html loop", 2)])
def test_closed_streams_and_looped_links(tmp_path, ending, status):
    (tmp_path / "loop").symlink_to("loop")
    arguments = [*COMMAND, "fit", EXAM, "--target", "passed", "--trees", "1", "-o", "m.json"]
    shell = ["sh", "-c", f'"$@" {ending}', "sh", *arguments]
    assert subprocess.run(shell, cwd=tmp_path, capture_output=True).returncode == status


@posix_only
def test_an_endless_input_meets_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    with pytest.raises(LimitExceeded):
        read_bytes("/dev/zero")


@pytest.mark.parametrize(
    ("method", "classes"),
    [
        (["tree"], '1 "<no>" + 1 "yes"'),
        (["boosting", "--loss", "log"], 'Class 0 is "<no>" and class 1 is "yes".'),
        (["adaboost"], 'A vote for "yes" counts as +1, and a vote for "<no>" as −1.'),
    ],
)
def test_text_and_page_say_how_a_small_table_was_read(command, tmp_path, method, classes):
    (tmp_path / "small.csv").write_text("heat index,x,y\n31,1,<no>\n35,2,yes\n")
    text = command(*method, "small.csv", "--target", "y", "--html", "page.html").stdout.decode()
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "<no>" not in page
    for shown in (text, html.unescape(page)):
        assert classes in shown
        assert 'Column "heat index" names the rows' in shown


def test_a_column_headed_name_needs_no_remark(command):
    assert b"names the rows" not in command(*TREE).stdout


def test_a_node_that_drew_its_features_says_which(command, tmp_path):
    flags = "--mtry", "1", "--count", "3", "--html", "page.html"
    text = command("bagging", *TREE[1:], *flags).stdout.decode()
    for shown in (text, (tmp_path / "page.html").read_text("utf-8")):
        assert "It drew sleep" in shown and "no drawn feature gains" in shown
        assert "no split gains" not in shown


def test_small_tables_become_named_columns(command):
    (request,) = replies_of(
        command("tree", EXAM, "--target", "passed", "--alpha", "0.1", "--request")
    )
    third = {name: cells[2] for name, cells in request["table"]["columns"].items()}
    assert third == {"name": "C", "hours": 2.5, "sleep": 8, "passed": "no"}
    assert (request["id"], request["positive"]) == ("name", "yes")
    assert (request["features"], request["alpha"]) == (["hours", "sleep"], 0.1)
    assert replies_of(command("tree", EXAM, "--target", "passed", "--alpha", "0.1", "--json")) == [
        dispatch(request)
    ]
    (bagged,) = replies_of(command("bagging", EXAM, "--target", "passed", "--count", "2", "--json"))
    assert len(bagged["trees"]) == 2
    (boosted,) = replies_of(
        command("boosting", EXAM, "--target", "hours", "--features", "sleep", "--json")
    )
    assert boosted["baseline"] == 4.25


def test_the_loop_as_text_and_as_a_page():
    stdin = '{}\n{"alpha": 11}\n{"rows":\n'
    text, page = (
        run(stdin, "--format", style, PYTHONIOENCODING="ascii") for style in ("text", "html")
    )
    assert (text.returncode, page.returncode) == (2, 2)
    for shown in (text.stdout.decode(), page.stdout.decode()):
        assert shown.index("x0") < shown.index("Pruning alpha") < shown.index("unfinished")
    assert page.stdout.count(b"<html") == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar(tmp_path):
    (tmp_path / "data.csv").write_text(as_csv(orchard(5000)), "utf-8")
    controller, terminal = os.openpty()
    arguments = [
        "fit",
        "data.csv",
        "--target",
        "price",
        "--model",
        "boosting",
        "--rounds",
        "2000",
        "--max-depth",
        "10",
        "--min-leaf",
        "1",
        "-o",
        "m",
    ]
    with subprocess.Popen(
        [*COMMAND, *arguments], cwd=tmp_path, stderr=terminal, stdout=subprocess.DEVNULL
    ) as process:
        os.close(terminal)
        with open(controller, "rb") as screen:
            assert screen.read(2) == b"\r["
            process.kill()


@pytest.mark.parametrize(
    "flags",
    [
        ["compare", "--group", "picked", "--ignore", "price", "--missing=-9"],
        ["compare", "--models", "stack:base=tree", "--positive", "No"],
        ["tune", "--model", "tree", "--time", "picked"],
    ],
)
def test_the_printed_command_fits_the_chosen_model(command, tmp_path, flags):
    (tmp_path / "it's $HOME.csv").write_text(TEXT, "utf-8")
    arguments = [flags[0], "it's $HOME.csv", "--target", "sold", *flags[1:]]
    (asked,) = replies_of(command(*arguments, "--json"))
    program, *printed = shlex.split(command(*arguments).stdout.decode().splitlines()[-1])
    (fitted,) = replies_of(command(*printed, "--json"))
    assert (program, fitted["model"]["kind"]) == ("trees-service", asked["chosen"]["model"]["kind"])
    for key in ("positive", "leftOut"):
        assert fitted["data"][key] == asked["data"][key]
    assert fitted["settings"].get("split", {}).items() <= asked["settings"]["split"].items()


def test_evaluate_scores_a_model_file_and_never_overwrites_it(command):
    command("fit", "data.csv", "--target", "sold", "-o", "m.json")
    shown = command("evaluate", "m.json", "data.csv", "--threshold", "0.3", "--html", "page.html")
    assert b"At the threshold 0.3" in shown.stdout
    assert command("evaluate", "m.json", "data.csv", "-o", "m.json").returncode == 2
    said = command("predict", "m.json", "data.csv", "--threshold", "1", "--keep", "colour").stdout
    assert b"Yes," not in said


def test_the_printed_commands_leave_out_the_split_and_a_leak(command, tmp_path):
    table = {"part": ["train", "train", "val", "test"] * 50, "x": range(7, 1407, 7)}
    table |= {"answer": [n % 3 for n in range(200)], "y": [n % 3 == 0 for n in range(200)]}
    (tmp_path / "t.csv").write_text(as_csv(table))
    shown = command("compare", "t.csv", "--target", "y", "--split-column", "part").stdout.decode()
    assert "compare t.csv --target y --ignore part answer\n" in shown
    assert "fit t.csv --target y --ignore part --model" in shown


def test_a_typo_among_a_few_numbers_is_refused_and_a_unit_is_read():
    def tree(*cells, flags=()):
        rows = (f"{cell},{row % 3},{row > 2}" for row, cell in enumerate(cells))
        return run("\n".join(["x,z,y", *rows]), "tree", "-", "--target", "y", "--json", *flags)

    for cells in ["1x", 2, 3, 4, 5, 6], [1, 2, 2, "3O", 5, 5], [1, 2, "x", "x", 5, 6]:
        assert b'Column "x", row' in tree(*cells).stderr
    assert tree(1, 2, 2, "3O", 5, 5, flags=["--types", "x=text"]).returncode == 0
    (doors,) = replies_of(tree(2, 3, 4, 4, "5more", "5more"))
    assert doors["levelNames"][0] == ["2", "3", "4", "5more"]
    (incomes,) = replies_of(tree("60K", "70K", "75K", "85K", "90K", "125K"))
    assert incomes["tree"]["split"]["threshold"] == 80


def test_a_short_target_is_read_as_a_feature_would_be():
    def tree(*cells):
        rows = (f"{row * 3},{cell}" for row, cell in enumerate(cells))
        return run("\n".join(["x,y", *rows]), "tree", "-", "--target", "y", "--json")

    assert b'Column "y", row' in tree(1.5, 2.5, 3.1, "4O", 5.2, 6.3).stderr
    (incomes,) = replies_of(tree("60K", "70K", "80K", "90K"))
    assert incomes["tree"]["stats"]["value"] == 75


def test_the_feature_of_a_split_is_not_taken_for_the_id():
    table = "outlook,wind,y\nsun,weak,no\nrain,weak,yes\nfog,strong,yes\nsnow,strong,no"
    flags = ["--target", "y", "--feature", "outlook", "--levels", "sun"]
    assert run(table, "split", "-", *flags).returncode == 0


def test_what_was_left_out_comes_first_or_goes_to_stderr():
    table = "n,same,x,y\n1,0,5,a\n2,0,3,b\n3,0,4,b\n"
    text = run(table, "tree", "-", "--target", "y").stdout.decode()
    assert text.startswith('Column "same" is left out') and 'Column "n" counts the rows' in text
    assert b'"same" is left out' in run(table, "tree", "-", "--target", "y", "--json").stderr
