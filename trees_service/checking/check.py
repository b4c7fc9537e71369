"""Trying every case on a program, several at a time, and shrinking the first that fails."""

import os
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from time import monotonic
from typing import NamedTuple

from trees_service.checking.cases import cases
from trees_service.checking.judging import Failure, Judge
from trees_service.checking.programs import Program
from trees_service.checking.shrinking import simpler
from trees_service.protocol.call import Json

_SHRINKING_SECONDS = 20
_MOST_JOBS = 8


class Outcome(NamedTuple):
    cases: int
    agreed: int  # before the first failure
    failure: Failure | None


def check(program: Program, tolerance: float, exact: bool) -> Outcome:
    judge, requests = Judge(program, tolerance, exact), cases(exact)
    judge.warm_up()
    agreed, failure = _first_failure(judge, program, requests)
    deadline = monotonic() + _SHRINKING_SECONDS
    # Each try of a program that hangs would take the whole timeout.
    while failure and failure.kind != "hang" and monotonic() < deadline:
        _, smaller = _first_failure(
            judge, program, simpler(failure.request), failure.kind, deadline
        )
        if smaller is None:
            break
        failure = smaller
    return Outcome(len(requests), agreed, failure)


def _first_failure(
    judge: Judge,
    program: Program,
    requests: Iterable[Json],
    kind: str | None = None,
    deadline: float = float("inf"),
) -> tuple[int, Failure | None]:
    """In the order given, whichever ends first; and how many came before it."""
    jobs, waiting, passed = min(os.cpu_count() or 1, _MOST_JOBS) + 1, iter(requests), 0
    with ThreadPoolExecutor(jobs) as pool:
        running: deque[Future[Failure | None]] = deque()
        while monotonic() < deadline:
            running += (
                pool.submit(judge.failure, one) for one in islice(waiting, jobs - len(running))
            )
            if not running:
                break
            if (failure := running.popleft().result()) and kind in (None, failure.kind):
                program.end_all()
                return passed, failure
            passed += 1
    return passed, None
