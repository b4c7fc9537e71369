"""What many tests share: the real process, request builders, and comparison by bits."""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import jsonschema

from trees_service import ServiceError, dispatch

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"
COMMAND = [sys.executable, "-m", "trees_service"]


def run(stdin=b"", *arguments, cwd=None, **environment):
    """Run the command to its end."""
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        env=os.environ | environment,
        cwd=cwd,
        timeout=120,
    )


def spawn(*arguments):
    pipe = subprocess.PIPE
    return subprocess.Popen([*COMMAND, *arguments], stdin=pipe, stdout=pipe, stderr=pipe)


def replies_of(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def serve(requests):
    """The real process's messages for these requests."""
    result = run("".join(json.dumps(request) + "\n" for request in requests), "--framing", "lines")
    assert result.stderr == b""
    return replies_of(result)


def answer(request):
    """The reply in this process, with an error as the reference would write it."""
    try:
        return dispatch(request)
    except ServiceError as error:
        return {"error": error.message} if error.bare else {"error": error.message, **vars(error)}


def bits(reply):
    """Text that differs if key order, a type or any bit of a float does."""
    return json.dumps(reply, allow_nan=False)


def request_for(xs, ys, criterion="gini", *, depth=5, min_leaf=1, mtry=0, **keys):
    """A request on these rows; each x is a point, or a number for one feature."""
    points = [x if isinstance(x, list) else [x] for x in xs]
    return {
        "rows": [{"id": f"r{i}", "x": x, "y": y} for i, (x, y) in enumerate(zip(points, ys))],
        "options": {
            "task": "regression" if criterion == "sse" else "classification",
            "criterion": criterion,
            "dimensions": len(points[0]) if points else 1,
            "maxDepth": depth,
            "minLeaf": min_leaf,
            "mtry": mtry,
            "seed": 7,
        },
        **keys,
    }


def nodes(node):
    """A reply's tree, parents first."""
    return [node, *nodes(node["left"]), *nodes(node["right"])] if node["split"] else [node]


def json_lines(name):
    return [json.loads(line) for line in (FIXTURES / name).read_bytes().splitlines()]


@cache
def validator(name):
    schema = json.loads((ROOT / "schemas" / f"{name}.json").read_bytes())
    return jsonschema.Draft202012Validator(schema)
