"""When the loop stops, through the real process."""

from tests.support import serve


def test_a_refused_shutdown_does_not_end_the_loop():
    refused, described = serve([{"operation": "shutdown", "now": True}, {"operation": "describe"}])
    assert refused["path"] == "/now"
    assert "operations" in described
