"""Where flags and files end up, through the real process."""

import stat
import sys

import pytest

from tests.support import ROOT, replies_of, run

EXAM = [ROOT / "examples" / "exam.csv", "--target", "passed"]
FIT = ["fit", *EXAM, "--model", "tree"]


def test_each_share_of_the_split_has_its_own_flag():
    result = run(b"", "compare", *EXAM, "--validation", "0.1", "--test", "0.3", "--request")
    assert replies_of(result)[0]["split"] == {"validation": 0.1, "test": 0.3}


def test_the_page_may_not_overwrite_the_model(tmp_path):
    result = run(b"", *FIT, "-o", tmp_path / "out", "--html", tmp_path / "out")
    assert result.returncode == 2
    assert b"would overwrite" in result.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")
@pytest.mark.parametrize("mode", [0o600, 0o664], ids=oct)
def test_a_replaced_file_keeps_its_permissions(tmp_path, mode):
    model = tmp_path / "model.json"
    model.write_text("old")
    model.chmod(mode)
    assert run(b"", *FIT, "-o", model).returncode == 0
    assert model.read_text("utf-8") != "old"
    assert stat.S_IMODE(model.stat().st_mode) == mode
