"""Running an experiment on each split of a dataset."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from trees_service.protocol.errors import LimitExceeded
from trees_service.table.contract.specs import Size
from trees_service.table.data.binned import BinnedSplit
from trees_service.table.data.dataset import Dataset
from trees_service.table.learners.problem import Problem
from trees_service.table.workers import Workers

P = TypeVar("P")
R = TypeVar("R")

_SIDE_BY_SIDE_CELLS = 2_000_000  # a larger split keeps all threads busy, and takes much memory


class Trial(NamedTuple):
    """One split, ready to learn from."""

    number: int
    data: BinnedSplit
    problem: Problem
    size: Size  # what defaults go by: its own, but with the same number of rows in every split

    @property
    def is_nested(self) -> bool:
        """Whether choices rest on folds of the training rows."""
        return "validation" not in self.data.parts


class Experiment(Generic[P]):
    """`plan` gives what one split is to do, and refuses if so many splits would pass a limit.

    If the request did not ask for folds, and they would pass one, the rows are held out once.
    """

    def __init__(self, data: Dataset, workers: Workers, plan: Callable[[Trial, int], P]) -> None:
        self.data, self._workers, self._plan = data, workers, plan
        try:
            self._begin()
        except LimitExceeded:
            asked = getattr(data.request.split, "is_open", False)
            if not (asked and data.division and data.division.folds):
                raise
            self.data = data.divided_by(data.division.held_out_once(), data.dependence)
            self._begin()

    def _begin(self) -> None:
        self.first = self._trial(0)
        self.plan = self._plan(self.first, len(self.data.splits))

    def _trial(self, number: int) -> Trial:
        binned = BinnedSplit(self.data, self.data.splits[number], self._workers)
        problem = Problem.of(binned, self._workers)
        rows = max(len(split.train) for split in self.data.splits)
        return Trial(number, binned, problem, problem.size._replace(rows=rows))

    def run(self, job: Callable[[Trial, P], R]) -> list[R]:
        def on_split(number: int) -> R:
            if not number:
                return job(self.first, self.plan)
            trial = self._trial(number)
            return job(trial, self._plan(trial, 1))

        numbers = range(len(self.data.splits))
        if self.first.data.bins.size > _SIDE_BY_SIDE_CELLS:
            return list(map(on_split, numbers))
        return self._workers.side_by_side(on_split, numbers)
