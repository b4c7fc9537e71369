"""Mixed traffic for a long-lived process. Every request is new, and a fifth of them are bad."""

import json
import random
import threading
from pathlib import Path

from tests.support import request_for, spawn
from trees_service import fit

JUNK = [None, True, "x", -1, 1e400, 2**70, [], [[]], {}, {"kind": "svm"}, "\x00", 0.5]


def _table(chance):
    rows = [
        f"{chance.gauss(0, 1):.3f},{chance.choice('abc')},{chance.choice(['', 1, 2, 3])},{row % 2}"
        for row in range(chance.randint(20, 60))
    ]
    return {"csv": "\n".join(["a,b,c,y", *rows])}


def _small(chance):
    operation = chance.choice(["tree", "tree", "bootstrap", "bagging", "boosting", "split"])
    criterion = "sse" if operation == "boosting" else chance.choice(["gini", "entropy", "sse"])
    size = chance.choice([3, 6, 9, 12, 12, 32])
    xs = [[chance.randint(0, 9), chance.random()] for _ in range(size)]
    ys = [chance.random() if criterion == "sse" else chance.getrandbits(1) for _ in range(size)]
    request = request_for(xs, ys, criterion, depth=chance.randint(0, 5), operation=operation)
    for row in request["rows"]:
        row["id"] += f"-{chance.getrandbits(20)}"
    if operation == "split":
        return request | {"feature": 0, "threshold": chance.randint(0, 9)}
    if operation == "tree" and chance.random() < 0.2:
        return {"operation": "grade", "question": request, "answer": {"tree": {"value": 1}}}
    if operation == "bootstrap" and chance.random() < 0.2:
        return {"operation": "exercise", "seed": chance.random()}
    views = [
        {},
        {"trace": "compact", "surface": {"features": [0, 1]}},
        {"ties": "exact", "explain": True},
    ]
    sizes = {"count": chance.randint(0, 6), "stages": chance.randint(0, 6), "rate": 0.5}
    return request | sizes | {"seed": chance.getrandbits(32), "alpha": 0.1} | chance.choice(views)


def _experiment(chance, model):
    forest = {"trees": 3, "maxDepth": 4, "seed": chance.getrandbits(32)}
    own = chance.choice(
        [
            {"operation": "compare", "models": [forest, {"kind": "boosting", "rounds": 2}]},
            {"operation": "stability", "model": forest, "seeds": [1, 2]},
            {"operation": "tune", "model": forest, "grid": {"maxDepth": [1, 2]}},
            {"operation": "fit", "model": {"kind": "stack", "base": [forest], "folds": 2}},
            {"operation": "fit", "model": {"kind": "tree"}},
            {"operation": chance.choice(["predict", "evaluate", "explain"]), "model": model},
        ]
    )
    target = {} if own.get("model") is model else {"target": chance.choice("ay")}
    return own | target | {"table": _table(chance)}


def lines(count, tables):
    """Every fifth line is bad. `tables` is the share of table operations."""
    chance = random.Random(0)
    model = fit(_table(chance), "y", model={"trees": 3})["model"]
    for number in range(count):
        request = _experiment(chance, model) if chance.random() < tables else _small(chance)
        is_bad, how = number % 5 == 4, chance.randrange(3)
        if is_bad and how:
            # Either the table or the options become junk, and perhaps one more key.
            request["table" if "table" in request else "options"] = chance.choice(JUNK)
            request[chance.choice(list(request))] = chance.choice(JUNK)
        line = json.dumps(request | {"requestId": number})
        yield line[: chance.randrange(1, len(line))] if is_bad and not how else line


def soak(count, tables):
    """Serve the traffic and check every reply. Returns resident megabytes at each tenth (Linux)."""
    sizes = []
    with spawn("--framing", "lines") as process:

        def feed():
            for line in lines(count, tables):
                process.stdin.write(line.encode() + b"\n")
            process.stdin.flush()

        feeder = threading.Thread(target=feed, daemon=True)
        feeder.start()
        for number in range(count):
            reply = json.loads(process.stdout.readline())
            assert reply.get("code") != "internal_error"
            assert ("error" in reply) == (number % 5 == 4), (number, reply)
            assert reply.get("requestId") == number or reply["code"] == "invalid_json"
            if (number + 1) % (count // 10) == 0:
                status = Path(f"/proc/{process.pid}/status").read_text()
                sizes.append(int(status.partition("VmRSS:")[2].split()[0]) / 1000)
        feeder.join()
        assert process.communicate() == (b"", b"")
    return sizes


if __name__ == "__main__":
    for share in (0, 0.1):
        print(f"100,000 requests, {share:.0%} on tables; resident MB:", *soak(100_000, share))
