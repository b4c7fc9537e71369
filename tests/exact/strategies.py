"""Requests for the small operations, heavy in ties and in awkward floats."""

from copy import deepcopy

from hypothesis import strategies as st

from tests.support import request_for

SEEDS = st.integers(0, 2**32 - 1)
SMALL = st.integers(0, 3)
TENTHS = st.integers(-9, 9).map(lambda n: n / 10)
EVERYDAY = [SMALL, TENTHS, st.integers(-40, 40), st.floats(-100, 100)]
AWKWARD = [
    st.floats(allow_nan=False, allow_infinity=False),
    st.sampled_from([0.0, -0.0, 5e-324, 1e-323, 1e-170, 1.0, 1.0000000000000002, 2**53 + 1]),
    st.floats(-1e154, 1e154).map(lambda x: x * 1.3),
    st.integers(-3, 3).map(lambda n: n * 3.3e153),
]
JUNK = st.sampled_from(
    [
        None,
        True,
        "3",
        "",
        " ",
        "r0",
        [],
        [1],
        {},
        -1,
        0,
        0.5,
        1,
        2.0,
        5,
        7,
        33,
        2**32,
        1e300,
        float("nan"),
        float("inf"),
        "regression",
        "sse",
        "bagging",
    ]
)


@st.composite
def tables(draw, criteria=("gini", "entropy", "sse"), numbers=EVERYDAY, fewest=0, mtry=True):
    """A tree request."""
    criterion = draw(st.sampled_from(criteria))
    size = draw(st.integers(fewest, 12) | st.integers(fewest, 32))
    kinds = draw(st.lists(st.sampled_from(numbers), min_size=1, max_size=4))
    targets = draw(st.sampled_from(numbers)) if criterion == "sse" else st.integers(0, 1)
    request = request_for(
        [[draw(kind) for kind in kinds] for _ in range(size)],
        [draw(targets) for _ in range(size)],
        criterion,
        depth=draw(st.sampled_from([5, 3, 4, 2, 1, 0])),
        min_leaf=draw(st.sampled_from([1, 1, 1, 2, 3, 9])),
        mtry=draw(st.integers(0, len(kinds))) if mtry else 0,
    )
    request["options"] |= {"dimensions": len(kinds), "seed": draw(SEEDS)}
    return request


@st.composite
def models(draw, operations=("tree", "bagging", "boosting"), numbers=EVERYDAY, fewest=0):
    """A valid request for one of these operations."""
    operation = draw(st.sampled_from(operations))
    if operation == "boosting":
        request = draw(tables(["sse"], numbers, fewest, mtry=False))
        rate = draw(st.sampled_from([1, 0.5, 0.1]) | st.floats(1e-3, 1))
        request |= {"rate": rate, "stages": draw(st.integers(fewest, 6))}
    else:
        request = draw(tables(numbers=numbers, fewest=fewest))
    if operation == "bagging":
        request |= {"seed": draw(SEEDS), "count": draw(st.integers(fewest, 6))}
    if operation == "bootstrap":
        request |= {"seed": draw(SEEDS), "draws": draw(st.none() | st.integers(0, 32))}
    return request | {"operation": operation}


@st.composite
def reference_requests(draw):
    """Anything that the reference answers: a quarter have one to three faults."""
    operations = ("tree", "tree", "bootstrap", "bagging", "boosting")
    request = draw(models(operations, draw(st.sampled_from([EVERYDAY, EVERYDAY + AWKWARD]))))
    if draw(st.booleans()):
        request["probe"] = [draw(TENTHS) for _ in range(request["options"]["dimensions"])]
        request["alpha"] = draw(st.sampled_from([0, 0.01, 0.125, 0.5]) | st.floats(0, 10))
    if request["rows"] and draw(st.booleans()):
        request["rows"][0] = {"note": [1, {"a": 2.5}], "sourceId": "é", **request["rows"][0]}
    for _ in range(draw(st.sampled_from([0] * 9 + [1, 2, 3]))):
        holder = request
        while True:
            key = draw(
                st.sampled_from(list(holder if isinstance(holder, dict) else range(len(holder))))
            )
            inner = holder[key]
            if key == "note":
                break
            if not (isinstance(inner, dict | list) and inner and draw(st.integers(0, 5))):
                if holder is not request and draw(st.integers(0, 4)) == 0:
                    del holder[key]
                else:
                    holder[key] = deepcopy(draw(JUNK))
                break
            holder = inner
    return request
