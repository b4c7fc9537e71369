"""`compare` on a file."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from trees_service.cli import flags, values
from trees_service.cli.output import answer_and_show
from trees_service.protocol.errors import InvalidRequest
from trees_service.protocol.shorthand import with_inline_bases


def add(commands: flags.Commands) -> None:
    summary = "compare a tree, a forest, boosting, a linear model and their stack"
    command = flags.add_learner(commands, "compare", run, summary)
    flags.flag(
        flags.add_models_group(command),
        "--models",
        "/models",
        f"each is {flags.MODEL_HELP}",
        type=values.model,
        metavar="MODEL",
        **flags.SEVERAL,
    )
    flags.add_split(command)
    summary = "do not measure suspected groups, times and leaks"
    flags.flag(command, "--no-checks", "/checks", summary, **flags.ON | {"const": False})
    group = command.add_argument_group("each row's prediction, from when it was a test row")
    flags.flag(group, "--out-of-fold", "/outOfFold", "add them to the JSON reply", **flags.ON)
    group.add_argument("--predictions", type=Path, metavar="FILE", help="also write them as CSV")
    flags.add_keep(group, "copy these columns into that file, such as an id or the target")


def run(options: Namespace) -> int:
    if options.keep and not options.predictions:
        raise InvalidRequest(
            "--keep copies columns into the file of --predictions FILE. Give both."
        )
    if options.request and options.predictions:
        raise InvalidRequest("--request runs nothing, so there is no file for --predictions.")
    keys, files = flags.keys_from(options), []
    if models := keys.get("models"):
        keys["models"] = [with_inline_bases(model, models) for model in models]
    if options.predictions:
        from trees_service.cli.prediction_csv import kept_columns, out_of_fold_csv

        keys["outOfFold"], kept = True, kept_columns(keys, options.keep)
        files.append((options.predictions, partial(out_of_fold_csv, kept)))
    return answer_and_show(options, {"operation": "compare"} | keys, files=files)
