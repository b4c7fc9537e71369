"""The loop over pipes, through the real process."""

import json
import os
import signal
import subprocess
import sys

import pytest

from tests.support import COMMAND, replies_of, request_for, run, serve, spawn
from trees_service import __version__, service
from trees_service.protocol import limits
from trees_service.transport.loop import Loop

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and terminals")


def test_a_reply_arrives_while_stdin_is_open():
    with spawn() as process:
        process.stdin.write(b"{}\n")
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["tree"]["id"] == "root"
    assert process.returncode == 0


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        (b'{"rows":', "invalid_json", "unfinished"),
        (b"{} {}", "invalid_json", "trailing"),
        (b"[1]", "invalid_request", "object"),
        (b'{"a": "\xff"}', "invalid_json", "UTF-8"),
        (b'{"a": "\\ud800"}', "invalid_json", "surrogate"),
        (b'{"a": "\\udc00"}', "invalid_json", "surrogate"),
        ("{}\r\n".encode("utf-16"), "invalid_json", "UTF-16"),
        ("{}".encode("utf-16-be"), "invalid_json", "UTF-16"),
        (b"[" * 100_000, "invalid_json", "nesting"),
        (
            b'{"operation":"bootstrap","seed":1,"rows":[{"id":"a","x":[0,0],"y":0,"w":1e400}]}',
            "invalid_request",
            "finite",
        ),
        (b'{"pad": "' + b"x" * limits.REQUEST_BYTES + b'"}', "limit_exceeded", "4 MiB"),
        (b"x" * (limits.FRAME_BYTES + 1), "limit_exceeded", "64 MiB"),
        (b"x" * (limits.FRAME_BYTES + 3 * limits.MIB), "limit_exceeded", "64 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else str(len(value)),
)
def test_a_bad_line_gets_one_error_and_the_loop_goes_on(line, code, words):
    result = run(line + b"\n{}\n", "--framing", "lines")
    error, tree = replies_of(result)
    assert (error["code"], result.returncode, result.stderr) == (code, 2, b"")
    assert words in error["error"]
    assert "tree" in tree


@pytest.mark.parametrize(
    ("stdin", "count"),
    [
        (b"\xef\xbb\xbf{}\r\n", 1),
        (b"\n \r\n{}\n\n{}", 2),
        (b'\n{\n  "alpha":\n 0\n}\n', 1),
        (b'\xef\xbb\xbf{\r\n"alpha": 0}', 1),
    ],
)
def test_auto_framing(stdin, count):
    result = run(stdin)
    assert [reply["tree"]["id"] for reply in replies_of(result)] == ["root"] * count
    assert result.stdout.endswith(b"}\n")
    assert result.returncode == 0


def test_blank_input_is_the_demo_only_under_auto():
    assert len(replies_of(run(b"\n"))[0]["stages"]) == 3
    assert run(b"\n", "--framing", "lines").stdout == b""


def test_the_locale_does_not_matter():
    request = request_for([0], [0])
    request["rows"][0]["id"] = "Łódź"
    result = run(json.dumps(request, ensure_ascii=False), PYTHONIOENCODING="cp1252", LC_ALL="C")
    assert replies_of(result)[0]["tree"]["rowIds"] == ["Łódź"]


def test_describe_and_shutdown():
    described, goodbye = serve([{"operation": "describe"}, {"operation": "shutdown"}, {}])
    assert (described["version"], described["protocol"]) == (__version__, 1)
    assert (described["limits"]["rows"], described["operations"][0]) == (32, "tree")
    assert goodbye == {"shutdown": True}


def test_describe_has_every_limit():
    stated = {name.replace("_", ""): most for name, most in vars(limits).items() if name.isupper()}
    described = service.dispatch({"operation": "describe"})["limits"]
    assert {name.upper(): most for name, most in described.items()} | {"MIB": 2**20} == stated


def test_shutdown_does_not_wait_for_stdin():
    with spawn() as process:
        process.stdin.write(b'{"operation": "shutdown"}\n')
        process.stdin.flush()
        assert process.wait(30) == 0


def test_a_closed_reader_ends_the_process_quietly():
    with spawn() as process:
        process.stdin.write(b"{}\n" * 1000)
        process.stdin.flush()
        process.stdout.read(1)
        process.stdout.close()
        process.wait(30)
        assert process.stderr.read() == b""


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_process_quietly(number):
    # A background job inherits SIGINT as ignored, and would pass that on.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with spawn() as process:
        signal.signal(signal.SIGINT, before)
        process.stdin.write(b"{}\n")
        process.stdin.flush()
        process.stdout.readline()
        process.send_signal(number)
        assert (process.wait(30), process.stderr.read()) == (-number, b"")


@posix_only
def test_a_terminal_gets_the_demo_and_hints():
    controller, terminal = os.openpty()
    demo = subprocess.run(COMMAND, stdin=terminal, capture_output=True)
    assert "stages" in replies_of(demo)[0]
    requests = b'{"max\\u001bDepth": 1}\n{"alpha": 11}\n'
    subprocess.run(COMMAND, input=requests, stdout=subprocess.PIPE, stderr=terminal)
    os.close(terminal)
    with open(controller, "rb") as screen:
        assert screen.readline() == b"trees-service: ignored: /max\\x1bDepth\r\n"
        assert screen.readline().startswith(b"trees-service: invalid_request at /alpha. To prune")


def test_a_bug_is_one_internal_error(monkeypatch):
    monkeypatch.setitem(service.OPERATIONS, "broken", service.Operation(lambda: sys))
    sent, alarms = [], []
    loop = Loop(lambda _, message: sent.append(message), print, alarms.append)
    loop.run([({"operation": "broken", "requestId": 1}, 0), ({}, 0)])
    assert (sent[0]["requestId"], sent[0]["code"], loop.failed) == (1, "internal_error", True)
    assert "Traceback" in alarms[0]
    assert "tree" in sent[1]


def test_help_and_version():
    assert b"--framing" in run(b"", "--help").stdout
    assert run(b"", "--version").stdout.decode().split() == ["trees-service", __version__]
    assert run(b"", "--framing", "words").returncode == 2


def test_only_a_failure_to_send_gets_past_the_entry(monkeypatch):
    def denied(*_):
        raise PermissionError

    sent = []
    monkeypatch.setitem(service.OPERATIONS, "broken", service.Operation(denied))
    assert service.respond({"operation": "broken"}, 0, sent.append).traceback
    assert [message["code"] for message in sent] == ["internal_error"]
    with pytest.raises(PermissionError):
        service.respond({}, 0, denied)
