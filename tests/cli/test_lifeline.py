"""When the process counts as abandoned, under this system's poll() and a model of macOS's."""

import os
import select
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs poll()")

STATUS = 7
SEVERAL_CHECKS_S = 0.7

# After poll() in xnu's bsd/kern/sys_generic.c, which is built on kqueue: asking for POLLHUP watches
# the reading side, asking for POLLOUT the writing side, and the end of a watched side is POLLHUP.
# Devices other than live terminals cannot be watched.
MACOS_POLL = """
import os, select, stat

linux_poll = select.poll

class Poll:
    def register(self, descriptor, asked):
        self.descriptor, self.asked = descriptor, asked

    def poll(self, timeout):
        if stat.S_ISCHR(os.fstat(self.descriptor).st_mode) and not os.isatty(self.descriptor):
            return [(self.descriptor, select.POLLNVAL)]
        reading = select.POLLRDHUP if self.asked & (select.POLLIN | select.POLLHUP) else 0
        writing = self.asked & select.POLLOUT
        if not reading | writing:
            return []
        real = linux_poll()
        real.register(self.descriptor, reading | writing)
        return [
            (descriptor, select.POLLOUT if events == select.POLLOUT else select.POLLHUP)
            for descriptor, events in real.poll(timeout)
        ]

select.poll = Poll
"""
WATCHED = f"""
import sys
from trees_service.cli.lifeline import exit_when_abandoned

exit_when_abandoned(lambda: {STATUS})
print("watching", file=sys.stderr, flush=True)
sys.stdin.read()
"""
PARENT = "import subprocess, sys; subprocess.run(sys.argv[1:])"


@pytest.fixture(params=["native", "macos"])
def command(request):
    if request.param == "native":
        return [sys.executable, "-c", WATCHED]
    if sys.platform != "linux":
        pytest.skip("the model is built on Linux's poll()")
    return [sys.executable, "-c", MACOS_POLL + WATCHED]


@contextmanager
def watching(command, stdout):
    """A process that runs until it is abandoned, or until the block ends and closes its stdin."""
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=stdout, stderr=pipe, cwd=ROOT) as process:
        assert process.stderr.readline() == b"watching\n"
        yield process


def ends_within(seconds, process):
    """An orphan cannot be waited for, but the stderr that it inherited closes when it ends."""
    if not select.select([process.stderr], [], [], seconds)[0]:
        return False
    assert process.stderr.read() == b""
    return True


def test_closing_a_pipe_ends_it(command):
    with watching(command, subprocess.PIPE) as process:
        assert not ends_within(SEVERAL_CHECKS_S, process)
        process.stdout.close()
        assert process.wait(10) == STATUS


def test_a_full_pipe_ends_it_only_when_closed(command):
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    os.write(writer, bytes(1 << 21))
    with watching(command, writer) as process:
        os.close(writer)
        assert not ends_within(SEVERAL_CHECKS_S, process)
        os.close(reader)
        assert process.wait(10) == STATUS


def test_a_half_closed_socket_still_has_a_reader(command):
    ours, theirs = socket.socketpair()
    with ours, theirs, watching(command, theirs) as process:
        ours.shutdown(socket.SHUT_WR)
        assert not ends_within(SEVERAL_CHECKS_S, process)
        ours.close()
        assert process.wait(10) == STATUS


def test_closing_a_terminal_ends_it(command):
    controller, terminal = os.openpty()
    with watching(command, terminal) as process:
        os.close(terminal)
        os.close(controller)
        assert process.wait(10) == STATUS


def test_an_orphan_that_writes_to_a_device_ends(command):
    with watching([sys.executable, "-c", PARENT, *command], subprocess.DEVNULL) as parent:
        assert not ends_within(SEVERAL_CHECKS_S, parent)
        parent.kill()
        assert ends_within(10, parent)


@pytest.mark.parametrize("kind", ["pipe", "file"])
def test_an_orphan_whose_output_is_kept_goes_on(command, kind, tmp_path):
    with open(tmp_path / "replies", "wb") as file:
        stdout = file if kind == "file" else subprocess.PIPE
        with watching([sys.executable, "-c", PARENT, *command], stdout) as parent:
            parent.kill()
            assert not ends_within(SEVERAL_CHECKS_S, parent)
