"""Whether a program's run on one request agrees with our reply."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from trees_service.checking.following import Follower
from trees_service.checking.programs import Program, Run
from trees_service.exact import operations
from trees_service.protocol import codec
from trees_service.protocol.call import Call, Json
from trees_service.protocol.errors import InvalidJson, NumericOverflow, ServiceError, pointer
from trees_service.service import dispatch

ABSENT = "(absent)"
_ERROR_STATUS = 2


class Failure(NamedTuple):
    kind: Literal["difference", "status", "crash", "junk", "hang"]
    request: Json
    message: str
    path: str = ""
    expected: Any = None
    got: Any = None
    output: str = ""  # the end of stderr, or the start of junk


class Judge:
    def __init__(self, program: Program, tolerance: float, exact: bool) -> None:
        self._program, self._tolerance, self._exact = program, tolerance, exact

    def warm_up(self) -> None:
        """Request models are built on first use, which threads should not race to do."""
        for name in ("tree", "bootstrap", "bagging", "boosting"):
            self._expected({"operation": name}, {})

    def failure(self, request: Json) -> Failure | None:
        run = self._program.run(codec.encode(request) + b"\n")
        errors = run.stderr.decode(errors="replace")
        if run.is_endless:
            return Failure("junk", request, "It prints without end.", output=_start(run))
        if run.status is None:
            message = f"It hangs: it had not ended after {self._program.seconds:g} s."
            return Failure("hang", request, message, output=errors)
        try:
            theirs = codec.decode(run.stdout)
        except InvalidJson:
            theirs = None
        if not isinstance(theirs, dict):
            if run.status:
                how = f"exit status {run.status}" if run.status > 0 else f"signal {-run.status}"
                return Failure("crash", request, f"It crashes, with {how}.", output=errors)
            message = (
                "It prints something other than one JSON object."
                if run.stdout
                else "It prints nothing."
            )
            return Failure("junk", request, message, output=_start(run))
        for path, expected, got in self._differences(self._expected(request, theirs), theirs, ""):
            return Failure("difference", request, f"It differs at {path}.", path, expected, got)
        if run.status != (status := _ERROR_STATUS * ("error" in theirs)):
            message = "Its reply is right, but not its exit status."
            return Failure("status", request, message, "", status, run.status, errors)
        return None

    def _expected(self, request: Json, theirs: Json) -> Json:
        try:
            reply = dispatch(request)
            if self._exact or next(self._differences(reply, theirs, ""), None) is None:
                return reply
            call = Call({key: request[key] for key in request if key != "operation"})
            call.choice_rule = Follower(theirs)
            return codec.plain_copy(getattr(operations, request.get("operation", "tree"))(call))
        except ServiceError as error:
            # Which sum overflows first depends on the order of adding.
            is_free = isinstance(error, NumericOverflow) and not self._exact and "error" in theirs
            return {"error": theirs["error"] if is_free else error.message}

    def _differences(self, ours: Any, theirs: Any, path: str) -> Iterator[tuple[str, Any, Any]]:
        if isinstance(ours, dict) and isinstance(theirs, dict):
            for key in dict.fromkeys([*(["error"] if "error" in theirs else []), *ours, *theirs]):
                pair = ours.get(key, ABSENT), theirs.get(key, ABSENT)
                yield from self._differences(*pair, path + pointer(key))
        elif isinstance(ours, list) and isinstance(theirs, list):
            for place in range(max(len(ours), len(theirs))):
                own, other = (one[place] if place < len(one) else ABSENT for one in (ours, theirs))
                yield from self._differences(own, other, f"{path}/{place}")
        elif not self._is_same(ours, theirs):
            yield path, ours, theirs

    def _is_same(self, ours: Any, theirs: Any) -> bool:
        """JSON has one kind of number, so 1 is 1.0; but a count or a seed has no tolerance."""
        if type(ours) not in (int, float) or type(theirs) not in (int, float):
            return type(ours) is type(theirs) and bool(ours == theirs)
        if isinstance(ours, int) and ours:
            return bool(ours == theirs)
        slack = self._tolerance * max(abs(ours), 1)
        return bool(ours - slack <= theirs <= ours + slack)


def _start(run: Run) -> str:
    return run.stdout[:300].decode(errors="replace")
