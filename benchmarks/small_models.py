"""The small operations against the reference: python benchmarks/small_models.py SCRIPT

Each line gives the baseline's time, ours, and their ratio. No request is sent to a process twice.
"""

import json
import random
import statistics
import sys
import time

from harness import SERVICE, Warm, report, warm_service, whole_process

# The reference answers one request per process; this keeps it warm, to be fair to it.
REFERENCE_LOOP = """
import json, runpy, sys
answer = runpy.run_path(sys.argv[1])["dispatch"]
for line in sys.stdin:
    print(json.dumps(answer(json.loads(line))), flush=True)
"""
JOBS = [
    ("tree", "gini"),
    ("tree", "sse"),
    ("bagging", "gini"),
    ("bagging", "sse"),
    ("boosting", "sse"),
]
ROUNDS = 25
# The least that any service on these two libraries must do.
FLOOR = """
import gc; gc.disable()
import orjson, pydantic
class Request(pydantic.BaseModel):
    depth: int = 3
Request.model_validate(orjson.loads("{}"))
"""


def make_request(operation, criterion, rows=32, features=4, depth=5):
    regression = criterion == "sse"
    own_keys = {
        "bagging": {"seed": random.getrandbits(32), "count": 6},
        "boosting": {"rate": 0.3, "stages": 6},
    }
    return {
        "operation": operation,
        "rows": [
            {
                "id": f"r{row}",
                "x": [random.gauss(0, 1) for _ in range(features)],
                "y": random.gauss(0, 1) if regression else random.getrandbits(1),
            }
            for row in range(rows)
        ],
        "options": {
            "task": "regression" if regression else "classification",
            "criterion": criterion,
            "dimensions": features,
            "maxDepth": depth,
            "minLeaf": 1,
            "mtry": 0,
            "seed": 1,
        },
        **own_keys.get(operation, {}),
    }


def warm(title, baseline, service, shape=(), jobs=JOBS, **extras):
    print(f"\n{title}")
    ratios = []
    for job in jobs:
        for process, keys in ((baseline, {}), (service, extras)):
            process.seconds([make_request(*job, *shape) | keys for _ in range(3)])
        requests = [make_request(*job, *shape) for _ in range(ROUNDS)]
        # Short turns, so that a slow spell of the machine falls on both.
        turns = [
            (baseline.seconds(turn), service.seconds([request | extras for request in turn]))
            for turn in (requests[start::5] for start in range(5))
        ]
        theirs, ours = map(statistics.median, zip(*turns))
        size = len(service.ask(make_request(*job, *shape) | extras)[1])
        ratios.append(report(" ".join(job), theirs, ours, f"{size / 1000:.0f} kB"))
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}×")


def probes(service):
    import orjson

    print("\n65,536 probes on a tree, against orjson parsing that request")
    for features in (1, 2, 4):
        parsing, answering = [], []
        for _ in range(ROUNDS):
            request = make_request("tree", "gini", features=features)
            request["probes"] = [
                [random.gauss(0, 1) for _ in range(features)] for _ in range(65_536)
            ]
            answering.append(service.seconds([request]))
            line = json.dumps(request).encode()
            start = time.perf_counter()
            orjson.loads(line)
            parsing.append(time.perf_counter() - start)
        report(f"{features} features", statistics.median(parsing), statistics.median(answering))


def cold(script):
    print("\nWhole process")
    for label, request in [
        ("{}", {}),
        ("small regression tree", make_request("tree", "sse", 6, 2, 3)),
        ("largest boosting", make_request("boosting", "sse")),
    ]:
        stdin = json.dumps(request).encode()
        report(label, *whole_process([[sys.executable, script], SERVICE], stdin, 31))
    floor = [sys.executable, "-c", FLOOR]
    report("{}, against orjson and one pydantic model", *whole_process([floor, SERVICE], b"{}", 61))


def main(script):
    reference, service = Warm([sys.executable, "-c", REFERENCE_LOOP, script]), warm_service()
    warm("Warm, full traces, 32 × 4, depth 5", reference, service)
    warm("Warm, full traces, 12 × 2, depth 3", reference, service, (12, 2, 3))
    surface = {"features": [0, 1], "at": [0, 0, 0, 0]}
    title = "Warm, compact with a surface, against the plain reply"
    warm(title, reference, service, trace="compact", surface=surface)
    jobs = [*JOBS, ("tree", "entropy"), ("bagging", "entropy")]
    warm("Exact ties, against our default", warm_service(), service, jobs=jobs, ties="exact")
    probes(service)
    cold(script)


if __name__ == "__main__":
    main(sys.argv[1])
