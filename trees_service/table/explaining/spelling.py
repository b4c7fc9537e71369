"""A model's levels and dates as the table wrote them."""

import numpy as np

from trees_service.table.core.encoder import Feature
from trees_service.table.ingest.reading.words import Words

_SECONDS = 86_400


def spelled_levels(feature: Feature, words: Words) -> list[str]:
    """A model keeps levels folded. Each gets its commonest spelling, if these cells have it."""
    written = words.spellings()
    return [written.get(level, level) for level in feature.levels]


def date_steps(feature: Feature) -> int:
    """In a day: its seconds, if the column has times of day, and else 1."""
    has_times = bool((feature.thresholds * 2 % 1).any()) or any(
        end % 1 for end in feature.range or ()
    )
    return _SECONDS if has_times else 1


def as_date(days: float, feature: Feature) -> str:
    """Rounded up, so that what lay before it still does."""
    days = min(max(days, -1e6), 3e6)
    if date_steps(feature) > 1:
        return str(np.datetime64(int(np.ceil(days * _SECONDS - 1e-3)), "s")).replace("T", " ")
    return str(np.datetime64(int(np.ceil(days)), "D"))
