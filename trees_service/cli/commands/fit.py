"""`fit` on a file."""

from argparse import Namespace
from pathlib import Path

from trees_service.cli import flags
from trees_service.cli.output import answer_and_show


def add(commands: flags.Commands) -> None:
    command = flags.add_learner(commands, "fit", run, "train a model on all rows and save it")
    command.add_argument(
        "-o", "--output", type=Path, metavar="FILE", required=True, help="the model file"
    )
    flags.add_one_model(command)


def run(options: Namespace) -> int:
    return answer_and_show(options, {"operation": "fit"} | flags.keys_from(options))
