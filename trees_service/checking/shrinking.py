"""Simpler requests near a given one, which the reference would still answer."""

from collections.abc import Iterator
from typing import Any

from trees_service.exact.contract import defaults
from trees_service.protocol import limits
from trees_service.protocol.call import Json


def simpler(request: Json) -> Iterator[Json]:
    """The boldest first. Each is shorter, or has a number nearer to zero, so shrinking ends."""
    rows, options = request.get("rows", defaults.ROWS), request.get("options", defaults.OPTIONS)
    yield from (
        _without(request, key) for key in ("probe", "alpha", "draws", "ignored") if key in request
    )
    is_sound = isinstance(rows, list) and all(isinstance(row, dict) for row in rows)
    if not is_sound or not isinstance(options, dict):
        return
    for key in ("count", "stages", "draws", "seed"):
        yield from (request | {key: less} for less in _smaller(request.get(key), 0))
    for size in dict.fromkeys([len(rows) // 2, len(rows) // 4, 1]):
        for start in range(0, len(rows), size) if size else ():
            yield request | {"rows": rows[:start] + rows[start + size :]}
    if all(isinstance(row.get("x"), list) for row in rows):
        yield from _narrower(request, rows, options)
    for key, least in ("maxDepth", 0), ("minLeaf", 1), ("mtry", 0), ("seed", 0):
        for less in _smaller(options.get(key), least):
            yield request | {"options": options | {key: less}}
    for key in ("x", "y"):
        rounded = [row | {key: _rounded(row.get(key))} for row in rows]
        if rounded != rows:
            yield request | {"rows": rounded}


def _narrower(request: Json, rows: list[Json], options: Json) -> Iterator[Json]:
    width, mtry = options.get("dimensions"), options.get("mtry")
    if type(width) is not int or type(mtry) is not int or not 1 < width <= limits.DIMENSIONS:
        return
    for gone in range(width):
        probe = request.get("probe")
        yield request | {
            "rows": [row | {"x": row["x"][:gone] + row["x"][gone + 1 :]} for row in rows],
            "options": options | {"dimensions": width - 1, "mtry": min(mtry, width - 1)},
            **({"probe": probe[:gone] + probe[gone + 1 :]} if isinstance(probe, list) else {}),
        }


def _without(request: Json, gone: str) -> Json:
    return {key: value for key, value in request.items() if key != gone}


def _smaller(value: Any, least: int) -> list[int]:
    if type(value) is not int or value <= least:
        return []
    return list(dict.fromkeys([least, min(least + 1, value - 1), *([value - 1] * (value < 10))]))


def _rounded(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_rounded, value))
    return round(value) if isinstance(value, float) and abs(value) < 1e6 else value
