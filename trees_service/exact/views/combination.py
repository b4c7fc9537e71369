"""How an ensemble's trees make one prediction. It is plain data, so that NumPy need not load."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

TIED_VOTE = 1e-12  # alphas that cancel to within this are a tie


class Combination(NamedTuple):
    kind: Literal["majority", "mean", "sum", "logOdds", "weightedVote"]
    factors: Sequence[float] = ()  # for a sum, each tree's rate; for a weighted vote, its alpha
    start: float | None = None  # the prediction before any tree
    has_scores: bool = True  # not if an alpha is infinite
