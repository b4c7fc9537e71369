"""`explain` beside LightGBM's `pred_contrib`, on models of the same rounds, depth and leaf size."""

import time

import lightgbm
from generated import frame
from harness import report

import trees_service

ROUNDS, MIN_LEAF = 120, 20


def least_seconds(work, *arguments, **keys):
    times = []
    for _ in range(2):
        start = time.perf_counter()
        work(*arguments, **keys)
        times.append(time.perf_counter() - start)
    return min(times)


def main():
    for columns, mixed, classes, depth in (
        (11, True, 2, 3),
        (11, False, 0, 5),
        (60, True, 2, 5),
        (11, True, 5, 5),
        (20, False, 0, 8),
    ):
        table = frame(20_000, columns, mixed, classes)
        settings = f"boosting:rounds={ROUNDS},maxDepth={depth},minLeaf={MIN_LEAF},rate=0.1"
        ours = trees_service.fit(table, "y", model=settings)
        peer = (lightgbm.LGBMClassifier if classes else lightgbm.LGBMRegressor)(
            n_estimators=ROUNDS,
            max_depth=depth,
            num_leaves=2**depth,
            min_child_samples=MIN_LEAF,
            verbose=-1,
        ).fit(table.drop(columns="y"), table["y"])
        trees = peer.booster_.dump_model()["tree_info"]
        splits = sum(ours["members"][0]["splits"]), sum(tree["num_leaves"] - 1 for tree in trees)
        for rows in (10, 2_000):
            some = table[:rows].drop(columns="y")
            report(
                f"{columns} columns, {classes} classes, depth {depth}, {rows:,} rows",
                least_seconds(peer.predict, some, pred_contrib=True),
                least_seconds(trees_service.explain, ours, some, rows=range(rows), effects=0),
                "splits {:,} against {:,}".format(*splits),
            )


if __name__ == "__main__":
    main()
