"""`tune` on a file."""

from argparse import Namespace
from typing import Any

from trees_service.cli import flags, values
from trees_service.cli.output import answer_and_show
from trees_service.protocol.errors import InvalidRequest, quoted


def add(commands: flags.Commands) -> None:
    command = flags.add_learner(commands, "tune", run, "search a grid of settings")
    flags.add_one_model(command)
    flags.add_split(command)
    group = command.add_argument_group("the search")
    flags.flag(
        group,
        "--grid",
        "/grid",
        "such as maxDepth=3,4,6 trees=50,200",
        type=values.axis,
        metavar="KEY=VALUES",
        **flags.SEVERAL,
    )
    scores = ["validation", "outOfBag"]
    flags.flag(group, "--choose-by", "/chooseBy", "default: validation", choices=scores)
    summary = "show every candidate's test score"
    flags.flag(group, "--reveal-test", "/revealTest", summary, **flags.ON)


def run(options: Namespace) -> int:
    request: dict[str, Any] = {"operation": "tune"} | flags.keys_from(options)
    if "grid" in request:
        request["grid"] = _grid(request["grid"])
    return answer_and_show(options, request)


def _grid(axes: list[tuple[str, list[Any]]]) -> dict[str, list[Any]]:
    grid = {}
    for key, tried in axes:
        if key in grid:
            raise InvalidRequest(f"--grid has {quoted(key)} twice; list its values once.")
        grid[key] = tried
    return grid
