"""`pip install .` with no extra, in the environment whose Python TREES_PLAIN_PYTHON names."""

import json
import os
import subprocess

import pytest

from tests.support import ROOT, json_lines, replies_of
from tests.table.samples import SUBSCRIBERS

INSTALL = 'pip install ".[tables]"'


@pytest.fixture
def python(tmp_path):
    """Runs that Python away from the checkout, so that the installed copy is the one in use."""
    path = os.environ.get("TREES_PLAIN_PYTHON")
    if not path:
        pytest.skip("TREES_PLAIN_PYTHON does not name a plain install")
    return lambda *arguments, stdin="": subprocess.run(
        [path, "-I", *arguments], input=stdin, capture_output=True, encoding="utf-8", cwd=tmp_path
    )


def test_it_brings_four_libraries_and_what_they_need(python):
    installed = json.loads(python("-m", "pip", "list", "--format", "json").stdout)
    names = {entry["name"].lower().replace("_", "-") for entry in installed}
    needed = {"markupsafe", "pydantic-core", "annotated-types", "typing-extensions"}
    needed |= {"typing-inspection", "pip", "setuptools"}
    assert names - needed == {"trees-service", "pydantic", "numpy", "orjson", "jinja2"}


@pytest.mark.parametrize("style", ["json", "text", "html"])
def test_it_serves_every_small_model(python, style):
    cases = json_lines("recorded_replies.jsonl")
    usable = [case["request"] for case in cases if "error" not in case["reply"]]
    requests = list({request.get("operation"): request for request in usable}.values())
    requests += [{"operation": "split", "feature": 0, "threshold": 2}, {"operation": "describe"}]
    assert {"bootstrap", "bagging", "boosting"} < {r.get("operation") for r in requests}
    stdin = "\n".join(map(json.dumps, requests))
    result = python("-m", "trees_service", "--format", style, stdin=stdin)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_table_request_names_the_install_command_and_the_loop_goes_on(python):
    request = {"operation": "compare", "table": SUBSCRIBERS, "target": "suspicious"}
    error, tree = replies_of(python("-m", "trees_service", stdin=json.dumps(request) + "\n{}"))
    assert (error["code"], INSTALL in error["error"]) == ("not_installed", True)
    assert "tree" in tree


@pytest.mark.parametrize("command", ["tree", "compare", "predict"])
def test_a_file_command_names_it_in_one_line(python, command):
    exam = str(ROOT / "examples" / "exam.csv")
    rest = [exam] if command == "predict" else ["--target", "passed"]
    result = python("-m", "trees_service", command, exam, *rest)
    (line,) = result.stderr.splitlines()
    assert (result.returncode, line.endswith(INSTALL)) == (2, True)


def test_a_function_raises_it(python):
    result = python("-c", "import trees_service; trees_service.fit({'y': [1]}, 'y')")
    assert "NotInstalled" in result.stderr and INSTALL in result.stderr


def test_it_has_the_playgrounds_page(python):
    script = "from trees_service.playground.files import page_files; print(*page_files())"
    assert {"playground.html", "playground.js"} < set(python("-c", script).stdout.split())
