import pytest

from tests.examples.tools import program


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip), ("true", pytest.fail)])
def test_a_missing_tool_skips_but_fails_in_ci(ci, outcome, monkeypatch):
    monkeypatch.setenv("CI", ci)
    with pytest.raises(
        (pytest.skip.Exception, pytest.fail.Exception), match="not on PATH"
    ) as ended:
        program("no-such-program")
    assert ended.type is outcome.Exception
