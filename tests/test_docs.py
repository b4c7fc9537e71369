"""The examples in the README and the docs run, and print what is shown."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT
from trees_service import dispatch

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def in_checkout(tmp_path):
    """Runs a command among copies of the sample files, with this Python's scripts on the PATH."""
    shutil.copytree(ROOT / "fixtures", tmp_path / "fixtures")
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("node"))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(ROOT)}
    return lambda command, **how: subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8", **how
    )


@pages_with("python")
def test_python_examples(page, in_checkout):
    result = in_checkout([sys.executable, "-"], input="\n".join(blocks(page, "python")))
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")
@pages_with("console")
def test_console_examples(page, in_checkout):
    """A command shown without output must succeed. A last line of … stands for the rest."""
    for block in blocks(page, "console"):
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
            result = in_checkout(command, shell=True)
            if shown.endswith("…\n"):
                assert result.stdout.startswith(shown.removesuffix("…\n"))
            elif shown:
                assert result.stdout + result.stderr == shown
            else:
                assert result.returncode == 0, result.stderr


def test_the_sample_model_and_request_work():
    docs = ROOT / "docs"
    model = json.loads(blocks(docs / "model-format.md", "json")[0])
    table = {"columns": {"weight": [1199, 1200], "colour": ["red", "red"]}}
    reply = dispatch({"operation": "predict", "model": model, "table": table})
    assert reply["probabilities"] == [0.2, 0.9]
    request = json.loads(blocks(docs / "small-models.md", "json")[0])
    assert dispatch(request)["tree"]["split"]["threshold"] == 3


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
