"""The step that each leaf of a boosted tree takes, for the losses where Newton's is a poor one."""

from math import log1p

from trees_service.table.arrays import Floats
from trees_service.table.compiled import helper, signed
from trees_service.table.core.grower.bounds import UNBOUNDED, child_bounds, clipped
from trees_service.table.core.grower.inputs import BinnedTable
from trees_service.table.core.grower.workspace import Workspace
from trees_service.table.core.learners.derivatives import Objective
from trees_service.table.core.losses import POISSON, QUANTILE
from trees_service.table.core.model.trees import LEAF, Nodes
from trees_service.table.core.quantiles import select_quantile


@helper
def set_steps(
    nodes: Nodes,
    values: Floats,
    objective: Objective,
    rate: float,
    table: BinnedTable,
    work: Workspace,
) -> None:
    """Turn the values of a tree that has just been grown into what it adds to the margins."""
    if objective.code == QUANTILE:
        _take_quantiles(nodes, values, objective, work)
        _keep_directions(nodes, values, table, work)
    for node in range(len(values)):
        # Upwards, Newton's step on a logarithm overshoots without limit, so it is damped.
        if objective.code == POISSON and values[node, 0] > 0:
            values[node, 0] = log1p(values[node, 0])
        for output in range(values.shape[1]):
            values[node, output] *= rate


@helper
def _take_quantiles(nodes: Nodes, values: Floats, objective: Objective, work: Workspace) -> None:
    """A leaf gets the quantile of its rows' errors, and any other node the mean of its children."""
    for place in range(len(nodes) - 1, -1, -1):
        node, left = nodes[place], signed(nodes[place]["left"])
        if node["rule"] != LEAF:
            share = nodes[left]["weight"] / node["weight"]
            values[place, 0] = share * values[left, 0] + (1 - share) * values[left + 1, 0]
            continue
        rows = work.rows[node["depth"] & 1, work.leaf_rows[place, 0] : work.leaf_rows[place, 1]]
        errors, weights = work.leaf_cells[0, : len(rows)], work.leaf_cells[1, : len(rows)]
        for at, row in enumerate(rows):
            errors[at] = objective.targets[row] - objective.margins[0, row]
            weights[at] = objective.weights[row]
        values[place, 0] = select_quantile(errors, weights, objective.quantile)


@helper
def _keep_directions(nodes: Nodes, values: Floats, table: BinnedTable, work: Workspace) -> None:
    """The grower's bounds were on other values, so monotone features need new ones."""
    known = work.node_bounds
    known[0, 0], known[0, 1] = UNBOUNDED
    for place in range(len(nodes)):
        bounds, left = (known[place, 0], known[place, 1]), signed(nodes[place]["left"])
        values[place, 0] = clipped(values[place, 0], bounds)
        if nodes[place]["rule"] != LEAF:
            direction = table.directions[nodes[place]["feature"]]
            by_side = child_bounds(bounds, direction, values[left, 0], values[left + 1, 0])
            for side in range(2):
                known[left + side, 0], known[left + side, 1] = by_side[side]
