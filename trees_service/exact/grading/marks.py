"""The faults found in an answer, and the share of it that is right."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from trees_service.exact.contract.answers import Figure

if TYPE_CHECKING:
    from trees_service.exact.contract.grading_replies import Fault, FaultCode

NOISE = 1e-12  # of the largest target: what floating point may have cost a figure


class Marks:
    def __init__(self, tolerance: float) -> None:
        self.tolerance = tolerance
        self.faults: list[Fault] = []
        self.items = 0  # things that were judged, or should have been there to judge
        self.lost = 0
        self.earns = True  # not for optional or surplus work, or padding would raise the score

    def right(self) -> None:
        self.items += self.earns

    def wrong(
        self, path: str, code: FaultCode, message: str, expected: Any, worth: int = 1
    ) -> None:
        self.faults.append({"path": path, "code": code, "message": message, "expected": expected})
        self.items, self.lost = self.items + worth, self.lost + worth

    def is_close(self, given: float | None, expected: float, noise: float) -> bool:
        slack = self.tolerance + noise + 1e-9 * abs(expected)
        return given is not None and abs(given - expected) <= slack

    def figure(
        self, given: Figure, accepted: list[float], noise: float, code: FaultCode, hint: str
    ) -> None:
        """The first of `accepted` is the one to expect."""
        if any(self.is_close(given.value, one, noise) for one in accepted):
            self.right()
        else:
            self.wrong(given.path, code, hint, accepted[0])
