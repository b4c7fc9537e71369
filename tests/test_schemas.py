"""The published schemas are current, complete, and true of real traffic."""

import json

from hypothesis import given, settings

from tests.exact.strategies import models
from tests.support import ROOT, json_lines, serve, validator
from trees_service import dispatch
from trees_service.schemas import schema_files
from trees_service.service import OPERATIONS


def test_files_match_the_code():
    stored = {
        path.name: json.loads(path.read_bytes()) for path in (ROOT / "schemas").glob("*.*.json")
    }
    current = {name: json.loads(content) for name, content in schema_files().items()}
    assert stored == current, "run: python -m trees_service.schemas schemas"
    assert all(f"{name}.request.json" in stored for name in OPERATIONS)


def test_every_field_is_described():
    for name, content in schema_files().items():
        schema = json.loads(content)
        for shape in [schema, *schema.get("$defs", {}).values()]:
            for key, field in shape.get("properties", {}).items():
                assert field.get("description"), (name, key)


def test_real_traffic_is_valid():
    requests = [case["request"] for case in json_lines("recorded_replies.jsonl")]
    requests += [{"operation": "split", "feature": 0, "threshold": 2}, {"operation": "describe"}]
    requests += [{"requestId": 1, "alpha": -1}, {"requestId": 2, "x": 0}, {"operation": "shutdown"}]
    for request, reply in zip(requests, serve(requests), strict=True):
        name = "error" if "error" in reply else request.get("operation", "tree")
        validator(f"{name}.reply").validate(reply)
        if name != "error":
            validator(f"{name}.request").validate(request)


@settings(max_examples=40)
@given(models())
def test_replies_with_every_view_are_valid(request_):
    point = [0] * request_["options"]["dimensions"]
    request_ |= {"trace": "compact", "explain": True, "pruningPath": True, "alpha": 0.1}
    request_ |= {"probes": [point], "surface": {"features": [0], "at": point}}
    validator(request_["operation"] + ".request").validate(request_)
    validator(request_["operation"] + ".reply").validate(dispatch(request_))


def test_limits_are_in_the_schemas():
    assert not validator("tree.request").is_valid({"alpha": 11})
    assert not validator("tree.request").is_valid({"options": {"task": "regression"}})
    assert not validator("bagging.request").is_valid(
        {"operation": "bagging", "seed": 0, "count": 7}
    )
