"""A constrained model never moves the wrong way, whatever the rows say."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.table.samples import KINDS, RISKS, numbers_in, policies
from trees_service import InvalidRequest, compare, fit, predict

GRID = np.linspace(-4, 4, 301)
MODELS = [
    *KINDS,
    "tree:minLeaf=1,maxDepth=9",
    "tree:minLeaf=1,maxLeaves=12",
    "forest:trees=7,vote=majority",
    "forest:trees=7,featuresPer=tree",
    "boosting:rounds=12,rate=1,minLeaf=1",
]
LOSSES = [
    {"kind": kind, **loss}
    for kind in KINDS[2:]
    for loss in ({"loss": "poisson"}, {"quantile": 0.8})
]


def wiggly(seed, rows):
    """The target rises and falls with a and with b, in a way that depends on the other columns."""
    random = np.random.default_rng(seed)
    a, b, c = random.normal(size=(3, rows))
    group = random.choice(list("pqrs"), rows)
    signal = np.sin(3 * a) + a * c + np.cos(2 * b) * (group < "r") + random.normal(0, 0.5, rows)
    gaps = random.random(rows) < 0.1
    columns = {"a": np.where(gaps, np.nan, a), "b": b, "c": c, "group": group}
    return columns, signal, random.lognormal(size=rows)


@settings(max_examples=settings().max_examples // 2)
@given(
    seed=st.integers(0, 10**6),
    rows=st.integers(30, 300),
    case=st.tuples(st.sampled_from(MODELS), st.booleans())
    | st.tuples(st.sampled_from(LOSSES), st.just(False)),
    directions=st.fixed_dictionaries(dict.fromkeys("ab", st.sampled_from([1, -1]))),
    is_weighted=st.booleans(),
)
def test_a_constrained_model_is_monotone_on_a_fine_grid(seed, rows, case, directions, is_weighted):
    (columns, signal, weights), (model, has_classes) = wiggly(seed, rows), case
    table = columns | {"y": signal > np.median(signal) if has_classes else np.exp(signal / 2)}
    keys = {"weights": "w", "features": list(columns)} if is_weighted else {"ignore": "w"}
    fitted = fit(table | {"w": weights}, "y", model=model, monotone=directions, **keys)
    others = {name: cells[:25].repeat(len(GRID)) for name, cells in columns.items()}
    for name, direction in directions.items():
        said = numbers_in(predict(fitted, others | {name: np.tile(GRID, 25)})).reshape(25, -1)
        assert (direction * np.diff(said)).min() >= -1e-12 * abs(said).max()


@pytest.mark.parametrize("kind", KINDS)
def test_a_true_constraint_costs_little(kind):
    table, new = policies(1500), policies(3000, seed=1)

    def error(**keys):
        model = fit(table, "cost", features=RISKS, model=kind, **keys)
        return np.mean((numbers_in(predict(model, new)) - new["cost"]) ** 2) ** 0.5

    assert error(monotone={"power": 1, "age": -1}) < 1.03 * error()
    assert error(monotone={"power": -1}) > 1.1 * error()


def test_compare_holds_its_models_to_the_constraint():
    table = policies()
    reply = compare(table, "cost", features=["power"], monotone={"power": -1})
    assert not reply["beatsBaseline"] and reply["settings"]["monotone"] == {"power": -1}
    assert compare(table, "cost", features=["power"])["beatsBaseline"]


@pytest.mark.parametrize(
    ("target", "column", "words"),
    [
        ("cost", "area", "is text"),
        ("band", "age", "3 classes"),
        ("cost", "cost", "is the target"),
        ("cost", "copies", "is the weights"),
    ],
)
def test_what_cannot_be_monotone_is_refused(target, column, words):
    with pytest.raises(InvalidRequest, match=words):
        fit(policies(), target, monotone={column: 1}, weights="copies")
