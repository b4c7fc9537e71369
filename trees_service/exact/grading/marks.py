"""The faults found in an answer, and the marks that each of its parts earns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from trees_service.exact.contract.answers import NODE_FIGURES, TOTALS, AnswerNumber

if TYPE_CHECKING:
    from trees_service.exact.contract.grading_replies import Fault, FaultCode, PartMarks

# What each part is worth. Choices carry most, so that bookkeeping alone cannot earn a pass.
_WEIGHTS = {
    "tree": {"firstSplit": 0.55, "laterSplits": 0.3, "leaves": 0.15},
    "bagging": {"splits": 0.8, "leaves": 0.1, "oobMetric": 0.1},
    "boosting": {"splits": 0.7, "leaves": 0.1, "predictions": 0.15, "loss": 0.05},
    "adaboost": {"splits": 0.65, "leaves": 0.05, "errors": 0.1, "alphas": 0.1, "weights": 0.1},
}
_ONE_SPLIT = {"firstSplit": 0.6, "leaves": 0.4}  # for a tree that can have no other
_WORKING = 0.2  # for figures at nodes, if they are asked for; the other parts share the rest
_UNASKED = 0.1  # the most that figures cost which were not asked for
CONVENTION = 0.1  # the most that one misread convention costs


class Scheme(NamedTuple):
    """How one answer is to be marked."""

    operation: str
    asked: Collection[str]  # the figures that must be given
    tolerance: float
    complete: bool  # whether what is left out is a fault
    noise: float  # what floating point may have cost a figure on the scale of the targets
    has_later_splits: bool  # whether the settings allow any

    @property
    def rounding(self) -> float:
        """How far a figure is moved by rounding it to the decimals that the tolerance expects."""
        return self.tolerance / 10


class AnswerLocation(NamedTuple):
    path: str  # into the answer
    where: object  # for a person; it is put into words only if there is a fault


class Marks:
    def __init__(self, scheme: Scheme, conventions: Collection[FaultCode] = ()) -> None:
        self.scheme = scheme
        self.conventions = conventions  # those by which the answer is being read
        self.faults: list[Fault] = []
        self.penalty = 0.0  # for those conventions
        self.not_due: set[str] = set()  # totals that this answer's model does not have
        self._skipped: set[str] = set()
        self._right, self._lost = Counter[str](), Counter[str]()

    def part_for(self, figure: str) -> str:
        if figure not in self.scheme.asked:
            return "unasked"
        return "working" if figure in NODE_FIGURES else figure

    def right(self, part: str, count: int = 1) -> None:
        self._right[part] += count

    def lose(self, part: str, count: int = 1) -> None:
        self._lost[part] += count

    def leave_out(self, parts: Collection[str]) -> None:
        """Parts that the answer lacks earn nothing; or if it need not be complete, do not count."""
        for part in parts:
            self._right[part], self._lost[part] = 0, 1
        if not self.scheme.complete:
            self._skipped.update(parts)

    def fault(
        self, place: AnswerLocation, code: FaultCode, message: str, expected: Any = None
    ) -> None:
        path, where = place
        self.faults.append(
            {
                "path": path,
                "where": str(where),
                "code": code,
                "message": message,
                "expected": expected,
            }
        )

    def wrong(
        self, part: str, place: AnswerLocation, code: FaultCode, message: str, expected: Any = None
    ) -> None:
        self.lose(part)
        self.fault(place, code, message, expected)

    def count(self, *codes: str) -> int:
        return sum(fault["code"] in codes for fault in self.faults)

    def blank(self, part: str, place: AnswerLocation, expected: Any = None, count: int = 1) -> bool:
        """Whether it counts against the answer."""
        if counts := self.scheme.complete and part != "unasked":
            self.lose(part, count)
            self.fault(place, "unanswered", "This was left blank.", expected)
        return counts

    def has_slips(self) -> bool:
        """Whether something that was given is wrong."""
        return any(fault["code"] != "unanswered" for fault in self.faults)

    def is_close(self, given: float | None, expected: float, noise: float = 0) -> bool:
        slack = self.scheme.tolerance + noise + 1e-9 * abs(expected) + 1e-15
        return given is not None and abs(given - expected) <= slack

    def figure(
        self,
        part: str,
        given: AnswerNumber,
        where: object,
        accepted: Sequence[float],
        noise: float,
        complaint: tuple[FaultCode, str],
        earns: bool = True,
    ) -> None:
        """The first of `accepted` is the one to expect."""
        place = AnswerLocation(given.path, where)
        if given.value is None:
            self.blank(part, place, accepted[0])
        elif any(self.is_close(given.value, one, noise) for one in accepted):
            self.right(part, earns)
        else:
            self.wrong(part, place, *complaint, accepted[0])

    def figures_by_row(
        self,
        part: str,
        given: list[AnswerNumber],
        ids: list[str],
        lead: str,
        expected: list[float],
        noise: float,
        complaint: tuple[FaultCode, str],
    ) -> None:
        """Several rows that are off make one fault, which names them after `lead`."""
        rows = range(len(ids))
        blank = [row for row in rows if given[row].value is None]
        wrong = [row for row in rows if not self.is_close(given[row].value, expected[row], noise)]
        self.right(part, len(ids) - len(wrong))
        for some in filter(None, (blank, [row for row in wrong if row not in blank])):
            *first, last = (ids[row] for row in some)
            where = f"{lead}rows {', '.join(first)} and {last}" if first else f"{lead}row {last}"
            path = given[some[0]].path
            place = AnswerLocation(path.rpartition("/")[0] if first else path, where)
            told = expected if first else expected[some[0]]
            if some is blank:
                self.blank(part, place, told, len(some))
            else:
                self.lose(part, len(some))
                self.fault(place, *complaint, told)

    def parts(self) -> dict[str, PartMarks]:
        operation, asked = self.scheme.operation, self.scheme.asked
        is_stump = operation == "tree" and not self.scheme.has_later_splits
        weights = {
            part: weight
            for part, weight in (_ONE_SPLIT if is_stump else _WEIGHTS[operation]).items()
            if part not in self._skipped and (part in asked or part not in TOTALS[operation])
        }
        working = _WORKING * (
            "working" not in self._skipped and any(f in asked for f in NODE_FIGURES)
        )
        total = sum(weights.values())
        weights = {part: weight * (1 - working) / total for part, weight in weights.items()}
        weights |= {"working": working} if working else {}
        parts: dict[str, PartMarks] = {
            part: _rounded(weight * (1 - self._share_lost(part)), weight)
            for part, weight in weights.items()
        }
        costs = {"unasked": _UNASKED * self._share_lost("unasked"), "conventions": self.penalty}
        return parts | {part: _rounded(-own, 0) for part, own in costs.items() if own}

    def _share_lost(self, part: str) -> float:
        return self._lost[part] and self._lost[part] / (self._lost[part] + self._right[part])

    def score(self) -> float:
        if not self.faults and not self.penalty:
            return 1.0
        lost = sum(part["possible"] - part["earned"] for part in self.parts().values())
        return max(round(1 - lost, 10), 0.0)


def _rounded(earned: float, possible: float) -> PartMarks:
    """So that 0.1 + 0.2 is shown as 0.3."""
    return {"earned": round(earned, 12), "possible": round(possible, 12)}
