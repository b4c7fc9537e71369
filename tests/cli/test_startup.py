"""What a plain request costs to start: the modules that it loads."""

import subprocess
import sys

from tests.support import run


def test_a_plain_request_loads_nothing_it_does_not_need():
    report = run("{}", PYTHONPROFILEIMPORTTIME="1").stderr.decode()
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "trees_service.exact.engine.tree" in loaded
    unwanted = ("numpy", "jinja2", "argparse", "pandas", "numba")
    unwanted += tuple(f"trees_service.{name}" for name in ("table", "render", "exact.contract.rep"))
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


def test_the_command_leaves_its_libraries_whole():
    script = """
import os, sys
from trees_service.cli.main import main

def check(status):
    from decimal import Decimal
    from pathlib import Path
    from pydantic import create_model
    model = create_model("Priced", price=(Decimal, ...), file=(Path, ...))
    assert model(price="1.5", file="a").price == Decimal("1.5")
    assert model.model_json_schema()["title"] == "Priced"
    import numpy
    assert numpy.ndarray.sum.__doc__
    print("whole")

os._exit = check
main()
"""
    result = subprocess.run([sys.executable, "-c", script], input=b"{}", capture_output=True)
    assert (result.stdout.split()[-1], result.stderr) == (b"whole", b"")
