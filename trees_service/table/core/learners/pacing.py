"""Sharing boosting's rounds among threads."""

from functools import partial
from time import perf_counter

from trees_service.table.contract.specs import BoostingSpec
from trees_service.table.core.learners import costs
from trees_service.table.core.learners.booster import Booster
from trees_service.table.core.training_set import TrainingSet
from trees_service.table.workers import LARGE_TASK

_FIRST_RUN, _LONGEST_RUN = 3, 40  # in rounds
_TEAM_MEMBER_WORK = 100_000  # the least share of a tree that is worth a thread


class Pace:
    """Runs boosters a few rounds at a time: side by side, or a lone one with a team of threads.

    A team wastes time on a small table or a busy machine. So the first run is on one thread, each
    is timed, and a slower team is left out for a while. The trees are the same either way.
    """

    def __init__(self, data: TrainingSet, spec: BoostingSpec) -> None:
        self._workers, self._tree_work = data.workers, costs.tree_work(spec, data.size)
        useful = min(data.features // 2, self._tree_work // _TEAM_MEMBER_WORK)
        self._team = max(min(data.workers.threads, useful), 1)
        self._runs = 0
        self._next_team_run = 1
        self._seconds_alone = 0.0  # for a round

    def advance(self, boosters: list[Booster], most: int) -> int:
        """Returns the rounds taken, which depend on neither the threads nor the clock."""
        longest = _LONGEST_RUN if self._runs else _FIRST_RUN
        rounds = max(min(LARGE_TASK // self._tree_work, longest, most), 1)
        if len(boosters) == 1:
            self._advance_one(boosters[0], rounds)
        else:
            work = rounds * self._tree_work * len(boosters)
            list(self._workers.map(partial(Booster.advance, rounds=rounds), boosters, work))
        self._runs += 1
        return rounds

    def _advance_one(self, booster: Booster, rounds: int) -> None:
        members, start = self._team if self._runs >= self._next_team_run else 1, perf_counter()
        booster.advance(rounds, members)
        seconds = (perf_counter() - start) / rounds
        if members == 1:
            self._seconds_alone = seconds
        elif seconds > self._seconds_alone:
            self._next_team_run = self._runs + 2 + self._runs // 8
