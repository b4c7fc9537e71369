"""What a model loses on test rows when the cells of a set of columns are shuffled among them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from trees_service.table.arrays import Floats, Integers, Outputs, outputs_for
from trees_service.table.core.model.shuffling import Shuffle
from trees_service.table.draws import shuffled
from trees_service.table.evaluation.metrics import Metric
from trees_service.table.evaluation.uncertainty import Sampling
from trees_service.table.ingest.binned import BinnedSplit

if TYPE_CHECKING:
    from trees_service.table.contract.replies import Share

# Over all splits. Fewer rows than the first are shuffled several times.
_ENOUGH_ROWS, _MOST_ROWS = 1_000, 4_000
_MOST_OUTPUTS = 16_000_000  # held at once, over all models


class Shuffler:
    """For one of so many splits, and so many models. `sets` has each column's, counted from 0."""

    def __init__(
        self, data: BinnedSplit, sets: Integers, metric: Metric, splits: int, models: int
    ) -> None:
        test, self._metric = data.parts["test"], metric
        count, per_row = (
            test.stop - test.start,
            len(sets) * outputs_for(data.classes) * models,
        )
        most = max(min(_MOST_ROWS // splits, _MOST_OUTPUTS // per_row), 20)
        self._repeats = min(max(min(_ENOUGH_ROWS // splits, most) // count, 1), 10)
        rows = np.tile(shuffled(count, 0)[:most], self._repeats)
        donors = np.concatenate([shuffled(count, 1 + n)[:most] for n in range(self._repeats)])
        own, others = (data.rows.take(test.start + some) for some in (rows, donors))
        self.shuffle = Shuffle(own, others, sets.take(data.encoder.sources))
        self._observed = data.observed.take(test.start + rows)

    def losses(self, shuffled_outputs: Outputs) -> Floats:
        """For each set: the loss and its variance, NaN if there is no score; and the rows."""
        metric, observed = self._metric, self._observed
        *changed, plain = np.split(shuffled_outputs, shuffled_outputs.shape[1] // len(observed), 1)
        before, rows = metric.terms(plain, observed), len(observed) // self._repeats
        found, score = np.zeros((len(changed), 3)), metric.score(before)
        found[:, 0], found[:, 2] = 0 * score, rows
        for number, outputs in enumerate(changed):
            if (outputs != plain).any():
                after = metric.terms(outputs, observed)
                by_row = (after - before).reshape(self._repeats, rows).mean(axis=0)
                mean, error = float(after.mean()), Sampling(rows).standard_error(by_row)
                spread = metric.from_mean(mean + error) - metric.from_mean(mean)
                found[number, :2] = metric.gain(score, metric.from_mean(mean)), spread**2
        return found


def importance(names: list[str], sets: Integers, by_split: list[Floats]) -> list[Share]:
    """From each split's `losses`. A loss within its own spread gets no share."""
    losses, variances, rows = np.transpose(by_split, (2, 0, 1))
    weights = rows * ~np.isnan(losses)
    weights /= weights.sum(axis=0).clip(1)
    loss = (np.nan_to_num(losses) * weights).sum(axis=0)
    spread = np.sqrt((np.nan_to_num(variances) * weights**2).sum(axis=0))
    real = np.where(loss > spread, loss, 0)
    shares = real / (real.sum() or 1)
    columns: list[list[str]] = [[] for _ in loss]
    for name, number in zip(names, sets):
        columns[number].append(name)
    return [
        {
            "feature": " + ".join(columns[number]),
            "columns": columns[number],
            "share": float(shares[number]),
            "loss": float(loss[number]),
            "spread": float(spread[number]),
        }
        for number in np.lexsort([-loss, -shares])
    ]
