"""Bootstrap samples."""

from __future__ import annotations

from math import isfinite
from typing import TYPE_CHECKING, Any

from trees_service.protocol import lcg, limits
from trees_service.protocol.digits import INTEGERS
from trees_service.protocol.errors import InvalidRequest, pointer

if TYPE_CHECKING:
    from trees_service.exact.contract.question import Question, Settings
    from trees_service.exact.contract.replies import BootstrapReply

DRAW_IDS = [f"draw{number}" for number in range(1, limits.NAMED_ROWS + 1)]


class Stream:
    """Bagging's one stream of draws. Each tree owns a stretch of it, used or not."""

    def __init__(self, seed: int, rows: int, settings: Settings) -> None:
        self._seed, self._rows = seed, rows
        most_searches = rows if settings.multiway else 2**settings.max_depth - 1
        self.feature_budget: int = most_searches * settings.drawn_features

    def start(self, tree: int) -> int:
        return tree * (self._rows + self.feature_budget)

    def seeds(self, trees: int) -> tuple[list[int], list[int]]:
        """For each tree, the state before its draws of rows; and before its draws of features."""
        state, of_rows, of_features = self._seed, [], []
        for _ in range(trees):
            of_rows.append(state)
            of_features.append(state := lcg.skip(state, self._rows))
            state = lcg.skip(state, self.feature_budget)
        return of_rows, of_features


def draw_sample(rows: list[dict[str, Any]], seed: int, draws: int) -> BootstrapReply:
    """Draw from `rows`, which are whole records: every key is echoed, in its order."""
    indices = lcg.draws(seed, len(rows), draws)
    counts = [0] * len(rows)
    for index in indices:
        counts[index] += 1
    ids = [row["id"] for row in rows]
    return {
        "seed": seed,
        "indices": indices,
        "counts": [{"id": name, "count": count} for name, count in zip(ids, counts)],
        "draws": [
            {"draw": number, "index": index, "sourceId": ids[index]}
            for number, index in enumerate(indices, 1)
        ],
        "rows": [
            {**rows[index], "id": name, "sourceId": ids[index]}
            for name, index in zip(DRAW_IDS, indices)
        ],
        "uniqueIds": [name for name, count in zip(ids, counts) if count],
        "oobIds": [name for name, count in zip(ids, counts) if not count],
    }


def check_echo(rows: list[dict[str, Any]], samples: list[BootstrapReply]) -> None:
    """Refuse a drawn row whose extra keys hold something that JSON would not carry back intact."""
    unusual = [index for index, row in enumerate(rows) if len(row) > 3]
    for index in unusual:
        if any(index in sample["indices"] for sample in samples):
            for key in rows[index]:
                if key not in ("id", "x", "y"):
                    _check_value({key: rows[index][key]}, ("rows", index))


def _check_value(value: object, path: tuple[object, ...]) -> None:
    if len(path) > limits.NESTING:
        problem = f"nest at most {limits.NESTING} levels deep"
    elif isinstance(value, list) or (isinstance(value, dict) and set(map(type, value)) <= {str}):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            _check_value(item, (*path, key))
        return
    elif isinstance(value, int) and int(value) not in INTEGERS:
        problem = "hold no integer beyond 64 bits"
    elif isinstance(value, float) and not isfinite(value):
        problem = "hold finite numbers only"
    elif not isinstance(value, str | int | float | None):
        problem = "hold JSON values only"
    else:
        return
    raise InvalidRequest(f"A row key that is echoed must {problem}.", pointer(*path))


def bags_of(question: Question) -> tuple[list[list[int]], list[int]]:
    """The numbers of the rows in each bag, and the seeds of its tree's draws of features."""
    size = len(question.ids)
    starts, seeds = Stream(question.request.seed, size, question.settings).seeds(
        question.tree_count()
    )
    return [lcg.draws(start, size, size) for start in starts], seeds
