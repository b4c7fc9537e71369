"""The browser example's Host, on fakes of Chrome's and Firefox's ports."""

import subprocess

from tests.examples.tools import program
from tests.support import ROOT


def test_a_lost_host_is_explained_in_each_browser():
    command = [program("node"), "--test-reporter=tap", "tests/examples/host.test.mjs"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=ROOT, timeout=120)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "\nok 1 " in result.stdout
