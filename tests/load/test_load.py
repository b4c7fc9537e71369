"""Quick versions of the soak, the fuzzing and the limits; and work that nobody waits for."""

import json
import select
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import COMMAND, spawn
from tests.table.samples import SUBSCRIBERS

if sys.platform != "linux":
    pytest.skip("these read /proc and set resource limits", allow_module_level=True)

from tests.load import fuzz, limits, traffic

LONG_TUNE = {
    "operation": "tune",
    "table": SUBSCRIBERS,
    "target": "suspicious",
    "model": {"trees": 2000},
    "grid": {"seed": list(range(1000))},
}
PIECES = st.binary(max_size=3) | st.sampled_from(
    [b",", b";", b'"', b"\n", b"\r", b" ", b"-1", b"0", b"1e999", b"null", b"[", b"}", b"/"]
)


def test_mixed_traffic_gets_its_replies_in_flat_memory():
    sizes = traffic.soak(3000, tables=0.1)
    assert max(sizes[5:]) < max(sizes[:5]) + 10


@pytest.mark.parametrize("target", fuzz.SEEDS, ids=lambda target: target.__name__)
@given(data=st.data())
def test_mutated_input_never_crashes(target, data):
    mutant = bytearray(data.draw(st.sampled_from(fuzz.SEEDS[target])))
    for _ in range(data.draw(st.integers(0, 4))):
        start = data.draw(st.integers(0, len(mutant)))
        mutant[start : start + data.draw(st.integers(0, 3))] = data.draw(PIECES)
    assert target(bytes(mutant)) is None


@pytest.mark.parametrize("name", limits.QUICK)
def test_just_under_a_limit_is_served_and_just_over_is_refused(name):
    codes = [limits.attempt(limits.QUICK[name](over))[0] for over in (0, 1)]
    assert codes == [None, "limit_exceeded"]


def test_closing_stdout_ends_a_long_tune():
    with spawn("--framing", "lines") as process:
        process.stdin.write(b"{}\n" + json.dumps(LONG_TUNE).encode() + b"\n")
        process.stdin.flush()
        process.stdout.readline()
        process.stdout.close()
        process.wait(30)  # the whole search would take many minutes
        assert process.stderr.read() == b""


@pytest.mark.parametrize("stdout", ["PIPE", "DEVNULL"])
def test_a_parents_death_ends_a_long_tune(stdout):
    script = f"""
import subprocess, sys, time
child = subprocess.Popen({COMMAND!r}, stdin=subprocess.PIPE, stdout=subprocess.{stdout})
# This is more than a pipe holds, so the child is serving by the time it has all been written.
child.stdin.write(b" " * 2**21 + sys.stdin.buffer.read() + b"\\n")
child.stdin.flush()
print("sent", flush=True)
time.sleep(600)
"""
    pipe = subprocess.PIPE
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as parent:
        parent.stdin.write(json.dumps(LONG_TUNE).encode())
        parent.stdin.close()
        assert parent.stdout.readline() == b"sent\n"
        parent.kill()
        # The child inherited this pipe, so it ends only when the child has gone too.
        assert select.select([parent.stderr], [], [], 30)[0] == [parent.stderr]
        assert parent.stderr.read() == b""
