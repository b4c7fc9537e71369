"""Limited-memory BFGS, for a smooth convex function whose parameters may have fixed signs."""

from collections import deque
from collections.abc import Callable

import numpy as np

from trees_service.table.arrays import Floats

_REMEMBERED_STEPS = 10
_MOST_STEPS, _MOST_HALVINGS = 300, 60
_ENOUGH_FALL = 1e-4  # of what the slope promises, for a step to be taken (Armijo's rule)

_History = deque[tuple[Floats, Floats, float]]  # steps, the changes of slope, and their products


def minimised(
    function: Callable[[Floats], tuple[float, Floats]],
    point: Floats,
    curvatures: Floats,
    signs: Floats,
    tolerance: float,
) -> Floats:
    """`function` gives a value, which is never negative, and its slopes.

    `curvatures` are a rough guess for each parameter. One whose sign is 1 or -1 keeps to that side
    of 0. The search ends when a step lowers the value by less than the share `tolerance`.
    """
    (value, slopes), history = function(point), _History(maxlen=_REMEMBERED_STEPS)
    has_signs, is_free, small_steps = signs.any(), np.ones(len(point), np.bool_), 0
    for _ in range(_MOST_STEPS):
        if has_signs:
            was_free, is_free = is_free, (point != 0) | (signs * slopes <= 0)
            if (was_free != is_free).any():
                history.clear()
        step = -_newton_step(slopes * is_free, curvatures, history)
        for _ in range(_MOST_HALVINGS):
            trial = (
                np.where(signs * (point + step) < 0, 0, point + step) if has_signs else point + step
            )
            new_value, new_slopes = function(trial)
            if new_value <= value + _ENOUGH_FALL * min(_dot(slopes, trial - point), 0):
                break
            step /= 2
        else:
            break
        moved, change = trial - point, (new_slopes - slopes) * is_free
        if (product := _dot(moved, change)) > 0:
            history.append((moved, change, product))
        small_steps = small_steps + 1 if value - new_value <= tolerance * value else 0
        point, value, slopes = trial, new_value, new_slopes
        if small_steps == 2:  # one alone may only be a poor direction
            break
    return point


def _newton_step(slopes: Floats, curvatures: Floats, history: _History) -> Floats:
    """The slopes over the curvature that the latest steps have shown."""
    step, shares = slopes.copy(), []
    for moved, change, product in reversed(history):
        shares.append(_dot(moved, step) / product)
        step -= shares[-1] * change
    step /= curvatures
    if history:
        _, change, product = history[-1]
        step *= product / (_dot(change, change / curvatures) or product)
    for (moved, change, product), share in zip(history, reversed(shares)):
        step += (share - _dot(change, step) / product) * moved
    return step


def _dot(one: Floats, other: Floats) -> float:
    """Unlike `@` on long arrays, this rounds alike with any number of threads."""
    return float(np.einsum("i,i", one, other))
