"""`predict` on a file: a fitted model in, CSV out."""

import os
import stat
from argparse import Namespace
from pathlib import Path

from trees_service import service
from trees_service.cli import flags
from trees_service.cli.streams import STDOUT
from trees_service.cli.terminal import complain
from trees_service.cli.writing import check_destinations, write_file, write_stdout
from trees_service.protocol.errors import quoted
from trees_service.stored_models import read_model


def add(commands: flags.Commands) -> None:
    command = flags.add_model_user(commands, "predict", run, "apply a fitted model; writes CSV")
    command.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="write here, not to stdout"
    )
    flags.add_keep(command, "copy these columns, such as an id")


def run(options: Namespace) -> int:
    check_destinations([options.output], [options.model, options.file])
    model, reading = read_model(options.model), flags.keys_from(options)
    from trees_service.cli.prediction_csv import as_csv, kept_columns  # needs the tables extra

    kept = kept_columns(reading, options.keep)
    reply, _ = service.answer(reading | {"operation": "predict", "model": model})
    if options.output:
        write_file(options.output, as_csv(kept, reply, "file"))
    else:
        is_file = stat.S_ISREG(os.fstat(STDOUT).st_mode)
        write_stdout(
            as_csv(kept, reply, "screen" if os.isatty(STDOUT) else "file" if is_file else "pipe")
        )
    for warning in [*options.notes, *reply["warnings"]]:
        complain(f"warning: {warning}")
    for unseen in reply["unseenLevels"]:
        complain(
            f"note: column {quoted(unseen['column'])} has levels that the model never saw, "
            f"in {unseen['rows']:,} of the rows: {', '.join(map(quoted, unseen['examples']))}"
        )
    return 0
