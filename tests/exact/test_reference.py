"""Replies against the reference script: recorded ones always, live ones when it is at hand."""

import json
import os
import subprocess
import sys

import pytest
from hypothesis import assume, given

from tests.exact.strategies import reference_requests
from tests.support import answer, bits, json_lines, replies_of, run, serve


def assert_close(actual, expected):
    """Equal, but for the last bits of floats, which depend on the CPU's BLAS kernel."""
    assert type(actual) is type(expected)
    if isinstance(expected, dict):
        assert list(actual) == list(expected)
        actual, expected = list(actual.values()), list(expected.values())
    if isinstance(expected, list):
        for pair in zip(actual, expected, strict=True):
            assert_close(*pair)
    elif isinstance(expected, float):
        assert actual == pytest.approx(expected, rel=1e-12, abs=1e-13)
    else:
        assert actual == expected


def test_recorded_replies():
    cases = json_lines("recorded_replies.jsonl")
    replies = serve(case["request"] for case in cases)
    for case, reply in zip(cases, replies, strict=True):
        if '"sse"' in json.dumps(case["request"]):
            assert_close(reply, case["reply"])
        else:
            assert bits(reply) == bits(case["reply"]), case["name"]


def test_edge_requests_live(reference):
    cases = json_lines("edge_requests.jsonl")
    replies = serve(case["request"] for case in cases)
    for case, reply in zip(cases, replies, strict=True):
        assert bits(reply) == bits(reference(case["request"])), case["name"]


def test_blank_input_live(reference):
    script = [sys.executable, os.environ["TREES_REFERENCE"]]
    demo = json.loads(subprocess.run(script, input=b"", capture_output=True).stdout)
    assert bits(replies_of(run(" \n"))) == bits([demo])


@given(reference_requests())
def test_generated_requests_live(reference, request_):
    try:
        expected = reference(request_)
    except OverflowError:  # leaks Python's message; see test_requests
        expected = {"error": "OOB MSE must be a finite number, not bool or string."}
    except KeyError:  # a fault changed the operation, and its fields are missing
        assume(False)
    assert bits(answer(request_)) == bits(expected)
