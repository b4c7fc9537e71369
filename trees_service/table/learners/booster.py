"""One run of boosting: each tree takes a Newton step on the loss that those before it left."""

from functools import partial
from typing import Annotated, NamedTuple

import numpy as np

from trees_service.table.arrays import Bytes, Floats, Indices, Outputs, Records
from trees_service.table.compiled import helper, kernel, unsigned
from trees_service.table.data.folds import Fold
from trees_service.table.draws import scrambled, step
from trees_service.table.growing.grower import grow
from trees_service.table.growing.inputs import PAIR, BinnedTable, GrowthRules, scaled_for
from trees_service.table.growing.team import Team, meet, share_of
from trees_service.table.growing.workspace import Workspace, room_for, trimmed, workspace
from trees_service.table.learners.losses import Loss, largest_gradient, set_gradients, total_loss
from trees_service.table.learners.problem import Problem
from trees_service.table.model.trees import FIRST_LEVEL_SET, Trees
from trees_service.table.model.walking import BLOCK, add_values, descend, height


class _State(NamedTuple):
    """The arrays by row cover the whole table, trained on or not."""

    targets: Floats
    margins: Outputs
    chances: Outputs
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
        problem: Problem,
        rules: GrowthRules,
        rate: float,
        row_share: float,
        seed: int,
        fold: Fold,
    ) -> None:
        self._problem, self._rules, self._seed = problem, rules, scrambled(seed)
        outputs, rows = problem.loss.outputs, problem.rows
        trained = fold.train.astype(np.uint32)
        self.start = problem.loss.start(problem.targets[trained])
        self.batches: list[Trees] = []
        self.held_losses = np.empty(0)
        self._workspaces: list[Workspace] = []
        self._state = _State(
            problem.targets,
            self.start[:, None].repeat(rows, axis=1),
            np.empty((outputs + 1, rows)),
            np.empty((outputs, rows), PAIR),
            trained,
            fold.held.astype(np.uint32),
            np.empty(0, np.uint8),
            rate,
            row_share,
        )

    def advance(self, rounds: int, members: int = 1) -> None:
        """With a team of so many threads."""
        table, loss, rules, state = (
            self._problem.table,
            self._problem.loss,
            self._rules,
            self._state,
        )
        while len(self._workspaces) < members:
            self._workspaces.append(workspace(table, rules, loss.outputs, self._problem.rows))
        rooms = [
            room_for(rounds, table, rules, loss.outputs, len(state.trained)) for _ in range(members)
        ]
        losses, seed = np.empty(rounds), self._seed + len(self.held_losses)
        team = Team.of(members, table, loss.outputs)
        free = self._problem.workers.all_at_once(
            [
                partial(_boost, room, losses, table, loss, rules, work, team.seat(n), state, seed)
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
    loss: Loss,
    rules: GrowthRules,
    work: Workspace,
    team: Team,
    state: _State,
    seed: int,
) -> int:
    """Each member of the team keeps up the margins and gradients of a share of the rows."""
    margins, targets, features = state.margins, state.targets, len(work.features)
    free, (start, stop) = FIRST_LEVEL_SET, share_of(team, len(targets))
    for number in range(len(held_losses)):
        gradients = scaled_for(
            state.pairs, state.no_classes, largest_gradient(loss, margins, targets)
        )
        for first in range(start, stop, BLOCK):
            block = range(first, min(first + BLOCK, stop))
            set_gradients(loss, margins, targets, gradients, state.chances, block)
        key = scrambled(seed + number)
        rows = _draw_share(work.rows[0], state.trained, state.row_share, key)
        meet(team)
        if not team.member:
            held_losses[number] = total_loss(loss, margins, targets, state.chances, state.held)
        free = grow(trees, number, free, table, gradients, rules, work, team, rows, features, key)
        meet(team)

        own = slice(trees.starts[number], trees.starts[number + 1])
        nodes, values = trees.nodes[own], trees.values[own]
        for node in range(len(values)):
            for output in range(values.shape[1]):
                values[node, output] *= state.rate
        levels = height(nodes)
        for first in range(start, stop, BLOCK):
            at = work.rows[0, : min(BLOCK, stop - first)]
            at[:] = 0
            descend(nodes, trees.sides, table.by_feature, first, at, levels)
            add_values(margins, values, first, at)
        meet(team)
    return free
