"""Whether `compare`'s checks find what was planted, and leave honest tables alone.

python -m benchmarks.checks [--runs N] [planted honest]

Every column gets a meaningless name. A planted case about doubles the error: `ratio` below is the
share of runs in which the check's own figure was at least 1.7 times the first.
"""

from functools import partial

import numpy as np

from benchmarks.simulation import compare, features, main


def target(random, signal, noise, has_classes):
    values = signal + noise * random.normal(size=len(signal))
    return values > np.median(values) if has_classes else values


def shuffled(random, cells):
    order = random.permutation(len(cells["y"]))
    return {name: column[order] for name, column in cells.items()}


def sorted_by(cells, *names):
    order = np.lexsort([cells[name] for name in reversed(names)])
    return {name: column[order] for name, column in cells.items()}


def spelled(codes):
    return np.char.add("k", codes.astype(str))


def planted_group(random, rows, has_classes, as_text):
    """Each subject has eight rows, an effect of its own, and three traits that vary a little."""
    x, who = features(random, rows), np.arange(rows) // 8
    for name in ("x3", "x4", "x5"):
        x[name] = random.normal(size=rows)[who] + 0.02 * x[name]
    label = random.permutation(rows)[who]
    y = target(random, x["x0"] + 2 * random.normal(size=rows)[who], 0.2, has_classes)
    return shuffled(random, x | {"who": spelled(label) if as_text else label, "y": y})


def planted_time(random, rows, has_classes, written):
    """A level that is steady for a while, and has jumped by the last fifth of the rows."""
    x, days = features(random, rows), np.datetime64("2021-01-01") + np.arange(rows)
    level = np.sin(np.arange(rows) / rows * 9 + 0.5) * -1.5 + np.sin(np.arange(rows) / 5)
    level = level * np.where(np.arange(rows) < 0.8 * rows, 1, -1) + 1.5 * (
        np.arange(rows) > 0.8 * rows
    )
    cells = x | {"y": target(random, x["x0"] + level, 0.3, has_classes)}
    if written == "order":  # a slow measurement stands in for the time
        return cells | {"x5": np.arange(rows) / 20 + random.normal(0, 0.05, rows)}
    digits = np.char.replace(days.astype(str), "-", "").astype(int)
    times = {"date": days, "digits": digits, "unix": days.astype("M8[s]").astype(int)}
    return shuffled(random, cells | {"when": times[written]})


def planted_copies(random, rows, has_classes, respelled):
    x = {name: cells.round(2) for name, cells in features(random, rows // 3).items()}
    cells = x | {"y": target(random, x["x0"], 1, has_classes)}
    cells = {name: column.repeat(3) for name, column in cells.items()}
    for row in range(0, len(cells["y"]), 3) if respelled else ():
        cells[f"x{random.integers(6)}"][row] += 0.01
    return shuffled(random, cells)


def planted_leak(random, rows, has_classes, how):
    x = features(random, 4 * rows if how == "rare" else rows)
    values = x["x0"] + random.normal(size=len(x["x0"]))
    y = values > (2.4 if how == "rare" else 0) if has_classes else values
    if how == "parts":  # which add up to the target
        part = random.integers(0, 3, rows) if has_classes else random.normal(size=rows)
        return x | {"a": part, "b": y - part, "y": y}
    is_wrong = random.random(len(y)) < (0.003 if has_classes else 0)
    after = (y ^ is_wrong) * 4 if has_classes else values + random.normal(0, 0.1, len(y))
    more = {"again": after * 2 + 1} if how == "repeated" else {}
    return x | {"after": after, "y": y} | more


def honest(random, rows, has_classes, kind):
    """Independent rows, and no leak."""
    x = features(random, rows)
    signal, noise = x["x0"] + x["x1"], 1
    if kind == "one strong feature":
        signal, noise = x["x0"], 0.3
    elif "levels" in kind:
        level = random.integers(0, rows // 10, rows)
        effect = random.normal(size=rows)[level]
        x |= {"place": spelled(level), "x2": x["x2"] + effect / 2}
        signal = signal + effect
    elif "few distinct rows" in kind:
        x = {name: random.integers(0, 3, rows) for name in ("x0", "x1", "x2")}
        signal, noise = random.normal(size=27)[9 * x["x0"] + 3 * x["x1"] + x["x2"]], 0.5
    elif kind == "thirty kinds of row":
        x = {name: cells.round(2)[np.arange(rows) % 30] for name, cells in x.items()}
        signal, noise = x["x0"] + x["x1"] * x["x2"], 0.5
    elif kind == "idle suspects":
        x |= {
            "customer": spelled(random.integers(0, rows // 4, rows)),
            "day": np.datetime64("2020-01-01") + random.integers(0, 900, rows),
            "year": np.sort(random.integers(2000, 2020, rows)),
        }
    cells = x | {"y": target(random, signal, noise, has_classes)}
    keys = {
        "sorted by the target": ["y"],
        "sorted by a feature": ["x0"],
        "sorted by many levels": ["place"],
        "few distinct rows, sorted": ["x0", "x1", "x2"],
    }
    return sorted_by(cells, *keys[kind]) if kind in keys else cells


def checks_on(cells, random, **keys):
    names = {name: f"c{n}" for n, name in zip(random.permutation(len(cells)), cells)} | {"y": "y"}
    return compare({names[name]: column for name, column in cells.items()}, **keys)


def found(seed, kind, way, has_classes, rows=600, **keys):
    random = np.random.default_rng(seed)
    reply = checks_on(PLANTED[kind][0](random, rows, has_classes, way), random, **keys)
    own = [check for check in reply["checks"] if check["kind"] == kind and check["changesAnswer"]]
    errors = [abs(has_classes - one["test"]) for one in (reply["chosen"], *own)]
    return {"found": bool(own), "ratio": errors[1] >= 1.7 * errors[0] if own else None}


def changed(seed, kind, has_classes, rows=600, **keys):
    random = np.random.default_rng(seed)
    checks = checks_on(honest(random, rows, has_classes, kind), random, **keys)["checks"]
    return {"changed": any(check["changesAnswer"] for check in checks), "ran": bool(checks)}


PLANTED = {
    "group": (planted_group, [False, True]),
    "time": (planted_time, ["date", "digits", "unix", "order"]),
    "copies": (planted_copies, [False, True]),
    "leak": (planted_leak, ["one", "rare", "repeated", "parts"]),
}
PLANTED_CASES = [
    {"kind": kind, "way": way, "has_classes": has_classes}
    for kind, (_, ways) in PLANTED.items()
    for way in ways
    for has_classes in (False, True)
    if (way, has_classes) != ("rare", False)
]
HONEST_CASES = [
    {"kind": kind, "has_classes": has_classes}
    for kind in (
        *("idle suspects", "one strong feature", "many levels", "few distinct rows"),
        *("thirty kinds of row", "sorted by the target", "sorted by a feature"),
        *("sorted by many levels", "few distinct rows, sorted"),
    )
    for has_classes in (False, True)
]

if __name__ == "__main__":
    cases = {
        "planted": [partial(found, **case) for case in PLANTED_CASES],
        "honest": [partial(changed, **case) for case in HONEST_CASES],
    }
    main(cases, __doc__)
