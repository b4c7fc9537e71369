"""Sharing boosting's rounds among threads."""

from functools import partial
from time import perf_counter

from trees_service.table.contract import budget
from trees_service.table.contract.specs import BoostingSpec
from trees_service.table.learners.booster import Booster
from trees_service.table.learners.problem import Problem
from trees_service.table.workers import LARGE_TASK

_RUN = 40  # the most rounds at a time
_FIRST_RUN = 3
_TEAM_MEMBER_WORK = 100_000  # the least share of a tree that is worth a thread


class Pace:
    """Runs boosters a few rounds at a time: side by side, or a lone one with a team of threads.

    A team wastes time on a small table or a busy machine. So each run is timed, and a team that
    is slower than one thread is left out for a while. The trees are the same either way.
    """

    def __init__(self, problem: Problem, spec: BoostingSpec) -> None:
        self._workers, self._tree_work = problem.workers, budget.tree_work(spec, problem.size)
        useful = min(problem.features // 2, self._tree_work // _TEAM_MEMBER_WORK)
        self._team = max(min(problem.workers.threads, useful), 1)
        self._alone = float("inf")  # the seconds that a round last took on one thread
        self._rest, self._runs_alone = 1, 1

    def advance(self, boosters: list[Booster], most: int) -> int:
        """Returns the rounds taken, which depend on the table and on `most` alone."""
        rounds = max(min(LARGE_TASK // self._tree_work, most, _RUN), 1)
        if len(boosters) > 1:
            work = rounds * self._tree_work * len(boosters)
            list(self._workers.map(partial(Booster.advance, rounds=rounds), boosters, work))
            return rounds
        done = 0
        while done < rounds:
            members, start = 1 if self._runs_alone else self._team, perf_counter()
            is_first = self._team > 1 and self._alone == float("inf")
            some = min(rounds, _FIRST_RUN) if is_first else rounds - done
            boosters[0].advance(some, members)
            seconds, done = (perf_counter() - start) / some, done + some
            if members == 1:
                self._alone, self._runs_alone = seconds, max(self._runs_alone - 1, 0)
            elif seconds > self._alone:
                self._runs_alone, self._rest = self._rest, 2 * self._rest
        return rounds
