"""Trying every request on a program, counting what agrees, and shrinking what does not."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic

from trees_service.checking.programs import Program, Run
from trees_service.checking.verdicts import Agreement, Failure, Judge, reply_in
from trees_service.exact.contract import defaults
from trees_service.protocol import codec
from trees_service.protocol.call import Json
from trees_service.protocol.errors import InvalidRequest

# The last holds the requests that name no real operation, and must be refused.
_GROUPS = ("tree", "bootstrap", "bagging", "boosting", "unknown")
_SHRINKING_SECONDS = 20  # for all the operations together
# An operation is given up once its runs without a reply have taken this many timeouts in all.
_PATIENCE, _PATIENCE_IF_NEVER_REPLIED = 10, 3
_NO_REPLY = ("hang", "crash", "junk")


@dataclass
class Tally:
    cases: int
    agreed: int = 0
    by_tie_break: int = 0  # of those that agreed
    not_run: int = 0
    failure: Failure | None = None

    def as_json(self) -> Json:
        return {
            "cases": self.cases,
            "agreed": self.agreed,
            "byTieBreak": self.by_tie_break,
            "notRun": self.not_run,
            "failure": self.failure and self.failure.as_json(),
        }


def check(
    program: Program, judge: Judge, only: Collection[str] = (), criteria: Collection[str] = ()
) -> Json:
    """The totals with the smallest failure of all, and the same for each of `operations`."""
    wanted = (one for one in judge.requests() if not criteria or _criterion(one) in criteria)
    requests = sorted(wanted, key=_size)
    groups = {name: [one for one in requests if _group(one) == name] for name in _GROUPS}
    tallies = {
        name: _tally(program, judge, own)
        for name, own in groups.items()
        if own and (name in only or not only)
    }
    if not tallies:
        raise InvalidRequest("No request has one of those operations and one of those criteria.")
    failures = {name: one.failure for name, one in tallies.items() if one.failure}
    for name, failure in failures.items():
        smallest = _shrunk(program, judge, failure, _SHRINKING_SECONDS / len(failures))
        tallies[name].failure = failures[name] = smallest
    total = Tally(
        sum(one.cases for one in tallies.values()),
        sum(one.agreed for one in tallies.values()),
        sum(one.by_tie_break for one in tallies.values()),
        sum(one.not_run for one in tallies.values()),
        min(failures.values(), key=lambda one: _size(one.request), default=None),
    )
    return total.as_json() | {"operations": {name: one.as_json() for name, one in tallies.items()}}


def _size(request: Json) -> int:
    return len(codec.encode(request))


def _criterion(request: Json) -> str:
    options = request.get("options", defaults.OPTIONS)
    return str(options.get("criterion")) if isinstance(options, dict) else ""


def _group(request: Json) -> str:
    name: str = request.get("operation", "tree")
    return name if name in _GROUPS else "unknown"


def _tally(program: Program, judge: Judge, requests: list[Json]) -> Tally:
    tally = Tally(len(requests), not_run=len(requests))
    wasted, patience = 0.0, _PATIENCE_IF_NEVER_REPLIED
    with _verdicts(program, judge, requests) as verdicts:
        for verdict, run in verdicts:
            tally.not_run -= 1
            if isinstance(verdict, Agreement):
                tally.agreed += 1
                tally.by_tie_break += verdict.by_tie_break
            else:
                tally.failure = tally.failure or verdict
            if isinstance(verdict, Agreement) or verdict.kind not in _NO_REPLY:
                patience = _PATIENCE
                continue
            wasted += program.seconds if verdict.kind == "hang" else run.seconds
            if round(wasted / program.seconds, 6) >= patience:
                break
    return tally


def _shrunk(program: Program, judge: Judge, failure: Failure, seconds: float) -> Failure:
    deadline = monotonic() + seconds
    # Each try of a program that hangs would take the whole timeout.
    while failure.kind != "hang":
        with _verdicts(program, judge, judge.simpler(failure.request)) as verdicts:
            for verdict, _ in verdicts:
                if monotonic() > deadline:
                    return failure
                if isinstance(verdict, Failure) and verdict.kind == failure.kind:
                    failure = verdict
                    break
            else:
                break
    return failure


@contextmanager
def _verdicts(
    program: Program, judge: Judge, requests: Iterable[Json]
) -> Iterator[Iterator[tuple[Failure | Agreement, Run]]]:
    def judged(request: Json, run: Run) -> tuple[Failure | Agreement, Run]:
        reply = reply_in(run, request, program.seconds)
        return reply if isinstance(reply, Failure) else judge.verdict(request, reply, run), run

    listed = list(requests)
    with program.runs(codec.encode(one) + b"\n" for one in listed) as runs:
        yield map(judged, listed, runs)
