"""Columns that can stand in for one another, such as one height in two units.

If one is shuffled alone, a model leans on the other, and so both seem to matter little.
"""

import numpy as np

from trees_service.table.arrays import Bins, Flags, Floats, Integers
from trees_service.table.core.encoder import Encoder
from trees_service.table.draws import shuffled

_MOST_ROWS, _FEWEST_ROWS = 2_000, 200
_MOST_WORK = 200_000_000  # cells compared; a very wide table is judged on fewer rows
_NEARLY_ALWAYS = 0.98
# A town settles its country, but a country is no stand-in for its many towns.
_IN_RETURN = 0.5
_LEAST_EVIDENCE = 10  # rows in which two unrelated columns would be expected to disagree


def stand_in_sets(encoder: Encoder, bins: Bins) -> Integers:
    """Each column's set, counted from 0 in the columns' order. A date's parts act for it."""
    rows = min(max(_MOST_WORK // len(bins) ** 2, _FEWEST_ROWS), _MOST_ROWS)
    sample = bins.take(shuffled(bins.shape[1], 0)[:rows], axis=1)
    alike = _ranked_alike(sample, ~encoder.is_text) | _grouped_alike(sample, encoder.is_text)
    sets, is_free = np.arange(len(encoder.columns)), np.ones(len(bins), np.bool_)
    for first in np.flatnonzero(alike.any(axis=1)):
        # Each must stand in for all the others, or a chain of neighbours would make one set.
        members = [first]
        for other in (alike[first] & is_free & is_free[first]).nonzero()[0]:
            if alike[other, members].all():
                members.append(other)
        is_free[members] = False
        joined = sets.take(encoder.sources.take(members))
        sets[np.isin(sets, joined)] = joined.min()
    return np.unique(sets, return_inverse=True)[1]


def _ranked_alike(bins: Bins, is_number: Flags) -> Flags:
    """The pairs of numbers whose rank correlation is nearly perfect."""
    ranks = np.zeros(bins.shape)
    for feature in is_number.nonzero()[0]:
        counts = np.bincount(bins[feature], minlength=2)[1:]
        if counts.sum() - counts.max() >= _LEAST_EVIDENCE:
            centred = counts.cumsum() - counts / 2 - counts.sum() / 2
            scaled = centred / np.sqrt((counts * centred**2).sum())
            ranks[feature] = np.append(0, scaled).take(bins[feature])  # a gap agrees with nothing
    # Not by BLAS, whose threads would go on spinning beside the learners'.
    alike: Flags = abs(np.einsum("in,jn->ij", ranks, ranks)) >= _NEARLY_ALWAYS
    np.fill_diagonal(alike, False)
    return alike


def _grouped_alike(bins: Bins, is_text: Flags) -> Flags:
    """The pairs, of which one at least is text, where one settles the other."""
    settled = np.zeros((len(bins), len(bins)))
    if is_text.any():
        rows, by_row = bins.shape[1], bins.T.copy()
        texts = by_row[:, is_text].copy()
        by_chance = 1 - np.array([(np.bincount(one) ** 2).sum() for one in bins]) / rows**2
        for feature, cells in enumerate(bins):
            others = slice(None) if is_text[feature] else is_text
            among = by_row if is_text[feature] else texts
            settled[feature, others] = _settled(cells, among, by_chance[others])
    np.fill_diagonal(settled, 0)
    most, least = np.maximum(settled, settled.T), np.minimum(settled, settled.T)
    alike: Flags = (most >= _NEARLY_ALWAYS) & (least >= _IN_RETURN)
    return alike


def _settled(cells: Integers, by_row: Bins, by_chance: Floats) -> Floats:
    """For each column of `by_row`: 1 if rows with equal `cells` agree in it, and 0 if by chance.

    `by_chance` is how often any two rows differ in each.
    """
    order = cells.argsort(kind="stable")
    pairs = (np.diff(cells.take(order)) == 0).nonzero()[0]
    differ = (by_row[order[pairs]] != by_row[order[pairs + 1]]).sum(axis=0)
    expected = by_chance * len(pairs)
    return np.where(expected >= _LEAST_EVIDENCE, 1 - differ / expected.clip(1), 0)
