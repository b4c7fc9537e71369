"""Threads for compiled work, and progress through it."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import Self, TypeVar

from trees_service.protocol.call import Progress

T = TypeVar("T")
R = TypeVar("R")

# Steps of work, each under a nanosecond. A task of this size repays handing it to a thread, and
# one of the next size still ends soon enough for progress and Ctrl-C.
SMALL_TASK = 300_000
LARGE_TASK = 150_000_000


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Workers:
    """One request's threads. Results come in the order asked for, whatever their number."""

    def __init__(self, threads: int | None, report: Progress | None = None) -> None:
        self.threads = min(threads or usable_cores(), usable_cores())
        self._pool = ThreadPoolExecutor(self.threads)
        self._crew = ThreadPoolExecutor(self.threads)
        self._report = report
        self._done = self._total = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)
        self._crew.shutdown()

    def map(self, task: Callable[[T], R], items: Iterable[T], work: float) -> Iterator[R]:
        """`work` is that of all the tasks together. A task must not use these workers itself."""
        items = list(items)
        alone = self.threads == 1 or len(items) == 1 or work < 2 * SMALL_TASK
        return map(task, items) if alone else self._pool.map(task, items)

    def all_at_once(self, tasks: Sequence[Callable[[], R]]) -> R:
        """Run tasks that wait for one another, at most one a thread. Returns the first's result.

        All must start or none, so they are led from a thread that Ctrl-C does not reach.
        """
        go: Future[bool] = Future()

        def when_told(task: Callable[[], R]) -> None:
            if go.result():
                task()

        def lead() -> R:
            others = []
            try:
                for task in tasks[1:]:
                    others.append(self._crew.submit(when_told, task))
            finally:
                go.set_result(len(others) == len(tasks) - 1)
            result = tasks[0]()
            for other in others:
                other.result()
            return result

        return self._pool.submit(lead).result() if len(tasks) > 1 else tasks[0]()

    def shares(self, count: int, work: float) -> list[range]:
        """`range(count)` cut into tasks of a good size."""
        tasks = max(int(work // LARGE_TASK), min(int(work // SMALL_TASK), 2 * self.threads), 1)
        tasks = min(-(-tasks // self.threads) * self.threads if tasks > 1 else 1, max(count, 1))
        return [range(*ends) for ends in pairwise(n * count // tasks for n in range(tasks + 1))]

    def expect(self, steps: int) -> None:
        self._total += steps

    def advance(self, steps: int) -> None:
        """Count finished steps, on the request's own thread. At most a hundred are reported."""
        before, self._done = self._done, min(self._done + steps, self._total)
        if (
            self._report
            and self._total
            and self._done * 100 // self._total > before * 100 // self._total
        ):
            self._report(self._done, self._total)
