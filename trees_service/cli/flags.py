"""The flags of the commands that work on files.

A flag's `dest` is the place in the request that it fills, as a JSON Pointer, so that a command
needs no list of its own.
"""

import argparse
import math
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from trees_service.errors import InvalidJson
from trees_service.wire import codec

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

_ADVISED_KEY = re.compile(
    r'(?<=Set |.in )"(missing|ignore|features|positive|delimiter|decimal|dateOrder)"'
)


def with_flags(message: str) -> str:
    """An error's advice, with the flag in place of the request's key."""
    return _ADVISED_KEY.sub(lambda key: "--" + key[1].replace("dateO", "date-o"), message)


def keys_from(options: argparse.Namespace, request: dict[str, Any]) -> dict[str, Any]:
    """`request` with the flags that were given put in their places."""
    for place, value in sorted(vars(options).items()):  # so /model comes before /model/trees
        if place.startswith("/") and value is not None:
            *parents, key = place[1:].split("/")
            holder = request
            for parent in parents:
                holder = holder.setdefault(parent, {})
            holder[key] = value
    return request


def add_command(
    commands: Commands, name: str, handler: str, summary: str
) -> argparse.ArgumentParser:
    """`handler` is `module.function` in this package, imported only if the command runs.

    The function takes the parsed options and returns the exit status.
    """
    command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    command.set_defaults(handler=handler)
    return command


def add_file_commands(commands: Commands) -> None:
    _add_experiments(commands)
    predict = add_command(
        commands, "predict", "predicting.predict", "apply a fitted model; writes CSV"
    )
    predict.add_argument("model", type=Path, metavar="MODEL", help="the file that fit wrote")
    _add_file(predict)
    predict.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="write here, not to stdout"
    )
    predict.add_argument("--keep", **_COLUMNS, default=[], help="copy these columns, such as an id")
    _add_small_models(commands)


_COLUMNS: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "COLUMN"}
_ON: dict[str, Any] = {"action": "store_const", "const": True}


def _flag(group: Any, name: str, place: str, summary: str, **how: Any) -> None:
    if "choices" not in how and "const" not in how:
        how.setdefault("metavar", "N" if how.get("type") is int else "X")
    group.add_argument(name, dest=place, help=summary, **how)


def _number(text: str) -> float:
    """JSON has no infinity and no NaN."""
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return number
    raise argparse.ArgumentTypeError(f"{text!r} is not a finite number")


def _value(text: str) -> Any:
    """JSON, or else a bare word."""
    try:
        return codec.decode(text.encode(errors="replace"))
    except InvalidJson as error:
        if text.lstrip().startswith(("{", "[")):
            raise argparse.ArgumentTypeError(error.message) from None
        return text


def _model(text: str) -> dict[str, Any]:
    value = _value(text)
    return value if isinstance(value, dict) else {"kind": text}


def _axis(text: str) -> tuple[str, list[Any]]:
    key, equals, values = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("write a setting and its values, as in maxDepth=3,4,6")
    return re.sub(r"[-_](.)", lambda m: m[1].upper(), key), [_value(v) for v in values.split(",")]


def _add_file(command: argparse.ArgumentParser) -> None:
    command.add_argument("file", type=Path, metavar="FILE", help="a CSV file with a header row")
    group = command.add_argument_group("reading the file")
    _flag(
        group,
        "--missing",
        "/missing",
        "more words for a missing cell",
        **_COLUMNS | {"metavar": "WORD"},
    )
    _flag(
        group,
        "--delimiter",
        "/table/delimiter",
        "',', ';', '|' or tab (default: found)",
        type=lambda text: "\t" if text in ("tab", "\\t") else text,
    )
    _flag(group, "--decimal", "/table/decimal", "the decimal mark, '.' or ',' (default: found)")
    _flag(
        group,
        "--date-order",
        "/table/dateOrder",
        "for dates like 01/02/2024",
        choices=["dmy", "mdy", "ymd"],
    )


def _add_learner(
    commands: Commands, name: str, handler: str, summary: str
) -> argparse.ArgumentParser:
    command = add_command(commands, name, handler, summary)
    _flag(command, "--target", "/target", "the column to predict", required=True, metavar="COLUMN")
    _flag(command, "--features", "/features", "use only these columns", **_COLUMNS)
    _flag(command, "--ignore", "/ignore", "leave these columns out", **_COLUMNS)
    _flag(
        command,
        "--task",
        "/task",
        "default: by the target",
        choices=["classification", "regression"],
    )
    _flag(command, "--positive", "/positive", "the class to detect", metavar="LABEL")
    _add_file(command)
    output = command.add_argument_group("output")
    output.add_argument("--html", type=Path, metavar="FILE", help="also write a page with pictures")
    instead = output.add_mutually_exclusive_group()
    instead.add_argument("--json", action="store_true", help="print the reply as JSON")
    instead.add_argument("--request", action="store_true", help="print the request; do not run it")
    return command


def _add_experiments(commands: Commands) -> None:
    compare, stability, tune, fit = (
        _add_learner(commands, name, "experiments.run", summary)
        for name, summary in [
            ("compare", "compare a tree, a forest, boosting and stacking"),
            ("stability", "see how much a forest owes to its seed"),
            ("tune", "search a grid of settings"),
            ("fit", "train a model on all rows and save it"),
        ]
    )
    fit.add_argument(
        "-o", "--output", type=Path, metavar="FILE", required=True, help="the model file"
    )
    kinds = "tree, forest, boosting or stack, or a JSON object of settings"
    for command in (compare, stability, tune, fit):
        group = command.add_argument_group("models")
        _flag(
            group, "--max-thresholds", "/maxThresholds", "thresholds per numeric column", type=int
        )
        if command is compare:
            _flag(
                group,
                "--models",
                "/models",
                f"each is {kinds}",
                type=_model,
                **_COLUMNS | {"metavar": "MODEL"},
            )
            continue
        _flag(
            group, "--model", "/model", f"{kinds} (default: forest)", type=_model, metavar="MODEL"
        )
        _flag(group, "--max-depth", "/model/maxDepth", "the deepest a tree may grow", type=int)
        _flag(group, "--min-leaf", "/model/minLeaf", "the fewest rows in a leaf", type=int)
        _flag(group, "--trees", "/model/trees", "a forest's trees", type=int)
        if command is stability:
            _flag(group, "--seeds", "/seeds", "the forests' seeds", type=int, nargs="+")
            _flag(group, "--counts", "/counts", "the forest sizes to score", type=int, nargs="+")
            continue
        _flag(group, "--rounds", "/model/rounds", "with --model boosting", type=int)
        _flag(group, "--rate", "/model/rate", "with --model boosting", type=_number)
    for command in (compare, stability, tune):
        group = command.add_argument_group("the split")
        _flag(
            group, "--validation", "/split/validation", "share to choose with (0.2)", type=_number
        )
        _flag(group, "--test", "/split/test", "share to judge with (0.2)", type=_number)
        _flag(group, "--seed", "/split/seed", "seeds the shuffle (0)", type=int)
        _flag(
            group, "--no-stratify", "/split/stratify", "a plain shuffle", **_ON | {"const": False}
        )
        _flag(
            group,
            "--split-column",
            "/split/column",
            "holds train, validation or test",
            metavar="COLUMN",
        )
    group = tune.add_argument_group("the search")
    _flag(
        group,
        "--grid",
        "/grid",
        "such as maxDepth=3,4,6 trees=50,200",
        type=_axis,
        **_COLUMNS | {"metavar": "KEY=VALUES"},
    )
    _flag(
        group, "--choose-by", "/chooseBy", "default: validation", choices=["validation", "outOfBag"]
    )
    _flag(group, "--reveal-test", "/revealTest", "show every candidate's test score", **_ON)


def _add_small_models(commands: Commands) -> None:
    for name, model in [("tree", "one tree"), ("bagging", "bagging"), ("boosting", "boosting")]:
        summary = f"{model} on a small numeric table, step by step"
        group = _add_learner(commands, name, "small_models.run", summary).add_argument_group(
            "model"
        )
        group.add_argument(
            "--id", metavar="COLUMN", help="names the rows (default: found, or numbers)"
        )
        _flag(group, "--max-depth", "/options/maxDepth", "default: 3", type=int)
        _flag(group, "--min-leaf", "/options/minLeaf", "default: 1", type=int)
        _flag(group, "--ties", "/ties", "how gains are compared", choices=["computed", "exact"])
        _flag(group, "--explain", "/explain", "add rules, ties and importance", **_ON)
        if name == "boosting":
            _flag(group, "--rate", "/rate", "default: 0.5", type=_number, default=0.5)
            _flag(group, "--stages", "/stages", "default: 3", type=int, default=3)
            continue
        _flag(
            group,
            "--criterion",
            "/options/criterion",
            "the impurity",
            choices=["gini", "entropy", "sse"],
        )
        _flag(
            group, "--mtry", "/options/mtry", "features drawn at each node (default: all)", type=int
        )
        if name == "bagging":
            _flag(group, "--seed", "/seed", "default: 7", type=int, default=7)
            _flag(
                group, "--count", "/count", "the number of trees (default: 5)", type=int, default=5
            )
            continue
        _flag(group, "--seed", "/options/seed", "for --mtry (default: 7)", type=int)
        _flag(group, "--alpha", "/alpha", "prune at this cost per leaf", type=_number)
        _flag(group, "--pruning-path", "/pruningPath", "list every pruned tree", **_ON)
        _flag(group, "--probe", "/probe", "predict this point", type=_number, nargs="+")
