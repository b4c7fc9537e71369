"""`compare`, `stability`, `tune` and `fit` on a file."""

import argparse
from typing import Any

from trees_service.cli.flags import keys_from
from trees_service.cli.output import answer_and_show
from trees_service.errors import InvalidRequest, quoted
from trees_service.files import read_text


def run(options: argparse.Namespace) -> int:
    table = {"csv": read_text(options.file)}
    request = keys_from(options, {"operation": options.command, "table": table})
    if "grid" in request:
        request["grid"] = _grid(request["grid"])
    return answer_and_show(options, request)


def _grid(axes: list[tuple[str, list[Any]]]) -> dict[str, list[Any]]:
    grid = {}
    for key, values in axes:
        if key in grid:
            raise InvalidRequest(f"--grid has {quoted(key)} twice; list its values once.")
        grid[key] = values
    return grid
