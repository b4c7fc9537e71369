"""Running an experiment on each split of a dataset."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from trees_service.protocol.errors import LimitExceeded
from trees_service.table.contract.specs import Size
from trees_service.table.ingest.binned import BinnedSplit
from trees_service.table.ingest.dataset import Dataset
from trees_service.table.workers import Workers

P = TypeVar("P")
R = TypeVar("R")

_SIDE_BY_SIDE_CELLS = 2_000_000  # a larger split keeps all threads busy, and takes much memory


class BinnedFold(NamedTuple):
    """One split, ready to learn from."""

    number: int
    data: BinnedSplit
    size: Size  # what defaults go by: its own, but with the same number of rows in every split

    @property
    def is_nested(self) -> bool:
        """Whether choices rest on folds of the training rows."""
        return "validation" not in self.data.parts


class CrossValidation(Generic[P]):
    """`plan` gives what one split is to do, and refuses if so many splits would pass a limit.

    If folds were only the default, and they would pass one, the rows are held out once.
    """

    def __init__(
        self,
        data: Dataset,
        workers: Workers,
        plan: Callable[[BinnedFold, int], P],
        with_numbers: bool = False,
    ) -> None:
        self.data, self._workers, self._plan, self._with_numbers = data, workers, plan, with_numbers
        try:
            self._begin()
        except LimitExceeded:
            if not (data.may_hold_out_once and data.division and data.division.folds):
                raise
            self.data = data.divided_by(data.division.held_out_once(), data.dependence)
            self._begin()

    def _begin(self) -> None:
        self.first = self._fold(0)
        self.plan = self._plan(self.first, len(self.data.splits))

    def _fold(self, number: int) -> BinnedFold:
        binned = BinnedSplit(self.data, self.data.splits[number], self._workers, self._with_numbers)
        rows = max(len(split.train) for split in self.data.splits)
        return BinnedFold(number, binned, binned.size._replace(rows=rows))

    def run(self, job: Callable[[BinnedFold, P], R]) -> list[R]:
        def on_split(number: int) -> R:
            if not number:
                return job(self.first, self.plan)
            fold = self._fold(number)
            return job(fold, self._plan(fold, 1))

        numbers = range(len(self.data.splits))
        if self.first.data.rows.bins.size > _SIDE_BY_SIDE_CELLS:
            return list(map(on_split, numbers))
        return self._workers.side_by_side(on_split, numbers)
