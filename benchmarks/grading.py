"""How fast answers are marked, exercises are made, and a program is checked.

python benchmarks/grading.py trees_ensembles.py
"""

import json
import random
import sys

from harness import SERVICE, warm_service, whole_process

from trees_service import dispatch

OWN = {"tree": {}, "bagging": {"seed": 1, "count": 3}, "boosting": {"rate": 0.5, "stages": 2}}


def short(node):
    if not node["split"]:
        return {"value": round(node["stats"]["value"], 3)}
    place = {key: node["split"][key] for key in ("feature", "threshold")}
    return place | {side: short(node[side]) for side in ("left", "right")}


def marking(kind):
    """A right answer on ten rows and two features, to three decimals."""
    numeric = kind == "boosting"
    rows = [
        {
            "id": f"r{n}",
            "x": [random.randint(1, 9), random.randint(1, 9)],
            "y": random.randint(0, 12 if numeric else 1),
        }
        for n in range(10)
    ]
    options = {"dimensions": 2, "maxDepth": 3 if kind == "tree" else 2, "minLeaf": 1, "mtry": 0}
    options |= {"seed": 0, "task": "regression" if numeric else "classification"}
    options |= {"criterion": "sse" if numeric else "gini"}
    question = {"operation": kind, "rows": rows, "options": options, "ties": "exact", **OWN[kind]}
    reply = dispatch(question)
    if kind == "tree":
        answer = {"tree": short(reply["tree"])}
    else:
        total = "loss" if numeric else "oobMetric"
        members = reply["stages" if numeric else "trees"]
        answer = {"trees": [short(one["tree"]) for one in members], total: reply[total]["value"]}
        answer |= (
            {"predictions": [round(one, 3) for one in reply["predictions"]]} if numeric else {}
        )
    return {"operation": "grade", "question": question, "answer": answer}


def main():
    service = warm_service()
    for kind in OWN:
        requests = [marking(kind) for _ in range(1000)]
        assert all(json.loads(service.ask(request)[1])["correct"] for request in requests[:50])
        rate = len(requests) / sum(service.ask(request)[0] for request in requests)
        exercises = [{"operation": "exercise", "kind": kind, "seed": n} for n in range(50)]
        milliseconds = 1e3 * service.seconds(exercises)
        print(f"{kind:<10}{rate:>7,.0f} answers a second; an exercise in {milliseconds:.1f} ms")
    (seconds,) = whole_process([[*SERVICE, "check", "--", sys.executable, sys.argv[1]]], repeats=1)
    print(f"check, against the reference: {seconds:.1f} s")


if __name__ == "__main__":
    main()
