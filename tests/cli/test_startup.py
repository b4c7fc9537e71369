"""What a plain request costs to start: the modules that it loads."""

import subprocess
import sys

from tests.support import run


def test_a_plain_request_loads_nothing_it_does_not_need():
    report = run("{}", PYTHONPROFILEIMPORTTIME="1").stderr.decode()
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "trees_service.exact.tree" in loaded
    unwanted = ("numpy", "jinja2", "argparse", "csv", "email", "pandas")
    unwanted += tuple(f"trees_service.{name}" for name in ("table", "render", "exact.replies"))
    assert [name for name in loaded if name.startswith(unwanted)] == []


def test_importing_the_package_tunes_nothing():
    script = """
import gc, os, sys
before = dict(os.environ)
import trees_service
assert "pydantic" not in sys.modules and "numpy" not in sys.modules
trees_service.dispatch({})
assert gc.isenabled() and before == dict(os.environ)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_no_placeholder_outlives_the_start():
    script = """
from trees_service.cli.startup import tune_process
tune_process(serving=True)
from secrets import compare_digest
from importlib.metadata import version
from fractions import Fraction
assert Fraction(1, 2) == 0.5 and compare_digest("a", "a") and version("orjson")
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
