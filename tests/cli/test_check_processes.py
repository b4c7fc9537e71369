"""`check` through the real process, on programs that misbehave."""

import json
import signal
import sys
import time

import pytest

from tests.support import ROOT, run, spawn
from trees_service.checking.programs import Program

PYTHON = [sys.executable, "-S", "-c"]
posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals and sessions")


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("import time; time.sleep(60)", "hang"),
        ("raise KeyError('oops')", "crash"),
        ("print('debug'); print('{}')", "junk"),
        ("while True: print('y' * 99999)", "junk"),
        ("print('{}')", "difference"),
        ("print('{\"error\": 1' + '0' * 30 + '}')", "difference"),
    ],
)
def test_a_program_that_misbehaves_is_reported_as_such(code, kind):
    flags = ["--only", "bootstrap", "--json", "--timeout", 0.3 if kind == "hang" else 30]
    result = run(b"", "check", *flags, "--", *PYTHON, code)
    assert (result.returncode, result.stderr) == (1, b"")
    outcome = json.loads(result.stdout)
    assert (outcome["failure"]["kind"], outcome["agreed"]) == (kind, 0)
    assert outcome["notRun"] == (outcome["cases"] - 3 if kind == "hang" else 0)


def test_homework_passes_and_gets_a_page(tmp_path):
    program, page = ROOT / "examples" / "student_tree.py", tmp_path / "check.html"
    flags = ["--answers", "--only", "tree", "--html", page]
    result = run(b"", "check", *flags, "--", sys.executable, "-S", program)
    assert (result.returncode, result.stderr) == (0, b"")
    assert result.stdout.splitlines()[0] in page.read_bytes()


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        ([], b"no-such-program"),
        (["--answers", "--only", "bootstrap"], b"no short answer"),
        (["--answers", "--exact"], b"--exact"),
        (["--only", "forest"], b"forest"),
    ],
)
def test_what_cannot_be_checked_is_an_error(flags, told):
    result = run(b"", "check", *flags, "--", "no-such-program")
    assert result.returncode == 2
    assert told in result.stderr


@posix
@pytest.mark.parametrize("leaves_the_session", [False, True])
def test_a_child_that_holds_stdout_is_not_waited_for(leaves_the_session):
    code = (
        "import subprocess; "
        f"subprocess.Popen(['sleep', '5'], start_new_session={leaves_the_session}); print('{{}}')"
    )
    found = Program([*PYTHON, code], 30).run(b"{}")
    assert (found.status, found.stdout) == (0, b"{}\n")
    assert found.seconds < 2


@posix
@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM"])
def test_a_signal_ends_the_running_programs_too(name, tmp_path):
    import fcntl

    # Each run shares a lock on the file for as long as it lives.
    mark, number = tmp_path / "running", getattr(signal, name)
    code = (
        f"import fcntl, time; file = open({str(mark)!r}, 'ab', 0); "
        "fcntl.flock(file, fcntl.LOCK_SH); file.write(b'.'); time.sleep(30)"
    )
    before = signal.signal(number, signal.SIG_DFL)  # these tests may be running under nohup
    with spawn("check", "--", *PYTHON, code) as process:
        signal.signal(number, before)
        while not (mark.exists() and mark.read_bytes()) and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(number)
        assert process.wait(10) == -number
    start = time.monotonic()
    with mark.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)
    assert time.monotonic() - start < 5
