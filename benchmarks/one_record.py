"""A loaded model's answer to one record, beside LightGBM's to a DataFrame of one row.

python benchmarks/one_record.py

Both have 120 rounds of depth 5. The last lines are for our default boosting, which is larger.
"""

import timeit
from itertools import product

import peers
from generated import frame
from harness import report
from tables import BOOSTING, THRESHOLDS, WIDTHS

import trees_service

CALLS, TURNS = 30, 15


def seconds_a_call(*functions):
    """They take turns, so that noise falls on all alike."""
    times = [[timeit.timeit(one, number=CALLS) for one in functions] for _ in range(TURNS)]
    return [min(own) / CALLS for own in zip(*times)]


def measure(spec, columns, mixed):
    table = frame(5000, columns, mixed)
    features, target = peers.read(table)
    theirs = peers.lightgbm_boosting(features, target, BOOSTING, 2, THRESHOLDS, 1)
    ours = trees_service.load(trees_service.fit(table, "y", model=spec))
    row = features.iloc[[3]]
    records = row.to_dict("records")
    peer, *own = seconds_a_call(
        lambda: theirs(row), lambda: ours.predict(records), lambda: ours.predict(row)
    )
    label = f"{'matching' if spec is BOOSTING else 'default'}, {columns} columns"
    for form, seconds in zip(("a record", "a DataFrame"), own):
        report(f"{label}, {'mixed' if mixed else 'numeric'}, {form}", peer, seconds)


if __name__ == "__main__":
    for case in product((BOOSTING, "boosting"), WIDTHS.values(), (False, True)):
        measure(*case)
