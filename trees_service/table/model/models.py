"""What a learner returns. This is the only place where trees are combined."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from trees_service.protocol import limits
from trees_service.table.arrays import Bins, Flags, Floats, Outputs
from trees_service.table.contract.stored import LARGEST
from trees_service.table.model.links import link, normalised
from trees_service.table.model.shuffling import Shuffle, add_shuffled
from trees_service.table.model.trees import Trees
from trees_service.table.model.walking import BLOCK, Totals, add_trees
from trees_service.table.workers import Workers

_MASK_BYTES = 1 << 24  # made at once
_LEAST_CHANCE = 1e-3  # a member's 0 or 1 would have endless odds


class Model(ABC):
    classes: int  # 0 for regression

    @abstractmethod
    def predict(self, bins: Bins, workers: Workers) -> Outputs:
        """Numbers, or probabilities. A row's do not depend on the other rows."""


class Stage(NamedTuple):
    """An ensemble's first `trees`, cut off at `depth`."""

    trees: int
    depth: int
    outputs: Outputs
    out_of_bag: Outputs | None  # for the training rows; NaN where every tree drew the row


@dataclass
class Ensemble(Model):
    """A tree or a forest is the mean of its trees. Boosting is `start` plus their sum, linked."""

    kind: Literal["tree", "forest", "boosting"]
    classes: int
    trees: Trees
    start: Floats
    trees_per_round: int = 1

    def __post_init__(self) -> None:
        if self.classes > 2:  # they are stored so, which halves a model of many classes
            self.trees.values[:] = self.trees.values.astype(np.float32)

    def predict(self, bins: Bins, workers: Workers) -> Outputs:
        return next(self.stages(bins, workers, [self.trees.size], [limits.TABLE_DEPTH])).outputs

    def stages(
        self,
        bins: Bins,
        workers: Workers,
        counts: Sequence[int],
        depths: Sequence[int],
        left_out: Callable[[range], Flags] | None = None,
    ) -> Iterator[Stage]:
        """For each count and depth, both ascending, from one walk.

        `left_out` says which training rows some trees did not draw; `bins` must start with those.
        """
        rows, no_masks = bins.shape[1], np.empty((0, 0), np.bool_)
        totals = np.empty((len(depths), len(self.start), rows))
        totals[:] = self.start[:, None]
        trained = left_out(range(0)).shape[1] if left_out else 0
        masked, votes = np.zeros((*totals.shape[:2], trained)), np.zeros(trained)
        done, together = 0, _MASK_BYTES // max(trained, 1)
        for count in counts:
            while done < count:
                some = range(done, min(done + together, count))
                masks = left_out(some) if left_out else no_masks
                trees = self.trees.span(some.start, some.stop)
                walk = partial(_walk, trees, bins, depths, totals, masks, masked)
                work = rows * len(some) * (min(depths[-1], 8) + len(self.start))
                list(workers.map(walk, workers.shares(rows, work), work))
                votes += masks.sum(axis=0)
                done = some.stop
            for depth, total, unseen in zip(depths, totals, masked):
                out_of_bag = self.finished(unseen, votes) if left_out else None
                yield Stage(count, depth, self.finished(total, count), out_of_bag)

    def totals(self, bins: Bins, workers: Workers) -> Outputs:
        """`start` plus the trees' sum, before it is averaged or linked."""
        totals = self.start[None, :, None].repeat(bins.shape[1], axis=2)
        no_masks, nothing = np.empty((0, 0), np.bool_), np.empty((1, 0, 0))
        walk = partial(_walk, self.trees, bins, [limits.TABLE_DEPTH], totals, no_masks, nothing)
        work = bins.shape[1] * self.trees.size * 8
        list(workers.map(walk, workers.shares(bins.shape[1], work), work))
        first: Outputs = totals[0]
        return first

    def finished(self, totals: Outputs, trees: int | Floats) -> Outputs:
        if self.kind == "boosting":
            return link(totals.copy(), self.classes)
        with np.errstate(invalid="ignore"):
            return normalised(totals) if self.classes > 2 else totals / trees

    def shuffled(self, shuffle: Shuffle, workers: Workers, count: int, depth: int) -> Outputs:
        """A stage's outputs for the rows with each feature shuffled in turn, and then with none."""
        rows, features = shuffle.by_row.shape
        totals, trees = np.zeros((rows, features + 1, len(self.start))), self.trees.span(0, count)

        def walk(some: range) -> None:
            marks = np.zeros(features, np.int64)
            add_shuffled(trees, depth, shuffle, some.start, some.stop, totals, marks)

        work = rows * count * 40
        list(workers.map(walk, workers.shares(rows, work), work))
        totals[:, -1] += self.start
        totals[:, :-1] += totals[:, -1:]
        return self.finished(totals.T.reshape(len(self.start), -1), count)

    def cost(self, count: int, depth: int) -> int:
        """A stage's splits."""
        return int(self.trees.span(0, count).splits(depth).sum())


def _walk(
    trees: Trees,
    bins: Bins,
    depths: Sequence[int],
    totals: Totals,
    masks: Flags,
    masked: Totals,
    rows: range,
) -> None:
    scratch, stages = np.empty(BLOCK, np.uint32), np.array(depths, np.int64)
    add_trees(trees, bins, rows.start, rows.stop, stages, totals, masks, masked, scratch)


class Layer(NamedTuple):
    """A stack's second layer: a weighted sum of its members' outputs, or of their log-odds."""

    weights: Floats  # one for each member
    bias: Floats  # one for each output
    on_log_odds: bool

    def combined(self, members: Sequence[Outputs], classes: int) -> Outputs:
        margins = self.bias[:, None].repeat(members[0].shape[1], axis=1)
        for weight, outputs in zip(self.weights, members):
            margins += weight * (log_odds(outputs) if self.on_log_odds else outputs)
        return link(margins.clip(-LARGEST, LARGEST), classes)  # so that squares stay finite


def log_odds(probabilities: Outputs) -> Outputs:
    """The margins that `link` would turn into these."""
    logs: Outputs = np.log(probabilities.clip(0) + _LEAST_CHANCE)
    return logs if len(logs) > 1 else logs - np.log((1 - probabilities).clip(0) + _LEAST_CHANCE)


@dataclass
class Stack(Model):
    classes: int
    members: list[Ensemble]
    layer: Layer

    def predict(self, bins: Bins, workers: Workers) -> Outputs:
        outputs = [member.predict(bins, workers) for member in self.members]
        return self.layer.combined(outputs, self.classes)


def likeliest_class(outputs: Outputs, threshold: float = 0.5) -> Floats:
    """A tie goes to the first, which of two is the negative one. `threshold` is for two."""
    classes: Floats = outputs.argmax(axis=0) if len(outputs) > 1 else outputs[0] > threshold
    return classes.astype(np.float64)
