"""What a learner returns."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from trees_service.table.arrays import Floats, Integers
from trees_service.table.core.model.models import Member


class HeldOut(NamedTuple):
    """A model like the one trained, and the training rows that it never saw."""

    model: Member
    rows: Integers


class PruningPath(NamedTuple):
    """Each size of a tree, the largest first. Errors are mean squared ones."""

    alphas: Floats
    leaves: Integers
    train_errors: Floats
    errors: Floats  # cross-validated
    chosen: int


class TrainedModel(NamedTuple):
    model: Member
    held_out: Sequence[HeldOut] = ()  # if training made them anyway
    pruning_path: Callable[[], PruningPath] | None = None  # worked out only if it is shown
    warnings: Sequence[str] = ()
