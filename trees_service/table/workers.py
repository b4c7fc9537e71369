"""Threads for compiled work, and progress through it."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from itertools import pairwise
from threading import Lock, get_ident
from typing import Self, TypeVar

from trees_service.protocol.call import Progress

T = TypeVar("T")
R = TypeVar("R")

# Steps of work, each under a nanosecond. A task of this size repays handing it to a thread, and
# one of the next size still ends soon enough for progress and Ctrl-C.
SMALL_TASK = 300_000
LARGE_TASK = 150_000_000
_REPORTING_SECONDS = 0.05


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Workers:
    """One request's threads. Results come in the order asked for, whatever their number."""

    def __init__(self, threads: int | None, report: Progress | None = None) -> None:
        cores = usable_cores()
        self._threads = min(threads or cores, cores)
        self._pool = ThreadPoolExecutor(self._threads)
        self._crew = ThreadPoolExecutor(self._threads)
        self._report, self._owner = report, get_ident()
        self._done = self._told = self._total = 0
        self._lock = Lock()
        self._jobs = 0  # of `side_by_side`, that have not finished
        self._abandoned = False

    @property
    def threads(self) -> int:
        """Those that the caller has to itself."""
        return max(self._threads // max(self._jobs, 1), 1)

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

    def side_by_side(self, job: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """For long jobs that use these workers themselves. The last ones get the idle threads."""
        if self._threads == 1 or len(items) == 1:
            return [job(item) for item in items]

        def run(item: T) -> R:
            try:
                return job(item)
            finally:
                with self._lock:
                    self._jobs -= 1

        self._jobs, lanes, results = len(items), ThreadPoolExecutor(self._threads), []
        try:
            for future in [lanes.submit(run, item) for item in items]:
                while not wait([future], _REPORTING_SECONDS).done:
                    self.advance(0)
                results.append(future.result())
        finally:  # after an error or Ctrl-C, the other jobs end at their next step
            self._abandoned = len(results) < len(items)
            lanes.shutdown(cancel_futures=True)
            self._jobs, self._abandoned = 0, False
        return results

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

    def stop_if_abandoned(self) -> None:
        """For long work that counts no steps."""
        if self._abandoned:
            raise CancelledError

    def advance(self, steps: int) -> None:
        """Count finished steps. At most a hundred are reported, on the request's own thread."""
        self.stop_if_abandoned()
        with self._lock:
            done = self._done = min(self._done + steps, self._total)
        is_listening = self._total and get_ident() == self._owner
        if self._report and is_listening and done * 100 // self._total > self._told:
            self._told = done * 100 // self._total
            self._report(done, self._total)

    def finish(self) -> None:
        """Steps are expected by estimate, so some may be left."""
        self.advance(self._total)
