"""Several threads growing one tree.

Each member runs the whole grower on its own copy of the tree and rows, but counts and searches only
its share of the features. At each node they post their best splits, meet, and all take the best.
Meetings are too frequent to sleep through, so a member waits by spinning. One thread is a team of
one, and any team grows the same tree.
"""

import ctypes
import sys
from typing import Annotated, NamedTuple, Self

import numpy as np

from trees_service.table.arrays import Bytes, Integers, Records
from trees_service.table.compiled import helper
from trees_service.table.core.grower.inputs import PAIR, BinnedTable
from trees_service.table.core.grower.instructions import call, observe, publish

_SPINS = 200_000  # about a tenth of a millisecond; then the core is offered to other threads
_APART = 16  # words between members' counters, so that each has a cache line

if sys.platform == "win32":
    _yield_core = ctypes.windll.kernel32.SwitchToThread
else:
    _yield_core = ctypes.CDLL(None).sched_yield
_YIELD_ADDRESS = ctypes.cast(_yield_core, ctypes.c_void_p).value or 0

# Where a posted split sends a bin. The grower settles the side of those that the node lacks.
LEFT, RIGHT, UNSEEN = range(3)

SPLIT = np.dtype(
    [
        ("merit", np.float64),  # the gain, less the cost of its levels
        ("gain", np.float64),
        ("turn", np.int64),  # its feature's place in the search, which settles ties; -1 for none
        ("feature", np.int64),
        ("cut", np.int64),  # for a number: the last bin that goes left
        ("missing_side", np.int64),  # for a number: LEFT, RIGHT or UNSEEN
    ]
)


class Team(NamedTuple):
    member: int
    meetings: Integers  # how many each member has come to
    # The posts. Each member uses two in turn, so that it never overwrites one that is being read.
    splits: Annotated[Records, 1, SPLIT]
    left_sums: Annotated[Records, 2, PAIR]  # by output
    level_sets: Annotated[Bytes, 2]
    yield_address: int

    @classmethod
    def of(cls, members: int, table: BinnedTable, outputs: int) -> Self:
        return cls(
            0,
            np.zeros(members * _APART, np.int64),
            np.empty(2 * members, SPLIT),
            np.empty((2 * members, outputs), PAIR),
            np.empty((2 * members, table.bin_counts.max()), np.uint8),
            _YIELD_ADDRESS,
        )

    def seat(self, member: int) -> Self:
        return self._replace(member=member)


@helper
def share_of(team: Team, count: int) -> tuple[int, int]:
    """This member's stretch of `range(count)`."""
    members = len(team.meetings) // _APART
    return count * team.member // members, count * (team.member + 1) // members


@helper
def next_post(team: Team) -> int:
    return int(2 * team.member + team.meetings[team.member * _APART] % 2)


@helper
def meet(team: Team) -> None:
    number = team.meetings[team.member * _APART] + 1
    publish(team.meetings, team.member * _APART, number)
    for other in range(0, len(team.meetings), _APART):
        spins = 0
        while observe(team.meetings, other) < number:
            spins += 1
            if spins > _SPINS:
                call(team.yield_address)


@helper
def best_post(team: Team, own: int) -> int:
    """Meet, and return the post of the first best split."""
    meet(team)
    best = own
    for post in range(own % 2, len(team.splits), 2):
        ours, theirs = team.splits[best], team.splits[post]
        if (theirs["merit"], ours["turn"]) > (ours["merit"], theirs["turn"]):
            best = post
    return best
