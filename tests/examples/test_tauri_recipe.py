"""The Tauri recipe in the docs, started as the shell plugin would start it."""

import json
import re
import subprocess
import sys
import sysconfig

import pytest

from tests.support import ROOT, replies_of


@pytest.mark.skipif(sys.platform == "win32", reason="the recipe's path is for Linux and macOS")
def test_the_recipe_needs_no_path(tmp_path):
    page = (ROOT / "docs/front-ends.md").read_text("utf-8")
    recipe = page.partition("\n## Tauri\n")[2].partition("\n## ")[0]
    permissions = json.loads(re.search(r"```json\n(.*?)```", recipe, re.S)[1])
    [allowed] = permissions[0]["allow"]
    # This environment's scripts stand in for those of the one that the recipe creates.
    for folder in re.findall(r"-m venv ~/(\S+)", recipe):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "bin").symlink_to(sysconfig.get_path("scripts"))

    result = subprocess.run(
        [allowed["cmd"].replace("$HOME", str(tmp_path)), *allowed["args"]],
        input="".join(f"{line}\n" for line in re.findall(r"write\('(.*)\\n'\)", recipe)).encode(),
        capture_output=True,
        env={"PATH": "", "HOME": str(tmp_path), "PYTHONPATH": str(ROOT)},
        cwd=tmp_path,
        timeout=120,
    )
    assert (result.returncode, result.stderr) == (0, b"")
    assert replies_of(result)[0]["tree"]["id"] == "root"
