"""`explain` on a file."""

from argparse import Namespace

from trees_service.cli import flags
from trees_service.cli.output import answer_and_show
from trees_service.protocol.errors import InvalidRequest
from trees_service.stored_models import read_model


def add(commands: flags.Commands) -> None:
    summary = "what each feature does to a fitted model, and why rows got their answers"
    command = flags.add_model_user(commands, "explain", run, summary)
    summary = "to explain, from 1 below the header (default: the first ten)"
    command.add_argument("--rows", type=int, metavar="N", help=summary, **flags.SEVERAL)
    flags.flag(command, "--effects", "/effects", "features whose effect is drawn (6)", type=int)
    flags.add_output(command)


def run(options: Namespace) -> int:
    if options.rows and min(options.rows) < 1:
        raise InvalidRequest("--rows counts from 1.")
    rows = {"rows": [row - 1 for row in options.rows]} if options.rows else {}
    request = {"operation": "explain", "model": read_model(options.model), **rows}
    return answer_and_show(options, request | flags.keys_from(options))
