"""A prediction interval, from the errors of models on training rows that they never saw.

A second booster learns the size of those errors. Each error is divided by the size that was
expected for it, again by a booster that never saw the row. Quantiles of these ratios then say how
many sizes to go below and above a prediction. This is conformal prediction. The quantiles are
taken apart for low and for high predictions, since noise is often skewed at one end only.
"""

from dataclasses import replace
from math import ceil

import numpy as np

from trees_service.protocol.errors import InvalidTable
from trees_service.table.arrays import Floats, Integers
from trees_service.table.contract.specs import BoostingSpec, Size
from trees_service.table.core.encoder import Encoder
from trees_service.table.core.learners.boosting import train_boosting
from trees_service.table.core.model.interval import PredictionInterval, noise_scale
from trees_service.table.core.observations import Observations
from trees_service.table.core.quantiles import weighted_quantile
from trees_service.table.core.training_set import TrainingSet

_MOST_BANDS = 8
_MISSES_IN_A_BAND = 16  # rows expected outside the interval; with fewer its ends are unsteady
_FEWEST_IN_A_BAND = 120
_LEAST_SIZE = 1e-3  # of the mean error, so that rows with no error leave every spread positive
_WILDEST = 0.995  # larger errors are capped at this quantile for the booster, which they would lead


def spread_spec(size: Size) -> BoostingSpec:
    """Sizes of errors are noisy and change slowly, so they get shallow trees and large leaves."""
    settings = {"maxDepth": 3, "minLeaf": min(ceil(size.rows / 25), 40), "rate": 0.1, "folds": 4}
    spec = BoostingSpec.model_validate({"kind": "boosting", "loss": "poisson", **settings})
    return spec.filled(size, "")


def fewest_rows(share: float) -> int:
    """That must be held out, for one to be expected beyond each end."""
    return ceil(2 / (1 - share) - 1 - 1e-9)


def calibrated(data: TrainingSet, out_of_fold: Floats, share: float) -> PredictionInterval:
    """`out_of_fold` has an output for each training row, or NaN."""
    known = (~np.isnan(out_of_fold)).nonzero()[0]
    observed = data.observed.take(known)
    predicted = observed.expected(out_of_fold[known][None])[0]
    errors = (observed.targets - predicted) / noise_scale(observed.exposure)
    sizes = abs(errors).clip(max=weighted_quantile(abs(errors), None, _WILDEST) or None)
    sizes += _LEAST_SIZE * sizes.mean()
    free = Encoder([replace(feature, direction=0) for feature in data.encoder.features])
    sized = replace(data.only(known), encoder=free, observed=Observations(sizes, observed.weights))
    trained = train_boosting(sized, spread_spec(sized.size))

    rows = np.concatenate([held.rows for held in trained.held_out])
    if len(rows) < fewest_rows(share):
        problem = f"An interval of {share:g} needs {fewest_rows(share):,} rows that were held out"
        raise InvalidTable(f"{problem}, and there are {len(rows):,}.", "/interval")
    spreads = [
        one.model.predict(sized.encoded.take(one.rows), data.workers)[0] for one in trained.held_out
    ]
    ratios = Observations(errors[rows] / np.concatenate(spreads), sized.observed.take(rows).weights)
    bands = _bands(predicted[rows], ratios.effective_rows, share)
    middles = np.array([np.median(predicted[rows[band]]) for band in bands])
    lower, upper = np.transpose([_ends(ratios.take(band), share) for band in bands])
    floor = 0.0 if data.observed.targets.min() >= 0 else None
    return PredictionInterval(share, trained.model, middles, lower, upper, floor)


def _bands(predicted: Floats, rows: float, share: float) -> list[Integers]:
    """Runs of about as many rows each, by rising prediction. Equal predictions stay together."""
    fewest = max(_MISSES_IN_A_BAND / (1 - share), _FEWEST_IN_A_BAND)
    count, order = min(max(int(rows // fewest), 1), _MOST_BANDS), predicted.argsort(kind="stable")
    ascending, starts = predicted[order], [0]
    for start in ascending.searchsorted(ascending[np.arange(1, count) * len(order) // count]):
        if min(start - starts[-1], len(order) - start) >= fewest / 2:
            starts.append(int(start))
    return np.split(order, starts[1:])


def _ends(ratios: Observations, share: float) -> tuple[float, float]:
    """As many rows lie beyond one as beyond the other, unless that would leave 0 outside."""
    step = 0.5 / ratios.effective_rows  # a new row falls outside a sample's quantiles more often
    share = min(share * (1 + 2 * step), 1)
    below_zero = ratios.mean(ratios.targets < 0)
    first = min(max((1 - share) / 2, below_zero - share), below_zero)
    lower, upper = (
        weighted_quantile(ratios.targets, ratios.weights, at) for at in (first, first + share)
    )
    return min(lower, 0), max(upper, 0)
