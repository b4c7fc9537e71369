"""`evaluate` on a file."""

from argparse import Namespace

from trees_service.cli import flags
from trees_service.cli.output import answer_and_show
from trees_service.stored_models import read_model


def add(commands: flags.Commands) -> None:
    summary = "score a fitted model on rows whose target is known"
    command = flags.add_model_user(commands, "evaluate", run, summary)
    flags.add_weights(command, "holds each row's weight (default: the column that fit was given)")
    flags.add_output(command)


def run(options: Namespace) -> int:
    model = read_model(options.model)
    return answer_and_show(
        options, {"operation": "evaluate", "model": model} | flags.keys_from(options)
    )
