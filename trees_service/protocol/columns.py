"""What a column is taken for, in the small models and in the table engine alike."""

import re
from collections.abc import Sequence

ID_NAME = re.compile(
    r"(^|[\W_])(key|index|idx|row|no|nr)\W*$|^id[\W_]|^#$|number$"
    r"|^(column 1|unnamed: ?[\d.]+|level_\d|\.\.\.\d+|row\W?names?|__index_level_\d__)$"
    r"|(?<!pa)(?<!b)(?<!ac)(?<!qu)(?<!flu)(?<!lip)(?<!sol)(?<!val)id$",  # not paid, bid, acid
    re.IGNORECASE,
)
_AFFIRMATIVE = ("yes", "y", "true", "t", "positive", "pos")
_MOST_CODES, ROWS_PER_CODE = 10, 5


def are_class_codes(distinct: int, rows: int) -> bool:
    """Whether a target of whole numbers has so few values, each so often, that they are classes."""
    return distinct <= min(_MOST_CODES, rows / ROWS_PER_CODE)


def affirmative(labels: Sequence[str]) -> int | None:
    """The place of the label that means yes, if there is one. They are given in lower case."""
    return next((labels.index(word) for word in _AFFIRMATIVE if word in labels), None)
