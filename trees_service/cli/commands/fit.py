"""`fit` on a file."""

from argparse import Namespace
from pathlib import Path

from trees_service.cli import flags, values
from trees_service.cli.output import answer_and_show


def add(commands: flags.Commands) -> None:
    summary = "train a model on all rows, to look at or to save"
    command = flags.add_learner(commands, "fit", run, summary, to_file=False)
    command.add_argument("-o", "--output", type=Path, metavar="FILE", help="save the model here")
    group = flags.add_one_model(command, usual="boosting, or forest with --trees or --vote")
    summary = "for a stack: gradient steps, as the lessons take"
    flags.flag(group, "--layer-steps", "/model/layerSteps", summary, type=int)
    flags.flag(group, "--seed", "/model/seed", "for a forest or boosting (0)", type=int)
    summary = "for numbers: also predict a range that holds this share of targets, such as 0.9"
    flags.flag(group, "--interval", "/interval", summary, type=values.number, metavar="SHARE")
    flags.add_dependence(command)


def run(options: Namespace) -> int:
    return answer_and_show(options, {"operation": "fit"} | flags.keys_from(options))
