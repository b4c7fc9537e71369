"""What the benchmarks share: warm processes, whole-process timing, and printing."""

import json
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

SERVICE = [shutil.which("trees-service", path=Path(sys.executable).parent) or "trees-service"]


class Warm:
    """A process that answers one line with one line."""

    def __init__(self, command):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=1 << 20)

    def ask(self, request):
        """The seconds from writing the request to having read the reply, and the reply's bytes."""
        line = json.dumps(request).encode() + b"\n"
        start = time.perf_counter()
        self.process.stdin.write(line)
        self.process.stdin.flush()
        reply = self.process.stdout.readline()
        return time.perf_counter() - start, reply

    def seconds(self, requests):
        """The median time of these requests, which must succeed."""
        times = []
        for request in requests:
            seconds, reply = self.ask(request)
            assert reply.startswith(b"{") and not reply.startswith(b'{"error'), reply[:300]
            times.append(seconds)
        return statistics.median(times)

    def resident_mb(self, field="VmRSS"):
        """Linux only."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition(f"{field}:")[2].split()[0]) / 1000


def warm_service():
    return Warm([*SERVICE, "--framing", "lines"])


def whole_process(commands, stdin=b"", repeats=15):
    """Each command's median seconds. They take turns, so that noise falls on all alike."""
    times = [[] for _ in commands]
    for _ in range(repeats):
        for command, record in zip(commands, times):
            start = time.perf_counter()
            subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True)
            record.append(time.perf_counter() - start)
    return [statistics.median(record) for record in times]


def report(label, theirs, ours, note=""):
    print(
        f"{label:<60}{theirs * 1e3:>10.2f} ms{ours * 1e3:>10.2f} ms{theirs / ours:>8.2f}×  {note}"
    )
    return theirs / ours
