"""Faults that the reference has no answer to, and the envelope around a reply."""

import numpy as np
import pytest

import trees_service
from tests.support import answer, request_for, serve
from trees_service import dispatch

NOT_FINITE = "{} must be a finite number, not bool or string."
REGRESSION = request_for([0, 1], [0, 2], "sse")


def with_extra(value):
    request = request_for([0], [0], operation="bootstrap", seed=1)
    request["rows"][0]["extra"] = value
    return request


@pytest.mark.parametrize(
    ("request_", "path", "words"),
    [
        ([], "", "object"),
        ({"operation": "bootstrap"}, "/seed", '"seed" is required'),
        ({"operation": "bagging", "seed": 1}, "/count", '"count" is required'),
        (REGRESSION | {"operation": "boosting", "stages": 1}, "/rate", '"rate" is required'),
        (REGRESSION | {"operation": "boosting", "rate": 1}, "/stages", '"stages" is required'),
        (with_extra([float("inf")]), "/rows/0/extra/0", "finite"),
        (with_extra({"a/b": 2**64}), "/rows/0/extra/a~1b", "64 bits"),
        ({"requestId": True}, "/requestId", "requestId"),
        ({"requestId": 2**64}, "/requestId", "requestId"),
        ({"trace": "short"}, "/trace", "'compact'"),
        ({"ties": None}, "/ties", "'exact'"),
        ({"explain": 1}, "/explain", "boolean"),
        ({"pruningPath": "yes"}, "/pruningPath", "boolean"),
        ({"featureNames": ["a"]}, "/featureNames", "2 names"),
        ({"featureNames": ["a", " "]}, "/featureNames/1", "nonempty"),
        ({"probes": {}}, "/probes", "list"),
        ({"probes": [[1, 2], [1]]}, "/probes/1", "2 numbers"),
        ({"probes": [[1, 2], [1, True]]}, "/probes/1/1", "finite"),
        ({"probes": [[1, 10**310]]}, "/probes/0/1", "finite"),
        ({"surface": 3}, "/surface", "object"),
        ({"surface": {}}, "/surface/features", "required"),
        ({"surface": {"feature": [0]}}, "/surface/feature", 'Did you mean "features"'),
        ({"surface": {"features": [0, 2]}}, "/surface/features/1", "[0,1]"),
        ({"surface": {"features": [1, 1]}}, "/surface/features/1", "differ"),
        ({"surface": {"features": [1]}}, "/surface/at", '"at"'),
        ({"surface": {"features": [1], "at": [0]}}, "/surface/at", "2 numbers"),
        ({"operation": "split", "feature": 2, "threshold": 0}, "/feature", "[0,1]"),
        ({"operation": "split", "feature": 0, "treshold": 0}, "/treshold", '"threshold"?'),
        ({"operation": "describe", "all": True}, "/all", "Unknown key"),
    ],
)
def test_new_faults_carry_code_and_path(request_, path, words):
    with pytest.raises(trees_service.InvalidRequest) as raised:
        dispatch(request_)
    assert (raised.value.path, raised.value.bare) == (path, False)
    assert words in raised.value.message


def test_python_messages_do_not_leak():
    assert answer(request_for([10**310], [0])) == {"error": NOT_FINITE.format("Feature")}
    assert answer({"operation": "bootstrap", "seed": 10**310}) == {
        "error": NOT_FINITE.format("Bootstrap seed")
    }
    far_apart = request_for([0, 1], [0, 1e155], "sse", operation="bagging", seed=2049, count=2)
    assert answer(far_apart) == {"error": NOT_FINITE.format("OOB MSE")}


def test_a_row_that_is_not_echoed_may_hold_anything():
    assert dispatch(with_extra(float("nan")) | {"draws": 0})["oobIds"] == ["r0"]


def test_limits():
    long_id = request_for([0], [0])
    long_id["rows"][0]["id"] = "é" * 256
    assert dispatch(long_id)["tree"]["rowIds"] == ["é" * 256]
    long_id["rows"][0]["id"] += "é"
    for request in (long_id, {"probes": [[0, 0]] * 65_537}):
        with pytest.raises(trees_service.LimitExceeded):
            dispatch(request)


def test_request_id_adds_code_path_and_ignored():
    bad = request_for([[0, 0], [1, None]], [0, 1])
    misplaced = request_for([0], [0], maxDepth=2)
    misplaced["options"]["colour"] = "red"
    plain, tagged, quiet, noted, unknown = serve(
        [
            bad,
            bad | {"requestId": 7},
            misplaced,
            misplaced | {"requestId": "a"},
            {"operation": "grow", "requestId": 0},
        ]
    )
    assert plain == {"error": NOT_FINITE.format("Feature")}
    assert tagged == {"requestId": 7, **plain, "code": "invalid_request", "path": "/rows/1/x/1"}
    assert noted == {"requestId": "a", **quiet, "ignored": ["/maxDepth", "/options/colour"]}
    assert (unknown["requestId"], unknown["code"]) == (0, "unknown_operation")


def test_changing_a_reply_changes_nothing_else():
    first = dispatch({})
    expected = dispatch({})
    first["tree"]["stats"]["counts"].clear()
    first["tree"]["rowIds"].append("stray")
    assert first["candidates"][0]["parent"]["counts"] == [3, 3]
    assert dispatch({}) == expected


def test_python_values_that_no_frame_could_hold():
    assert answer(request_for([0], [np.int64(5)])) == {"error": "Binary labels must be 0 or 1."}
    surrogate = request_for([0], [0])
    surrogate["rows"][0]["id"] = "\ud800"
    for request in (surrogate, with_extra("\ud800"), {"requestId": "\ud800"}):
        with pytest.raises(trees_service.ServiceError, match="surrogate"):
            dispatch(request)
