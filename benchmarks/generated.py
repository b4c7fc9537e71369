"""Generated tables with a target y that trees can learn, but not perfectly."""

import numpy as np
import pandas as pd

LEVELS = [f"level {letter}" for letter in "abcdefgh"]


def frame(rows, columns, mixed, classes=2, seed=0):
    """In a mixed table a third of the columns are text and a third counts, with gaps.

    With no classes, y is a number.
    """
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns))

    def signal(turn):
        z = np.roll(x[:, :11], -2 * turn, axis=1)
        shape = z[:, 0] + z[:, 1] * z[:, 3] + np.sin(2 * z[:, 6]) + (z[:, 2] > 0.5)
        return shape + x[:, 4:].mean(axis=1) + random.normal(0, 0.7, rows)

    cells = dict(zip((f"x{index}" for index in range(columns)), x.round(4).T.copy()))
    for index, name in enumerate(cells if mixed else ()):
        if index % 3 == 1:
            codes = np.clip(x[:, index] + 3, 0, 2 + (index + 3) % 6).astype(int)
            cells[name] = pd.Categorical.from_codes(codes, LEVELS)
        elif index % 3 == 2:
            counts = (2 * x[:, index] + 6).clip(0).astype(int)
            cells[name] = np.where(random.random(rows) < 0.05, np.nan, counts)
    if classes > 2:  # each class has a signal of its own, from other columns
        y = np.argmax([signal(turn) for turn in range(classes)], axis=0)
    else:
        y = (signal(0) > 0.3).astype(int) if classes else signal(0).round(4)
    return pd.DataFrame(cells | {"y": y})


def table(rows, columns, mixed, classes=2, seed=0):
    """As CSV text."""
    return frame(rows, columns, mixed, classes, seed).to_csv(index=False)
