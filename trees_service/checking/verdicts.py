"""What can come of one request, and what a judge of requests must provide."""

from collections.abc import Iterable
from math import isfinite
from typing import Any, Literal, NamedTuple, Protocol

from trees_service.checking.programs import Run
from trees_service.protocol import codec
from trees_service.protocol.call import Json
from trees_service.protocol.errors import InvalidJson

_SHOWN_BYTES = 300


class Failure(NamedTuple):
    kind: Literal["difference", "fault", "shape", "refusal", "status", "crash", "junk", "hang"]
    request: Json
    message: str
    path: str = ""
    expected: Any = None
    got: Any = None
    output: str = ""  # the end of stderr, or the start of stdout
    where: str = ""  # a fault's place, in words
    code: str = ""  # a fault's kind, as `grade` names it

    def as_json(self) -> Json:
        return self._asdict() | {"got": _writable(self.got)}


class Agreement(NamedTuple):
    by_tie_break: bool = False  # whether the program broke a tie in another way than ours


class Judge(Protocol):
    def requests(self) -> Iterable[Json]: ...

    def simpler(self, request: Json) -> Iterable[Json]:
        """Requests that are just as fair to ask, the boldest first."""

    def verdict(self, request: Json, reply: Json, run: Run) -> Failure | Agreement: ...


def reply_in(run: Run, request: Json, timeout: float) -> Json | Failure:
    """The one JSON object that the program printed, or why there is none."""
    errors = run.stderr.decode(errors="replace")
    if run.is_endless:
        return Failure("junk", request, "It prints without end.", output=start_of(run))
    if run.status is None:
        message = f"It hangs: it had not ended after {timeout:g} s."
        return Failure("hang", request, message, output=errors)
    try:
        reply = codec.decode(run.stdout)
    except InvalidJson:
        reply = None
    if isinstance(reply, dict):
        return reply
    if run.status:
        how = f"exit status {run.status}" if run.status > 0 else f"signal {-run.status}"
        return Failure("crash", request, f"It crashes, with {how}.", output=errors)
    what = "something other than one JSON object" if run.stdout else "nothing"
    return Failure("junk", request, f"It prints {what}.", output=start_of(run))


def wrong_status(run: Run, request: Json, due: int) -> Failure | None:
    if run.status == due:
        return None
    message, errors = "Its reply is right, but not its exit status.", run.stderr
    return Failure("status", request, message, "", due, run.status, errors.decode(errors="replace"))


def start_of(run: Run) -> str:
    return run.stdout[:_SHOWN_BYTES].decode(errors="replace") + "…" * bool(
        run.stdout[_SHOWN_BYTES:]
    )


def _writable(value: Any) -> Any:
    """A program can print numbers that we cannot write, such as NaN. Those become text."""
    if isinstance(value, dict):
        return {key: _writable(one) for key, one in value.items()}
    if isinstance(value, list):
        return list(map(_writable, value))
    is_odd = (
        not isfinite(value)
        if isinstance(value, float)
        else type(value) is int and abs(value) >= 2**63
    )
    return str(value) if is_odd else value
