"""stdin and stdout as other parents and platforms hand them over."""

import errno
import io
import json
import os
import runpy
import select
import subprocess
import sys

import pytest

from tests.support import COMMAND
from trees_service.cli import streams

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs non-blocking pipes")


@posix_only
def test_a_non_blocking_stdin_is_waited_for():
    theirs, ours = os.pipe()
    os.set_blocking(theirs, False)
    with subprocess.Popen(COMMAND, stdin=theirs, stdout=subprocess.PIPE) as process:
        # Each reply shows that the service has read all there is, down to half a request.
        for piece in (b'{}\n{"alp', b'ha": 0}\n', b"{}\n"):
            os.write(ours, piece)
            assert "tree" in json.loads(process.stdout.readline())
        os.close(ours)
    assert (process.returncode, os.get_blocking(theirs)) == (0, False)
    os.close(theirs)


@posix_only
def test_a_non_blocking_stdout_waits_for_a_slow_reader(tmp_path):
    (tmp_path / "requests").write_bytes(b"{}\n" * 500)
    ours, theirs = os.pipe()
    os.set_blocking(theirs, False)
    with (tmp_path / "requests").open() as source, open(ours, "rb") as replies:
        process = subprocess.Popen(COMMAND, stdin=source, stdout=theirs)
        while select.select([], [theirs], [], 0)[1]:  # until the pipe is full
            assert process.poll() is None
        os.close(theirs)
        assert len([json.loads(line) for line in replies]) == 500
    assert process.wait() == 0


@pytest.mark.parametrize(("platform", "is_broken_pipe"), [("win32", True), ("linux", False)])
def test_a_closed_reader_on_windows_is_a_broken_pipe(monkeypatch, platform, is_broken_pipe):
    class Closed(io.FileIO):
        def write(self, data):
            raise OSError(errno.EINVAL, "Invalid argument")

    with monkeypatch.context() as patch:
        patch.setattr(io, "FileIO", Closed)
        sink = runpy.run_path(streams.__file__)["open_stdout"]().raw
        patch.setattr(sys, "platform", platform)
        with pytest.raises(OSError) as raised:
            sink.write(b"{}")
    assert isinstance(raised.value, BrokenPipeError) == is_broken_pipe
