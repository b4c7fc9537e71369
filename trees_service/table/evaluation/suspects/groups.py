"""Columns that name who or what was measured, such as a patient with several visits.

Rows that share a value of such a column have alike targets. So do those of any useful category.
What sets a group apart is that the other features tell its values apart, so that a model can
recognise a row's group and repeat that group's target.
"""

from collections.abc import Iterable
from functools import partial

import numpy as np

from trees_service.protocol.columns import ID_NAME
from trees_service.table.arrays import Floats, Integers
from trees_service.table.evaluation.suspects.evidence import Evidence, Suspect, likeness
from trees_service.table.ingest.columns import FeatureColumn
from trees_service.table.ingest.dependence import group_keys
from trees_service.table.ingest.reading.words import Words

# Fewer values, or one with more of the rows, make a category, whose levels new rows will have too.
FEWEST_GROUPS, _LARGEST_GROUP = 10, 1 / 3
_LEAST_LIKENESS = 0.1
_MOST_PAIRS = 300
# Values are told apart if this share of pairs with one value are as close as the closest tenth
# of pairs with two.
_TOLD_APART, _CLOSEST = 0.4, 0.1
_GLANCE = 100


def suspected_groups(evidence: Evidence, columns: Iterable[FeatureColumn]) -> list[Suspect]:
    """The likeliest come first."""
    found = []
    for column in columns:
        values = _labels(column, evidence.sample)
        if values is not None and (alike := _likeness(evidence, column.name, values)):
            found.append(Suspect("group", [column.name], alike, partial(group_keys, column.cells)))
    # A trait that never changes within a subject looks the same, so a name may break the tie.
    return sorted(found, key=lambda one: -one.likeness - 0.1 * bool(ID_NAME.search(one.columns[0])))


def _labels(column: FeatureColumn, rows: Integers) -> Floats | None:
    """The cells as numbers, NaN for a gap; if they are text or whole numbers, as labels are."""
    cells = column.cells
    if isinstance(cells, Words):
        if len(cells.keys) <= FEWEST_GROUPS or len(cells.keys) > 0.9 * len(cells.codes):
            return None
        places = {key: place for place, key in enumerate(cells.keys)} | {"": np.nan}
        return np.array([places[key] for key in cells.keys], np.float64).take(cells.codes[rows])
    first = cells.take(rows[:_GLANCE])
    return cells.take(rows) if column.kind == "number" and not (first % 1 > 0).any() else None


def _likeness(evidence: Evidence, name: str, values: Floats) -> float:
    """Of the targets of rows that share a value; 0 if the column is no group."""
    order = np.fmin(values, np.inf).argsort(kind="stable")[: np.count_nonzero(values < np.inf)]
    is_same = np.diff(values.take(order)) == 0
    starts = np.flatnonzero(np.append(True, ~is_same))
    sizes = np.diff(starts, append=len(order))
    if np.count_nonzero(sizes > 1) < FEWEST_GROUPS or sizes.max() > _LARGEST_GROUP * len(order):
        return 0.0
    places = is_same.nonzero()[0]
    targets = evidence.targets.take(order)
    alike = evidence.target_likeness(targets[places], targets[places + 1])
    if alike < _LEAST_LIKENESS:
        return 0.0
    places = places[:: 1 + len(places) // _MOST_PAIRS]
    following = starts.searchsorted(places, "right") % len(starts)
    rivals = starts[following] + places % sizes[following]
    is_common = len(evidence.data.rows) / len(starts) > 2 * len(
        starts
    )  # few values, many rows each
    rows = order[places], order[places + 1], order[rivals]
    return alike if _are_told_apart(evidence, name, *rows, is_common) else 0.0


def _are_told_apart(
    evidence: Evidence,
    name: str,
    rows: Integers,
    mates: Integers,
    rivals: Integers,
    is_common: bool,
) -> bool:
    """Whether the other features put each row nearer to its mate than to its rival.

    A mate has the row's own value, and a rival has the next one. In a measurement such as an
    age, the next value is nearly as near.
    """
    is_text = np.array([feature.kind == "text" for feature in evidence.features])
    own = evidence.bins.take(rows, axis=1).astype(np.float64)

    def gaps_to(others: Integers) -> Floats:
        gaps = abs(own - evidence.bins.take(others, axis=1))
        return np.where(is_text[:, None], gaps > 0, gaps)

    to_mate, to_rival, to_any = map(gaps_to, (mates, rivals, np.arange(len(rows))))
    near, far, usual = (gaps.mean(axis=1) for gaps in (to_mate, to_rival, to_any))
    tells = likeness(to_mate, to_rival) > 0
    tells &= [feature.name != name for feature in evidence.features]
    tells &= far > usual / 2  # or it only rises with the column, as inches do with centimetres
    if is_common:
        tells &= near > 0  # or it only describes the level, as its region does a city
    if not tells.any():
        return False
    # The steadier a feature is within a group, the more a gap in it counts.
    weights = 1 / (near + usual / 20)[tells] - 1 / (far + usual / 20)[tells]
    bound = np.quantile(weights @ to_rival[tells], _CLOSEST)
    return bool(np.mean(weights @ to_mate[tells] < bound) >= _TOLD_APART)
