"""Growing a forest's trees on bootstrap samples of the rows, or one tree on given rows."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from trees_service.protocol import lcg
from trees_service.table.arrays import Flags, Floats, Indices, Integers
from trees_service.table.compiled import helper, kernel, unsigned
from trees_service.table.core.grower.growing import grow
from trees_service.table.core.grower.inputs import BinnedTable, Gradients, GrowthRules
from trees_service.table.core.grower.team import Team
from trees_service.table.core.grower.workspace import Workspace, room_for, trimmed, workspace
from trees_service.table.core.model.trees import FIRST_LEVEL_SET, Trees
from trees_service.table.draws import below, scrambled, step

_ALWAYS = np.empty(0)


class Bags(NamedTuple):
    """One stream of draws. Each tree takes its rows, and then its features or its nodes' seed."""

    seed: int
    rows: int
    tree_features: int  # 0 if a tree draws none

    def state_before(self, tree: int) -> int:
        return lcg.skip(scrambled(self.seed), tree * (self.rows + max(self.tree_features, 1)))

    def left_out(self, trees: range) -> Flags:
        """Shape (trees, rows): whether the tree did not draw the row."""
        flags = np.ones((len(trees), self.rows), np.bool_)
        _strike_drawn(flags, np.array([self.state_before(tree) for tree in trees], np.int64))
        return flags


def grow_bagged(
    table: BinnedTable,
    targets: Gradients,
    outputs: int,
    rules: GrowthRules,
    bags: Bags,
    trees: range,
    chances: Floats = _ALWAYS,
) -> Trees:
    """`chances` are each row's of being kept when it is drawn."""
    room = room_for(len(trees), table, rules, outputs, bags.rows)
    work = workspace(table, rules, outputs, bags.rows, len(targets.classes) > 0)
    weights = targets.weights._replace(values=np.empty_like(targets.weights.values))
    drawn = targets._replace(pairs=np.empty_like(targets.pairs), weights=weights)
    team, state = Team.of(1, table, outputs), bags.state_before(trees.start)
    features = bags.tree_features
    free = _grow(room, table, targets, drawn, chances, rules, work, team, 0, features, state)
    return trimmed(room, free)


def grow_one(
    table: BinnedTable,
    targets: Gradients,
    outputs: int,
    rules: GrowthRules,
    rows: Integers,
    features: Sequence[int] = (),
) -> Trees:
    """On all the features, unless some are given."""
    room = room_for(1, table, rules, outputs, len(rows))
    work = workspace(table, rules, outputs, len(rows), len(targets.classes) > 0)
    work.rows[0, : len(rows)] = rows
    work.features[: len(features)] = features
    if len(targets.unrounded):  # other trees share the pairs that this one will overwrite
        targets = targets._replace(pairs=targets.pairs.copy())
    team, sizes = Team.of(1, table, outputs), (len(rows), len(features))
    free = _grow(room, table, targets, targets, _ALWAYS, rules, work, team, *sizes, 0)
    return trimmed(room, free)


@kernel
def _strike_drawn(flags: Annotated[Flags, 2], states: Integers) -> None:
    for tree in range(len(states)):
        state = states[tree]
        for _ in range(flags.shape[1]):
            state = step(state)
            flags[tree, unsigned(below(state, flags.shape[1]))] = False


@helper
def _draw_bootstrap(
    sample: Indices,
    counts: Indices,
    targets: Gradients,
    drawn: Gradients,
    chances: Floats,
    state: int,
) -> tuple[int, int]:
    """List the drawn rows, each weighted by its draws. Returns their number and the next state."""
    counts[:], kept = 0, 0
    for _ in range(len(counts)):
        state = step(state)
        pick = unsigned(below(state, len(counts)))
        is_kept = not len(chances) or scrambled(state) < chances[pick] * 2**32
        counts[pick] += is_kept
        kept += is_kept
    counts[unsigned(below(state, len(counts)))] += not kept  # a tree needs a row
    distinct = 0
    for row in range(len(counts)):
        sample[unsigned(distinct)] = row
        distinct += counts[row] > 0
        given, pair = targets.pairs[0, row], drawn.pairs[0, row]
        pair["gradient"], pair["packed"] = (
            given["gradient"] * counts[row],
            given["packed"] * counts[row],
        )
    for row in range(len(targets.weights.values)):
        drawn.weights.values[row] = targets.weights.values[row] * counts[row]
    return distinct, state


@helper
def _draw_features(features: Indices, pool: Indices, count: int, state: int) -> int:
    """Each draw picks by rank among those that remain. They end up in their own order."""
    pool[:] = 1
    for drawn in range(count):
        state = step(state)
        rank, feature = below(state, len(pool) - drawn), -1
        while rank >= 0:
            feature += 1
            rank -= pool[feature]
        pool[feature] = 0
    place = 0
    for feature in range(len(pool)):
        if not pool[feature]:
            features[place] = feature
            place += 1
    return state


@kernel
def _grow(
    trees: Trees,
    table: BinnedTable,
    targets: Gradients,
    drawn: Gradients,
    chances: Floats,
    rules: GrowthRules,
    work: Workspace,
    team: Team,
    given_rows: int,
    tree_features: int,
    state: int,
) -> int:
    """Unless `work` starts with `given_rows` and their features, each tree draws its own."""
    free, rows = FIRST_LEVEL_SET, given_rows
    features = tree_features or len(work.features)
    for number in range(len(trees.starts) - 1):
        if not given_rows:
            counts = work.rows[1, : len(table.by_row)]
            rows, state = _draw_bootstrap(work.rows[0], counts, targets, drawn, chances, state)
        if tree_features and not given_rows:
            state = _draw_features(work.features, work.drawn, tree_features, state)
        else:
            state = step(state)
        free = grow(trees, number, free, table, drawn, rules, work, team, rows, features, state)
    return free
