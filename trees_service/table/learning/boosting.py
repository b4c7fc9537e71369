"""Boosting: each tree takes a Newton step on the loss that the trees before it left."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import log

import numpy as np

from trees_service.table.arrays import Floats, Integers
from trees_service.table.learning.grower import Batch, Grower, GrowthLimits
from trees_service.table.learning.histograms import Samples
from trees_service.table.learning.problem import Problem, logistic
from trees_service.table.learning.trees import GrownTrees

_LEAST_CURVATURE = 1e-6


def starting_margin(problem: Problem, rows: Integers) -> float:
    """The best constant: the mean, or for classification the log-odds."""
    mean = float(problem.targets.take(rows).mean())
    if not problem.classifies:
        return mean
    share = min(max(mean, 0.5 / len(rows)), 1 - 0.5 / len(rows))  # a fold may lack a class
    return log(share / (1 - share))


def boost(
    problem: Problem, jobs: Sequence[tuple[Integers, Integers]], shape: GrowthLimits, rate: float
) -> Iterator[tuple[GrownTrees, Floats]]:
    """Boost one model for each job, side by side, for as many rounds as are taken.

    A job is its training rows and other rows to predict. Each round yields its trees, their
    values already scaled by the rate, and the margins so far: first those of every job's training
    rows, then those of every job's other rows. The margins are updated in place.
    """
    groups = [job[0] for job in jobs] + [job[1] for job in jobs]
    rows = np.concatenate(groups)
    roots = (np.arange(len(groups)) % len(jobs)).repeat([len(group) for group in groups])
    bounds = np.cumsum([0, *(len(job[0]) for job in jobs)])
    trained = slice(bounds[-1])
    targets = problem.targets.take(rows[trained])
    margins = np.array([starting_margin(problem, job[0]) for job in jobs]).take(roots)
    features = np.arange(problem.table.features)[None]
    while True:
        weights = []
        for start, stop in pairwise(bounds):
            guesses, curvatures = margins[start:stop], None
            if problem.classifies:
                guesses = logistic(guesses)
                curvatures = np.maximum(guesses * (1 - guesses), _LEAST_CURVATURE)
            weights.append(problem.packing.pack(targets[start:stop] - guesses, curvatures))
        lanes = np.concatenate([weight.lanes for weight in weights], axis=1)
        totals = np.add.reduceat(lanes, bounds[:-1], axis=1)
        units = np.array([weight.unit for weight in weights])
        batch = Batch(Samples(rows[trained], roots[trained], lanes), totals, units, features)
        trees, leaves = Grower(problem.table, problem.packing, shape, batch).grow((rows, roots))
        trees.value *= rate
        margins += trees.value.take(leaves, mode="wrap")
        problem.on_trees(len(jobs))
        yield trees, margins
