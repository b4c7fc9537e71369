"""Generated tables with a target y that trees can learn, but not perfectly."""

import numpy as np
import pandas as pd

LEVELS = np.array([f"level {letter}" for letter in "abcdefgh"])


def table(rows, columns, mixed, seed=0):
    """CSV text. In a mixed table a third of the columns are text and a third counts, with gaps."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns))
    signal = (
        x[:, 0] + x[:, 1] * x[:, 3] + np.sin(2 * x[:, 6]) + (x[:, 2] > 0.5) + x[:, 4:].mean(axis=1)
    )
    frame = pd.DataFrame(x.round(4)).add_prefix("x")
    for index, name in enumerate(frame.columns if mixed else ()):
        if index % 3 == 1:
            frame[name] = LEVELS[np.clip(x[:, index] + 3, 0, 2 + (index + 3) % 6).astype(int)]
        elif index % 3 == 2:
            frame[name] = pd.array((2 * x[:, index] + 6).clip(0).astype(int), "Int64")
            frame.loc[random.random(rows) < 0.05, name] = None
    return frame.assign(y=(signal + random.normal(0, 0.7, rows) > 0.3).astype(int)).to_csv(
        index=False
    )
