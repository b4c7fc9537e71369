"""One run of boosting: each tree takes a step on the loss that those before it left."""

from functools import partial
from typing import Annotated, NamedTuple

import numpy as np

from trees_service.table.arrays import Bytes, Floats, Indices, Records
from trees_service.table.compiled import helper, kernel, unsigned
from trees_service.table.core.folds import Fold
from trees_service.table.core.grower.growing import grow
from trees_service.table.core.grower.inputs import (
    PAIR,
    BinnedTable,
    GrowthRules,
    RowWeights,
    scaled_for,
)
from trees_service.table.core.grower.team import Team, meet, share_of
from trees_service.table.core.grower.workspace import Workspace, room_for, trimmed, workspace
from trees_service.table.core.learners.derivatives import (
    Objective,
    largest_derivatives,
    set_gradients,
    total_loss,
)
from trees_service.table.core.learners.leaf_steps import set_steps
from trees_service.table.core.losses import QUANTILE, TrainingLoss
from trees_service.table.core.model.linear import LinearModel
from trees_service.table.core.model.trees import FIRST_LEVEL_SET, Trees
from trees_service.table.core.model.walking import BLOCK, add_values, descend, height
from trees_service.table.core.training_set import TrainingSet
from trees_service.table.draws import scrambled, step


class _State(NamedTuple):
    """The arrays by row cover the whole table, trained on or not."""

    objective: Objective
    weights: RowWeights
    pairs: Annotated[Records, 2, PAIR]
    trained: Indices
    held: Indices
    no_classes: Bytes
    rate: float
    row_share: float


class Booster:
    """Trains on a fold, and notes the loss of its held rows before each round."""

    def __init__(
        self,
        data: TrainingSet,
        loss: TrainingLoss,
        weights: RowWeights,
        rules: GrowthRules,
        rate: float,
        row_share: float,
        seed: int,
        fold: Fold,
        trend: LinearModel | None = None,
    ) -> None:
        """With a `trend`, the trees learn what that leaves."""
        self._data, self._seed = data, scrambled(seed)
        self._rules = rules._replace(keeps_leaf_rows=loss.code == QUANTILE)
        self.base = trend or LinearModel([], loss.start(data.fitted_to.take(fold.train)), loss.link)
        self.batches: list[Trees] = []
        self.held_losses = np.empty(0)
        self._workspaces: list[Workspace] = []
        objective = Objective(
            loss.code,
            float(loss.quantile),
            data.targets,
            weights.values if len(weights.values) else np.ones(data.rows),
            self.base.totals(data.encoded, data.workers),
            np.empty((data.outputs + 1, data.rows)),
        )
        self._state = _State(
            objective,
            weights,
            np.empty((data.outputs, data.rows), PAIR),
            fold.train.astype(np.uint32),
            fold.held.astype(np.uint32),
            np.empty(0, np.uint8),
            rate,
            row_share,
        )

    def advance(self, rounds: int, members: int = 1) -> None:
        """With a team of so many threads."""
        data, rules, state = self._data, self._rules, self._state
        while len(self._workspaces) < members:
            self._workspaces.append(workspace(data.table, rules, data.outputs, data.rows))
        rooms = [
            room_for(rounds, data.table, rules, data.outputs, len(state.trained))
            for _ in range(members)
        ]
        losses, seed = np.empty(rounds), self._seed + len(self.held_losses)
        team = Team.of(members, data.table, data.outputs)
        free = data.workers.all_at_once(
            [
                partial(_boost, room, losses, data.table, rules, work, team.seat(n), state, seed)
                for n, (room, work) in enumerate(zip(rooms, self._workspaces))
            ]
        )
        self.batches.append(trimmed(rooms[0], free))
        self.held_losses = np.append(self.held_losses, losses)


@helper
def _draw_share(sample: Indices, rows: Indices, share: float, state: int) -> int:
    """Each with the chance `share`; but all, if that leaves none. Returns their number."""
    taken, bound = 0, int(share * 2**32)
    for row in rows[: len(rows) if share < 1 else 0]:
        state = step(state)
        sample[unsigned(taken)] = row
        taken += state < bound
    for place in range(0 if taken else len(rows)):
        sample[place] = rows[place]
    return taken or len(rows)


@kernel
def _boost(
    trees: Trees,
    held_losses: Floats,
    table: BinnedTable,
    rules: GrowthRules,
    work: Workspace,
    team: Team,
    state: _State,
    seed: int,
) -> int:
    """Each member of the team keeps up the margins and gradients of a share of the rows."""
    objective, features = state.objective, len(work.features)
    free, (start, stop) = FIRST_LEVEL_SET, share_of(team, len(objective.targets))
    for number in range(len(held_losses)):
        gradient, curvature = largest_derivatives(objective)
        gradients = scaled_for(state.pairs, state.no_classes, state.weights, gradient, curvature)
        for first in range(start, stop, BLOCK):
            set_gradients(objective, gradients, slice(first, min(first + BLOCK, stop)))
        key = scrambled(seed + number)
        rows = _draw_share(work.rows[0], state.trained, state.row_share, key)
        meet(team)
        if not team.member:
            held_losses[number] = total_loss(objective, state.held)
        free = grow(trees, number, free, table, gradients, rules, work, team, rows, features, key)
        own = slice(trees.starts[number], trees.starts[number + 1])
        nodes, values = trees.nodes[own], trees.values[own]
        set_steps(nodes, values, objective, state.rate, table, work)
        meet(team)

        levels = height(nodes)
        for first in range(start, stop, BLOCK):
            at = work.rows[0, : min(BLOCK, stop - first)]
            at[:] = 0
            descend(nodes, trees.sides, table.by_feature, first, at, levels)
            add_values(objective.margins, values, first, at)
        meet(team)
    return free
