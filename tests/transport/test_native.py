"""Native Messaging frames, through the real process."""

import json
import struct

import pytest

from tests.support import request_for, run, validator
from trees_service import dispatch
from trees_service.protocol import limits


def frame(request):
    body = request if isinstance(request, bytes) else json.dumps(request).encode()
    return struct.pack("=I", len(body)) + body


def messages(output):
    found = []
    while output:
        (length,) = struct.unpack("=I", output[:4])
        assert length <= limits.NATIVE_MESSAGE_BYTES
        found.append(json.loads(output[4 : 4 + length].decode()))
        output = output[4 + length :]
    return found


@pytest.mark.parametrize(
    "arguments",
    [
        ["--framing", "native"],
        ["chrome-extension://abcdefghijklmnopabcdefghijklmnop/", "--parent-window=0"],
        ["--framing", "native", "/home/a/host.json", "playground@example.org"],
    ],
)
def test_one_message_for_each_frame_and_none_unasked(arguments):
    assert run(b"", *arguments).stdout == b""
    empty, bad, tree = messages(run(frame(b"") + frame(b"{") + frame({}), *arguments).stdout)
    assert (empty["code"], bad["code"], tree) == ("invalid_json", "invalid_json", dispatch({}))


def test_a_long_reply_comes_in_chunks():
    request = request_for([[i, i * 7 % 32] for i in range(32)], [i % 2 for i in range(32)])
    for index, row in enumerate(request["rows"]):
        row["id"] = '🌳"\\é' * 40 + str(index)
    request["requestId"] = "\x01" * limits.ID_LENGTH
    chunks = messages(run(frame(request), "--framing", "native").stdout)
    assert len(chunks) > 2
    for index, chunk in enumerate(chunks):
        validator("chunk.message").validate(chunk)
        assert chunk["chunk"] == {"index": index, "count": len(chunks)}
        assert chunk["requestId"] == request["requestId"]
    assert json.loads("".join(chunk["text"] for chunk in chunks)) == dispatch(request)


def test_oversize_and_cut_off_frames():
    stdin = frame(b" " * (limits.FRAME_BYTES + 1)) + frame({}) + frame({})[:-1]
    too_long, tree, cut_off = messages(run(stdin, "--framing", "native").stdout)
    assert (too_long["code"], cut_off["code"]) == ("limit_exceeded", "invalid_json")
    assert "tree" in tree
