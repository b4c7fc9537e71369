"""`stability` on a file."""

from argparse import Namespace

from trees_service.cli import flags
from trees_service.cli.output import answer_and_show


def add(commands: flags.Commands) -> None:
    summary = "see how much a forest owes to its seed"
    command = flags.add_learner(commands, "stability", run, summary)
    group = flags.add_one_model(command, any_kind=False)
    flags.flag(group, "--seeds", "/seeds", "the forests' seeds", type=int, nargs="+")
    flags.flag(group, "--counts", "/counts", "the forest sizes to score", type=int, nargs="+")
    flags.add_split(command)


def run(options: Namespace) -> int:
    return answer_and_show(options, {"operation": "stability"} | flags.keys_from(options))
