"""`trees-service playground` over HTTP, and its export when that fails."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from threading import Event, Thread
from urllib.parse import urlsplit

import pytest

from tests.support import run
from trees_service import dispatch, service
from trees_service.playground.server import Server, origin_of
from trees_service.protocol import limits

JSON = {"Content-Type": "application/json"}


def ask(url, body=None, headers=JSON, path="/call"):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=20)
    connection.request("GET" if body is None else "POST", path, body, headers)
    response = connection.getresponse()
    return response.status, response.read()


def test_a_call_gets_the_loops_reply_whatever_it_is(http_url):
    assert http_url.startswith("http://127.0.0.1:")
    for body in (b'{"operation": "shutdown"}', b"{}", b'{"alpha": 11, "requestId": 3}', b"[1,]"):
        assert ask(http_url, body) == (200, run(body).stdout.strip())
    status, reply = ask(http_url, b" " * (limits.FRAME_BYTES + 1))
    assert (status, json.loads(reply)["code"]) == (200, "limit_exceeded")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        (JSON | {"Host": "example.org"}, 403),
        (JSON | {"Origin": "https://example.org"}, 403),
        (JSON | {"Origin": "null"}, 403),
        ({"Content-Type": "text/plain"}, 415),
        ({}, 415),
    ],
)
def test_a_foreign_call_is_refused(http_url, headers, status):
    assert ask(http_url, b"{}", headers)[0] == status


def test_only_the_pages_own_files_are_served(http_url):
    assert b"<title>Tree playground" in ask(http_url, path="/?from=class")[1]
    for path in (
        "/../README.md",
        "/%2e%2e/pyproject.toml",
        "/manifest.json",
        "/server.py",
        "/call",
    ):
        assert ask(http_url, path=path)[0] == 404
    assert ask(http_url, headers={"Host": "example.org"}, path="/")[0] == 403


def test_a_long_table_request_does_not_hold_up_a_small_one(monkeypatch):
    begun, released = Event(), Event()

    class Slow:
        def compare(call):
            begun.set()
            return {"waited": released.wait(20)}

    monkeypatch.setattr(service.OPERATIONS["compare"], "load", lambda: Slow)
    with Server(0, []) as server, ThreadPoolExecutor() as pool:
        Thread(target=server.serve_forever, daemon=True).start()
        long = pool.submit(ask, server.url, b'{"operation": "compare"}')
        assert begun.wait(20) and json.loads(ask(server.url, b"{}")[1]) == dispatch({})
        released.set()
        assert long.result() == (200, b'{"waited":true}')
        server.shutdown()


def test_an_origin_is_written_as_a_browser_writes_it():
    assert origin_of("HTTPS://Example.org:443/a/b") == "https://example.org"


@pytest.mark.parametrize(
    "flags", [["--allow-origin", "*"], ["--port", "70000"], ["--port", "USED"]]
)
def test_a_bad_flag_is_one_line(http_url, flags):
    flags = [flag.replace("USED", str(urlsplit(http_url).port)) for flag in flags]
    result = run(b"", "playground", "--no-browser", *flags)
    assert (result.returncode, len(result.stderr.splitlines()), result.stdout) == (2, 1, b"")


@pytest.mark.skipif(os.name == "nt", reason="needs a shell script")
@pytest.mark.parametrize("npm", [None, "echo 'npm error no network' >&2; exit 1"])
def test_an_export_that_cannot_fetch_says_why_and_leaves_nothing(tmp_path, npm):
    (tools := tmp_path / "tools").mkdir()
    if npm:
        (tools / "npm").write_text(f"#!/bin/sh\n{npm}\n")
        (tools / "npm").chmod(0o755)
    result = run(b"", "playground", "--export", tmp_path / "a" / "site", PATH=str(tools))
    assert result.returncode == 2 and (b"no network" if npm else b"Node.js") in result.stderr
    assert list(tmp_path.iterdir()) == [tools]


def test_an_export_does_not_replace_another_site(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert b"would replace" in run(b"", "playground", "--export", tmp_path).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
