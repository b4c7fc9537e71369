"""Whether a program's whole reply to a request of the reference protocol agrees with ours."""

from collections.abc import Iterator
from typing import Any

from trees_service.checking import shrinking
from trees_service.checking.cases import cases
from trees_service.checking.following import Follower
from trees_service.checking.programs import Run
from trees_service.checking.verdicts import Agreement, Failure, wrong_status
from trees_service.exact import operations
from trees_service.protocol import codec
from trees_service.protocol.call import Call, Json
from trees_service.protocol.errors import ServiceError, pointer
from trees_service.service import dispatch

ABSENT = "(absent)"
_ERROR_STATUS = 2


class ReplyJudge:
    def __init__(self, tolerance: float, exact: bool) -> None:
        self._tolerance, self._exact = tolerance, exact

    def requests(self) -> list[Json]:
        return cases(self._exact)

    def simpler(self, request: Json) -> Iterator[Json]:
        return shrinking.simpler(request)

    def verdict(self, request: Json, reply: Json, run: Run) -> Failure | Agreement:
        expected, is_followed = self._expected(request, reply)
        for path, ours, got in self._differences(expected, reply, ""):
            return Failure("difference", request, f"It differs at {path}.", path, ours, got)
        status = _ERROR_STATUS * ("error" in reply)
        return wrong_status(run, request, status) or Agreement(is_followed)

    def _expected(self, request: Json, theirs: Json) -> tuple[Json, bool]:
        """Our reply, and whether it had to be grown along the program's choices."""
        try:
            reply = dispatch(request)
            if self._exact or next(self._differences(reply, theirs, ""), None) is None:
                return reply, False
            call = Call({key: request[key] for key in request if key != "operation"})
            call.choice_rule = Follower(theirs)
            operation = getattr(operations, request.get("operation", "tree"))
            return codec.plain_copy(operation(call)), True
        except ServiceError as error:
            wording = theirs.get("error")
            is_free = not self._exact and isinstance(wording, str) and wording
            return {"error": wording if is_free else error.message}, False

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
