"""The flags that the commands on files share.

A flag's `dest` is the place in the request that it fills, as a JSON Pointer, so that a command
needs no list of its own.
"""

import argparse
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from trees_service.cli import values
from trees_service.protocol.extra import require_tables

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
Handler = Callable[[argparse.Namespace], int]  # returns the exit status

SEVERAL: dict[str, Any] = {"nargs": "+", "action": "extend"}
ON: dict[str, Any] = {"action": "store_const", "const": True}
_GATHERED: dict[str, Callable[[Any], Any]] = {
    "/missing": values.missing,
    "/types": values.types,
    "/monotone": values.monotone,
}
MODEL_HELP = (
    "tree, forest, boosting, linear or stack, with any settings as in boosting:rounds=20,rate=0.2"
)
# The contract has these too, but importing it would slow every start.
METRICS = [
    *("logLoss", "accuracy", "balancedAccuracy", "auc", "averagePrecision"),
    *("rmse", "mae", "poissonDeviance", "pinballLoss"),
]
LOSSES = ["squared", "absolute", "poisson", "quantile"]


def flag_for(key: str) -> str:
    """--date-order for dateOrder."""
    return "--" + re.sub("[A-Z]", lambda letter: "-" + letter[0].lower(), key).removeprefix("yes-")


def keys_from(options: argparse.Namespace) -> dict[str, Any]:
    """The file as a request's `table`, and the flags that were given, each in its place.

    What was guessed in opening the file is left in `options.notes`.
    """
    require_tables()
    from trees_service.table.ingest.reading.files import open_table

    table, options.notes = open_table(options.file, options.encoding, options.sheet)
    keys = given_keys(options)
    return keys | {"table": table | keys.get("table", {})}


def given_keys(options: argparse.Namespace) -> dict[str, Any]:
    """The flags that were given, each in its place in a request."""
    keys: dict[str, Any] = {}
    for place, value in sorted(vars(options).items()):  # so /model comes before /model/trees
        if place.startswith("/") and value is not None:
            *parents, key = place[1:].split("/")
            holder = keys
            for parent in parents:
                holder = holder.setdefault(parent, {})
            holder[key] = _GATHERED[place](value) if place in _GATHERED else value
    return keys


def add_command(
    commands: Commands, name: str, handler: Handler, summary: str
) -> argparse.ArgumentParser:
    command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    command.set_defaults(handler=handler)
    return command


def flag(group: Any, name: str, place: str, summary: str, **how: Any) -> None:
    if "choices" not in how and "const" not in how:
        how.setdefault("metavar", "N" if how.get("type") is int else "X")
    group.add_argument(name, dest=place, help=summary, **how)


def add_file(command: argparse.ArgumentParser) -> None:
    summary = "CSV, .xlsx or Parquet, perhaps gzipped; - for stdin"
    command.add_argument("file", type=Path, metavar="FILE", help=summary)
    group = command.add_argument_group("reading the file")
    summary = "more words for a missing cell; COLUMN=WORD for one column"
    flag(group, "--missing", "/missing", summary, metavar="WORD", **SEVERAL)
    group.add_argument("--encoding", metavar="NAME", help="such as cp1251 (default: found)")
    group.add_argument("--sheet", metavar="NAME", help="or its number (default: the first)")
    flag(group, "--skip-lines", "/table/skipLines", "at the top (default: a title)", type=int)
    summaries = {
        "header": "whether the first row names the columns; else they are 1, 2, ...",
        "quotes": "whether quotes enclose cells; else they are plain characters",
    }
    for key, summary in summaries.items():
        either = argparse.BooleanOptionalAction
        group.add_argument(f"--{key}", dest=f"/table/{key}", help=summary, action=either)
    flag(
        group,
        "--delimiter",
        "/table/delimiter",
        "',', ';', '|' or tab (default: found)",
        type=lambda text: "\t" if text in ("tab", "\\t") else text,
    )
    flag(group, "--decimal", "/table/decimal", "the decimal mark, '.' or ',' (default: found)")
    orders = ["dmy", "mdy", "ymd"]
    flag(group, "--date-order", "/table/dateOrder", "for dates like 01/02/2024", choices=orders)


def add_learner(
    commands: Commands,
    name: str,
    handler: Handler,
    summary: str,
    to_file: bool = True,
    needs_target: bool = True,
) -> argparse.ArgumentParser:
    """A command that learns a target from a file. `to_file` lets -o take its summary."""
    command = add_command(commands, name, handler, summary)
    flag(
        command,
        "--target",
        "/target",
        "the column to predict",
        required=needs_target,
        metavar="COLUMN",
    )
    flag(command, "--features", "/features", "use only these columns", metavar="COLUMN", **SEVERAL)
    flag(command, "--ignore", "/ignore", "leave these columns out", metavar="COLUMN", **SEVERAL)
    summary, typed = "text (as written), number or date", values.column_type
    flag(command, "--types", "/types", summary, type=typed, metavar="COLUMN=TYPE", **SEVERAL)
    tasks = ["classification", "regression"]
    flag(command, "--task", "/task", "default: by the target", choices=tasks)
    flag(command, "--positive", "/positive", "the class to detect", metavar="LABEL")
    add_file(command)
    add_output(command, to_file)
    return command


def add_model_user(
    commands: Commands, name: str, handler: Handler, summary: str
) -> argparse.ArgumentParser:
    """A command that applies a fitted model to a file."""
    command = add_command(commands, name, handler, summary)
    command.add_argument("model", type=Path, metavar="MODEL", help="the file that fit wrote")
    add_file(command)
    summary = "of two classes, predict the positive above this probability (0.5)"
    flag(command, "--threshold", "/threshold", summary, type=values.number)
    add_threads(command)
    return command


def add_keep(group: Any, summary: str) -> None:
    group.add_argument("--keep", metavar="COLUMN", default=[], help=summary, **SEVERAL)


def add_output(command: argparse.ArgumentParser, to_file: bool = True) -> None:
    output = command.add_argument_group("output")
    output.add_argument("--html", type=Path, metavar="FILE", help="also write a page with pictures")
    if to_file:
        summary = "write here, not to stdout"
        output.add_argument("-o", "--output", dest="into", type=Path, metavar="FILE", help=summary)
    instead = output.add_mutually_exclusive_group()
    instead.add_argument("--json", action="store_true", help="print the reply as JSON")
    instead.add_argument("--request", action="store_true", help="print the request; do not run it")


def add_threads(group: Any) -> None:
    flag(group, "--threads", "/threads", "the most to use (default: all cores)", type=int)


def add_weights(group: Any, summary: str = "holds each row's weight") -> None:
    flag(group, "--weights", "/weights", summary, metavar="COLUMN")


def add_exposure_and_monotone(group: Any) -> None:
    summary = "holds how long each row was observed; the model learns a rate"
    flag(group, "--exposure", "/exposure", summary, metavar="COLUMN")
    summary = "the prediction only rises (+) or only falls (-) with these, as in income=+ debt=-"
    signed = values.column_directions
    flag(group, "--monotone", "/monotone", summary, type=signed, metavar="COLUMN=SIGN", **SEVERAL)


def add_models_group(command: argparse.ArgumentParser) -> Any:
    """With the flags that hold for every model of the command, which get a group of their own."""
    group = command.add_argument_group("what is learned")
    add_weights(group)
    add_exposure_and_monotone(group)
    summary = (
        "decides any choice, and the default loss "
        "(default: logLoss; or rmse, unless --exposure or the models name another loss)"
    )
    flag(group, "--metric", "/metric", summary, choices=METRICS)
    group = command.add_argument_group("models")
    flag(group, "--max-thresholds", "/maxThresholds", "thresholds per numeric column", type=int)
    flag(group, "--binning", "/binning", "how they are placed", choices=["rows", "steps"])
    add_threads(group)
    return group


def add_one_model(
    command: argparse.ArgumentParser, any_kind: bool = True, usual: str = "forest"
) -> Any:
    """The group of flags for a command that takes a `model`."""
    group = add_models_group(command)
    summary = f"{MODEL_HELP} (default: {usual})" if any_kind else "as in forest:features=3,seed=1"
    flag(group, "--model", "/model", summary, type=values.lone_model, metavar="MODEL")
    flag(group, "--max-depth", "/model/maxDepth", "the deepest a tree may grow", type=int)
    flag(group, "--min-leaf", "/model/minLeaf", "the fewest rows in a leaf", type=int)
    flag(group, "--trees", "/model/trees", "a forest's trees", type=int)
    flag(group, "--vote", "/model/vote", "how a forest combines them", choices=["mean", "majority"])
    if any_kind:
        flag(group, "--rounds", "/model/rounds", "for boosting (default: found)", type=int)
        flag(group, "--rate", "/model/rate", "for boosting", type=values.number)
        summary = "for boosting, linear or a stack on numbers (default: by --metric)"
        flag(group, "--loss", "/model/loss", summary, choices=LOSSES)
        summary = "for the quantile loss: the share of targets below the prediction, such as 0.9"
        flag(group, "--quantile", "/model/quantile", summary, type=values.number, metavar="SHARE")
        flag(group, "--criterion", "/model/criterion", "for a tree", choices=["gini", "entropy"])
        flag(group, "--max-leaves", "/model/maxLeaves", "for a tree", type=int)
        summary = "a tree, by cross-validation (default: unless its size is given)"
        group.add_argument(
            "--prune", dest="/model/prune", help=summary, action=argparse.BooleanOptionalAction
        )
    return group


def add_dependence(command: argparse.ArgumentParser) -> Any:
    group = command.add_argument_group("the split")
    flag(group, "--group", "/split/group", "keep rows together by this", metavar="COLUMN")
    flag(group, "--time", "/split/time", "train on the past by this", metavar="COLUMN")
    return group


def add_split(command: argparse.ArgumentParser) -> None:
    group, share = add_dependence(command), values.number
    summary = "cross-validate (default, unless the table is large)"
    flag(group, "--folds", "/split/folds", summary, type=int)
    flag(group, "--validation", "/split/validation", "or hold out this share to choose", type=share)
    flag(group, "--test", "/split/test", "and this share to judge (0.2 each)", type=share)
    flag(group, "--seed", "/split/seed", "seeds the shuffle (0)", type=int)
    flag(group, "--no-stratify", "/split/stratify", "a plain shuffle", **ON | {"const": False})
    summary = "holds train, validation or test"
    flag(group, "--split-column", "/split/column", summary, metavar="COLUMN")
