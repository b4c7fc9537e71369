"""Each limit, from inside and from just over, in a process with capped memory (Linux).

python -m tests.load.limits runs them all, and prints each one's time and peak memory.
"""

import json
import resource
import time
from pathlib import Path

import numpy as np

from tests.support import request_for, spawn
from trees_service import fit
from trees_service.protocol import limits

MEMORY_CAP = 4 << 30  # of address space, which is well above what is resident
STUMP = {"kind": "tree", "maxDepth": 1}


def digits(rows, columns):
    """CSV text of random digits, and a random target of 0 and 1."""
    cells = np.full((rows, 2 * columns), ord(","), np.uint8)
    cells[:, ::2] = np.random.default_rng(0).integers(48, 58, (rows, columns), np.uint8)
    cells[:, 0] &= 0b110001
    cells[:, -1] = ord("\n")
    return ",".join(["y", *(f"x{n}" for n in range(1, columns))]) + "\n" + cells.tobytes().decode()


def on(text, operation="fit", **keys):
    usual = {"model": STUMP} if operation == "fit" else {}
    return {"operation": operation, "table": {"csv": text}, "target": "y"} | usual | keys


def padded(size, request):
    """A request of exactly `size` bytes with its newline."""
    return json.dumps(request).ljust(size - 1)


def long_id(length):
    request = request_for([0], [0])
    request["rows"][0]["id"] = "a" * length
    return request


SMALL = digits(30, 3)
# For each limit: a request as a function of how far it goes over, 0 or 1.
QUICK = {
    "id": lambda over: long_id(limits.ID_LENGTH + over),
    "small request": lambda over: padded(limits.REQUEST_BYTES + over, {}),
    "with probes": lambda over: padded(limits.REQUEST_BYTES_WITH_PROBES + over, {"probes": []}),
    "frame": lambda over: padded(limits.FRAME_BYTES + 1 + over, on(SMALL)),
    "probes": lambda over: {"probes": [[0.5, 1]] * (limits.PROBES + over)},
    "columns": lambda over: on(digits(30, limits.TABLE_COLUMNS + over)),
    "name": lambda over: on(SMALL.replace("x1", "n" * (limits.TABLE_NAME_LENGTH + over))),
    "label": lambda over: on(f"x,y\n1,b\n2,{'a' * (limits.ID_LENGTH + over)}"),
    "first cell": lambda over: on(f"x,y\n{'a' * (limits.TABLE_CELL_LENGTH + over)},0\nb,1"),
    "late cell": lambda over: on(digits(99, 3) + f"1,2,{'a' * (limits.TABLE_CELL_LENGTH + over)}"),
    "depth": lambda over: on(
        SMALL, model={"kind": "forest", "maxDepth": limits.TABLE_DEPTH + over}
    ),
    "classes": lambda over: on(
        "x,y\n" + "".join(f"{n % 7},c{n}\n" for n in range(limits.TABLE_CLASSES + over))
    ),
    "thresholds": lambda over: on(SMALL, maxThresholds=limits.TABLE_THRESHOLDS + over),
    "trees": lambda over: on(SMALL, model={"trees": limits.TABLE_TREES + over}),
    "models": lambda over: on(SMALL, "compare", models=[STUMP] * (limits.TABLE_MODELS + over)),
    "seeds": lambda over: on(
        SMALL, "stability", counts=[1], seeds=[*range(limits.TABLE_SEEDS + over)]
    ),
    "candidates": lambda over: on(
        SMALL, "tune", grid={"trees": [1] * (limits.TABLE_CANDIDATES + over)}
    ),
}
SLOW = {
    "rows": lambda over: on(digits(limits.TABLE_ROWS + over, 2), "compare", models=[{"trees": 3}]),
    "far too many columns": lambda over: on("a," * 30_000_000 + SMALL if over else SMALL),
    "far too many rows": lambda over: on(digits(15_000_000 if over else 9, 2)),
    "cells, long": lambda over: on(
        digits(limits.TABLE_ROWS, 20 + over), model={"trees": 2, "minLeaf": 1}
    ),
    "cells, wide and deep": lambda over: on(
        digits(20_000 + over, 1000), model={"trees": 2, "features": 998, "minLeaf": 1}
    ),
    "cells, wide boosting": lambda over: on(
        digits(20_000 + over, 1000),
        model={"kind": "boosting", "rounds": 2, "maxDepth": 16, "minLeaf": 1},
    ),
    "many levels": lambda over: on(
        "a,b,y\n"
        + "".join(f"l{n % 300_000},id{n},{n % 2}\n" for n in range(limits.TABLE_ROWS + over))
    ),
    "long cells": lambda over: on(
        "a,x,y\n" + "".join(f"{n:03}{'w ' * (65_534 + over)},{n % 7},{n % 2}\n" for n in range(480))
    ),
    "folds": lambda over: on(
        digits(limits.TABLE_ROWS + over, 3),
        model={"kind": "stack", "folds": 20, "base": [{"kind": "boosting", "rounds": 1}]},
    ),
    "model in a frame": lambda over: on(
        digits(3000, 12), model={"trees": 2000 if over else 600, "minLeaf": 1}
    ),
    "probabilities": lambda over: on(
        "x,y\n" + "".join(f"{n % 997},c{n % 100}\n" for n in range(200_000 + over)),
        "compare",
        models=[{"trees": 30}, {"kind": "boosting", "rounds": 3}, {"kind": "stack", "folds": 2}],
    ),
    "contributions": lambda over: {
        "operation": "explain",
        "model": fit({"csv": digits(2000, 21)}, "y", model="forest")["model"],
        "table": {"csv": digits(50_001, 21)},
        "rows": [*range(limits.TABLE_CONTRIBUTIONS // 20 + over)],
    },
    "a shown tree": lambda over: on(
        digits(limits.TABLE_ROWS + over, 20), model={"kind": "tree", "prune": False, "minLeaf": 1}
    ),
    "votes": lambda over: on(
        digits(125_000 + 5 * over, 2), "stability", seeds=[0], counts=[2000], model={"maxDepth": 1}
    ),
    "work": lambda over: on(
        digits(200_000, 100),
        "tune",
        model={"trees": 2000 if over else 1, "features": 99},
        grid={"seed": [*range(4)]},
    ),
}


def attempt(request):
    """The reply's error code or None, the seconds it took, and the peak resident megabytes.

    The process must go on to serve another request.
    """
    line = (request if isinstance(request, str) else json.dumps(request)).encode() + b"\n"
    with spawn("--framing", "lines") as process:
        resource.prlimit(process.pid, resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
        start = time.perf_counter()
        process.stdin.write(line)
        process.stdin.flush()
        reply = process.stdout.readline()
        seconds = time.perf_counter() - start
        peak = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
        following, complaints = process.communicate(b"{}\n")
    assert (following[:8], complaints) == (b'{"tree":', b"")
    return (
        json.loads(reply)["code"] if reply.startswith(b'{"error"') else None,
        seconds,
        int(peak) / 1000,
    )


if __name__ == "__main__":
    for name, build in (QUICK | SLOW).items():
        results = [attempt(build(over)) for over in (0, 1)]
        print(
            f"{name:<22}",
            *(f"{code or 'ok':>15}{s:>7.2f} s{mb:>6.0f} MB" for code, s, mb in results),
        )
