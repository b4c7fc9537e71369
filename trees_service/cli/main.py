"""The entry point."""

import os
import sys
from typing import NoReturn

from trees_service.cli.process import tune_process
from trees_service.cli.terminal import FAILURE, complain


def main() -> NoReturn:
    tune_process()
    try:
        if len(sys.argv) > 1:
            from trees_service.cli.arguments import run

            status = run(sys.argv[1:])
        else:
            from trees_service.cli.commands.serve import serve

            status = serve()
        if sys.stdout is not None:
            sys.stdout.flush()
    except BrokenPipeError:
        status = 0
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        status = FAILURE
    # Everything is written; tearing the interpreter down would only add to each spawn.
    os._exit(status)
