"""From margins, which boosting and stacking add up, to outputs."""

import numpy as np

from trees_service.table.arrays import Outputs


def logistic(margins: Outputs) -> Outputs:
    # The clip keeps exp finite; there the result is 0 to within 1e-304.
    probabilities: Outputs = 1 / (1 + np.exp(np.minimum(-margins, 700)))
    return probabilities


def normalised(weights: Outputs) -> Outputs:
    """Scaled so that each row's add up to 1. Added one by one, so a row ignores its neighbours."""
    shares: Outputs = weights / sum(weights)
    return shares


def softmax(margins: Outputs) -> Outputs:
    return normalised(np.exp(margins - margins.max(axis=0)))


def link(margins: Outputs, classes: int) -> Outputs:
    """`classes` is 0 for regression."""
    return margins if not classes else logistic(margins) if classes == 2 else softmax(margins)
