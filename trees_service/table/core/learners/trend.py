"""A steady trend in time, which trees alone would hold at its last level."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from trees_service.table.arrays import Floats, Integers
from trees_service.table.contract.specs import LinearSpec
from trees_service.table.core.encoder import EncodedRows, Encoder, Feature
from trees_service.table.core.learners.linear import train_linear
from trees_service.table.core.losses import loss_for
from trees_service.table.core.model.linear import LinearModel
from trees_service.table.core.model.terms import NO_BOUNDS, summed
from trees_service.table.core.training_set import TrainingSet
from trees_service.table.draws import shuffled

# In standard errors. About one random walk in twenty-five is as steady as the first.
_STEADY, _LIKELY = 4.5, 2.0
_STILL = 0.4  # of its usual pace, in the last quarter; a slower trend has ended
_PERIODS, _FEWEST_PERIODS, _FEWEST_IN_A_PERIOD = 12, 6, 2
_ENOUGH_ROWS = 20_000  # to judge steadiness by
_YEAR, _NEARLY_TWO_YEARS, _MOST_WAVES = 365.2425, 690, 3
_LEAST_SWING = 0.3  # of a wave over the rows; yearly figures all fall at one point of it
_PENALTY = 1e-3  # only enough to keep a slope finite


class Trend(NamedTuple):
    """A straight line in one feature, on the scale of the link of a `loss`."""

    data: TrainingSet
    feature: int
    loss: str | None = None
    quantile: float | None = None

    def line(self, rows: Integers) -> LinearModel:
        """Fitted to these rows alone."""
        assert self.data.encoded.numbers is not None
        times = self.data.encoded.numbers[self.feature].take(rows)
        model, _ = self._fitted(rows, [times, *self._seasons(times)])
        return replace(
            model, terms=[model.terms[0]._replace(feature=self.feature, bounds=NO_BOUNDS)]
        )

    def is_steady(self) -> bool:
        """Enough to carry on. Until seasons have come twice, a bend could pass for one."""
        return self._score(_NEARLY_TWO_YEARS) > _STEADY

    def is_likely(self) -> bool:
        """Enough to warn of."""
        return self._score(_YEAR) > _LIKELY

    def _score(self, span_for_seasons: float) -> float:
        """The whole rise or fall, over what its uneven steps from period to period could add up to.

        A random walk has a straight line through it too, but its steps do not agree on a direction.
        One shift of the level scores about 1, and a trend that has ended scores 0.
        """
        data, bins = self.data, self.data.encoded.bins[self.feature]
        rows = bins.nonzero()[0]
        if len(rows) > _ENOUGH_ROWS:
            rows = np.sort(rows.take(shuffled(len(rows), 0)[:_ENOUGH_ROWS]))
        if len(rows) < _FEWEST_PERIODS * _FEWEST_IN_A_PERIOD:
            return 0.0
        times = data.encoder.features[self.feature].middles.take(bins.take(rows))
        count = min(_PERIODS, len(rows) // _FEWEST_IN_A_PERIOD)
        places = np.sort(times).searchsorted(times) * count // len(rows)
        periods = [places == place for place in np.unique(places)]
        if len(periods) < _FEWEST_PERIODS:
            return 0.0
        loss, observed = loss_for(data.classes, self.loss, self.quantile), data.fitted_to.take(rows)
        levels = np.array([loss.start(observed.take(period)) for period in periods])
        if np.ptp(times) >= span_for_seasons and (waves := self._seasons(times)):
            model, encoded = self._fitted(rows, [times, *waves])
            seasons = summed(0 * model.start, model.terms[1:], encoded)
            levels -= [seasons[:, period].mean(axis=1) for period in periods]
        return _steadiness(
            np.array([(times[one] / abs(times).max()).mean() for one in periods]), levels
        )

    def _seasons(self, times: Floats) -> list[Floats]:
        """Smooth yearly waves, which would tilt the line; more of them with more years.

        A free level for each month would do too much: it can make one shift look like a slope.
        """
        if self.data.encoder.features[self.feature].kind != "date":
            return []
        angles, years = times * (2 * np.pi / _YEAR), int(np.ptp(times) / _YEAR)
        waves = [
            shape(angles * count)
            for count in range(1, min(years, _MOST_WAVES) + 1)
            for shape in (np.sin, np.cos)
        ]
        return [wave for wave in waves if wave.std() > _LEAST_SWING]

    def _fitted(self, rows: Integers, columns: list[Floats]) -> tuple[LinearModel, EncodedRows]:
        """To the times and then any seasons; and those as the model reads them."""
        data, numbers = self.data, np.array(columns)
        seasons = [Feature("season", "number")] * (len(columns) - 1)
        encoder = Encoder([data.encoder.features[self.feature], *seasons])
        encoded = EncodedRows(np.ones(numbers.shape, np.uint16), numbers)
        narrow = TrainingSet(encoder, encoded, data.observed.take(rows), data.classes, data.workers)
        settings = {"l2": _PENALTY, "loss": self.loss, "quantile": self.quantile}
        model = train_linear(narrow, LinearSpec(kind="linear").model_copy(update=settings)).model
        assert isinstance(model, LinearModel)
        return model, encoded


def _steadiness(times: Floats, levels: Floats) -> float:
    """`levels` has a line for each period, and a column for each output."""
    share = (times - times[0]) / (times[-1] - times[0] or 1)
    rise, lately = levels[-1] - levels[0], -1 - len(levels) // 4
    astray = levels - np.outer(share, rise)
    # Over two periods a walk strays twice as much, and noise about a line does not.
    steps, count = astray[2:] - astray[:-2], len(levels) - 1
    error = np.sqrt((steps**2).mean(axis=0) / 2 * count**2 / (count - 2))
    goes_on = (levels[-1] - levels[lately]) * np.sign(rise) > _STILL * abs(rise) * (
        1 - share[lately]
    )
    return float((goes_on * abs(rise) / (error + 1e-9 * abs(levels).max() + 1e-300)).max())


def trending_columns(data: TrainingSet) -> list[str]:
    """The dates, and any column of a split by time, with which the target seems to keep moving."""
    return [
        column.name
        for number, column in enumerate(data.encoder.columns)
        if (column.kind == "date" or number == data.time_feature)
        and Trend(data, number).is_likely()
    ]
