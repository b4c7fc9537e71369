"""The columns of a linear model: standardised numbers, flags for their gaps, and levels."""

from typing import Annotated

import numpy as np

from trees_service.table.arrays import Bins, Floats, Integers, Outputs
from trees_service.table.compiled import kernel, unsigned
from trees_service.table.core.links import Link
from trees_service.table.core.model.linear import LinearModel
from trees_service.table.core.model.terms import Term, standardised
from trees_service.table.core.strays import bounds_of
from trees_service.table.core.training_set import TrainingSet


class Design:
    """Coefficients have the shape (outputs, columns). The dense columns come first, then levels.

    The first column is all ones. A missing number counts as the mean, and gets a flag.
    """

    def __init__(self, data: TrainingSet) -> None:
        encoder, numbers, shares = data.encoder, data.encoded.numbers, data.fitted_to.row_shares
        assert numbers is not None
        # The year is a circle and no line, so the month's levels stand for the day of the year.
        numeric = [
            number
            for number, feature in enumerate(encoder.features)
            if feature.kind != "text" and feature.part != "dayOfYear"
        ]
        gappy = [feature for feature in numeric if np.isnan(numbers[feature]).any()]
        self._dense = np.ones((1 + len(numeric) + len(gappy), data.rows))
        self._flags = {feature: place for place, feature in enumerate(gappy, 1 + len(numeric))}
        self._units: dict[int, tuple[float, float, tuple[float, float]]] = {}
        for place, feature in enumerate(numeric, 1):
            gaps = np.isnan(numbers[feature])
            known, is_date = numbers[feature][~gaps], encoder.features[feature].kind == "date"
            bounds = bounds_of(known, is_time=is_date or feature == data.time_feature)
            unit = *_centre_and_scale(known.clip(*bounds), shares[~gaps]), bounds
            self._units[feature] = unit
            self._dense[place] = np.where(gaps, 0, standardised(numbers[feature], *unit))
            if feature in self._flags:
                self._dense[self._flags[feature]] = gaps

        self._texts = encoder.is_text.nonzero()[0]
        self._levels = data.encoded.bins.take(self._texts, axis=0)
        self._offsets = len(self._dense) + np.append(0, encoder.bin_counts[self._texts].cumsum())
        self.columns = int(self._offsets[-1])
        self.signs = np.zeros(self.columns)
        self.signs[1 : 1 + len(numeric)] = encoder.directions[numeric]
        self._means = self.sums(shares[None])[0] / data.rows

    def margins(self, coefficients: Outputs) -> Outputs:
        # einsum, unlike BLAS, rounds alike with any number of threads.
        margins: Outputs = np.einsum("kc,cn->kn", coefficients[:, : len(self._dense)], self._dense)
        _add_levels(margins, coefficients, self._levels, self._offsets)
        return margins

    def sums(self, by_row: Outputs) -> Outputs:
        """Each column's products with these figures, summed over the rows."""
        sums = np.zeros((len(by_row), self.columns))
        sums[:, : len(self._dense)] = np.einsum("kn,cn->kc", by_row, self._dense)
        _sum_levels(sums, by_row, self._levels, self._offsets)
        return sums

    def squares(self, weights: Floats) -> Floats:
        """Each column's weighted sum of squares."""
        squares: Floats = self.sums(weights[None])[0]
        squares[: len(self._dense)] = np.einsum("n,cn,cn->c", weights, self._dense, self._dense)
        return squares

    def model(self, coefficients: Outputs, link: Link) -> LinearModel:
        """Each term's mean is moved into the start, so that a term is its feature's effect."""
        amounts, terms = coefficients * self._means, []
        start = coefficients[:, 0].copy()
        for place, (feature, unit) in enumerate(self._units.items(), 1):
            effects = np.zeros((len(coefficients), 2))
            if flag := self._flags.get(feature):
                effects[:, 0] = coefficients[:, flag]
                effects -= amounts[:, flag, None]
                start += amounts[:, flag]
            terms.append(Term(feature, effects, coefficients[:, place].copy(), *unit))
        for feature, first, stop in zip(self._texts.tolist(), self._offsets, self._offsets[1:]):
            mean = amounts[:, first:stop].sum(axis=1)
            effects = coefficients[:, first:stop] - mean[:, None]
            effects[:, self._means[first:stop] == 0] = (
                0  # a level that no row has is an average one
            )
            terms.append(Term(feature, effects))
            start += mean
        return LinearModel(sorted(terms, key=lambda term: term.feature), start, link)


def _centre_and_scale(values: Floats, weights: Floats) -> tuple[float, float]:
    if not len(values) or values.min() == values.max():
        return float(values[0]) if len(values) else 0.0, 1.0
    size = float(abs(values).max())  # so that no square overflows
    mean = float(np.average(values / size, weights=weights))
    deviation = float(np.average((values / size - mean) ** 2, weights=weights)) ** 0.5
    return mean * size, deviation * size or 1.0


@kernel
def _add_levels(
    margins: Outputs, coefficients: Annotated[Floats, 2], levels: Bins, offsets: Integers
) -> None:
    for output in range(len(margins)):
        for text in range(len(levels)):
            sums, effects, bins = (
                margins[output],
                coefficients[output, offsets[text] :],
                levels[text],
            )
            for row in range(len(sums)):
                sums[row] += effects[bins[row]]


@kernel
def _sum_levels(
    sums: Annotated[Floats, 2], by_row: Outputs, levels: Bins, offsets: Integers
) -> None:
    for output in range(len(sums)):
        own = sums[output]
        for row in range(by_row.shape[1]):  # by rows, so that no addition waits for the one before
            for text in range(len(levels)):
                own[unsigned(offsets[text] + levels[text, row])] += by_row[output, row]
