"""The gradebook: the roster's own columns, and each student's score and status."""

from typing import Any

from trees_service.classroom.assignment import Roster
from trees_service.classroom.marking import MarkedSubmission
from trees_service.protocol.digits import short

_OWN_COLUMNS = ("score", "status")


def scaled(score: float, points: float) -> float:
    return round(score * points, 4 if points <= 1 else 2)


def written(score: float, points: float) -> str:
    return short(float(scaled(score, points)), 12)


def headings(roster: Roster) -> list[str]:
    """A roster's column that has the name of one of ours is kept under a longer one."""
    names = list(roster.columns)
    for place, name in enumerate(names):
        if name.casefold() in _OWN_COLUMNS:
            while name in names:
                name += " (roster)"
            names[place] = name
    return [*names, *_OWN_COLUMNS]


def gradebook(
    roster: Roster, results: list[MarkedSubmission], points: float
) -> list[tuple[str, list[Any]]]:
    rows = ([*roster.rows[one.student], written(one.score, points), one.status] for one in results)
    return list(zip(headings(roster), map(list, zip(*rows))))
