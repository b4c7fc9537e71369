"""Chromium, and the three ways in which it reaches the service."""

import os
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

import pytest

from tests.examples.tools import missing, program
from tests.playground.driving import host_command, settle, started
from tests.support import ROOT, run


@pytest.fixture(scope="package")
def profile(tmp_path_factory):
    return tmp_path_factory.mktemp("profile") / "it's a profile"


@pytest.fixture(scope="package")
def browser(profile):
    chromium = program("chromium", "chromium-browser")
    if not find_spec("playwright"):
        missing("playwright is not installed; it is in the dev extra")
    from playwright.sync_api import sync_playwright

    extension = f"--load-extension={ROOT / 'examples' / 'browser'}"
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            profile,
            executable_path=chromium,
            # Otherwise Playwright passes --no-sandbox, which only root needs.
            chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
            args=[extension, "--disable-gpu", "--disable-quic"],
            ignore_default_args=["--disable-extensions"],
            viewport={"width": 1180, "height": 900},
            has_touch=True,
        )
        yield context
        context.close()


@pytest.fixture(scope="package")
def extension_id(browser):
    workers = browser.service_workers or [browser.wait_for_event("serviceworker")]
    return workers[0].url.split("/")[2]


@pytest.fixture
def native_url(profile, extension_id):
    if os.name == "nt":
        pytest.skip("would replace the user's own host in the registry")
    host_command(profile, "install-host", "--extension-id", extension_id)
    return f"chrome-extension://{extension_id}/playground.html"


@pytest.fixture(scope="package")
def http_url():
    with started() as (url, _):
        yield url


class PlainHost(SimpleHTTPRequestHandler):
    """A static host that knows few types."""

    def guess_type(self, path):
        types = {"html": "text/html", "js": "text/javascript", "css": "text/css"}
        return types.get(path.rpartition(".")[2], "application/octet-stream")

    def log_message(self, *_):
        pass


@contextmanager
def hosting(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(PlainHost, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="package")
def other_site(tmp_path_factory):
    """A folder, and its address."""
    with hosting(folder := tmp_path_factory.mktemp("host")) as url:
        yield folder, url


@pytest.fixture(scope="package")
def worker_url(browser, other_site):
    program("npm")
    result = run(b"", "playground", "--export", other_site[0] / "a class" / "trees")
    if b"could not fetch" in result.stderr:
        missing(result.stderr.decode())
    assert (result.returncode, result.stderr) == (0, b"")
    return f"{other_site[1]}/a%20class/trees/"


@pytest.fixture
def visit(browser):
    """Opens an address. No script may fail on it."""
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))

    def load(url):
        page.goto(url)
        settle(page)
        return page

    load.page = page
    yield load
    page.close()
    assert errors == []


@pytest.fixture
def page(visit, http_url):
    return visit(http_url)
