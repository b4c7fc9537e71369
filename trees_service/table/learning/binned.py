"""A table as the grower sees it, and the rules that send a bin left or right.

Bin 0 of every feature is "missing". A number with k thresholds at or below it is in bin k + 1,
and a text column's k-th level is in bin k.

A rule has a cut c. For numbers, bins 1 to c go left; for text, bin c alone. Either way the rule
also says which way missing cells go.
"""

from functools import lru_cache

import numpy as np

from trees_service.table.arrays import Bins, Flags, Integers


class Binned:
    """`bins` has shape (features, rows). `width` is the most bins that any feature has."""

    def __init__(self, bins: Bins, is_text: Flags, width: int) -> None:
        self.features, self.rows = bins.shape
        self.bins = bins
        self.flat = bins.ravel()
        self.is_text = is_text
        self.width = width
        self.any_text = bool(is_text.any())
        self.any_missing = not bins.all()
        self._goes_right = _rule_table(width)

    def rules(self, features: Integers, cuts: Integers, missing_left: Flags) -> Integers:
        """Where these rules start in the table of sides. A leaf's rule is 0: all go left."""
        kinds = 2 * self.is_text.take(features) + missing_left
        rules: Integers = (1 + kinds * self.width + cuts) * self.width
        return rules

    def goes_right(self, rules: Integers, cells: Integers) -> Integers:
        """0 or 1 for each rule, applied to the cell at `feature * rows + row`. Spoils `rules`."""
        rules += self.flat.take(cells, mode="wrap")
        return self._goes_right.take(rules, mode="wrap")


@lru_cache(maxsize=4)
def _rule_table(width: int) -> Integers:
    bins = np.arange(width)
    right = np.empty((2, 2, width, width), np.int64)  # is text, missing goes left, cut, bin
    right[0], right[1] = bins > bins[:, None], bins != bins[:, None]
    right[:, 0, :, 0], right[:, 1, :, 0] = 1, 0
    return np.concatenate([np.zeros(width, np.int64), right.ravel()])
