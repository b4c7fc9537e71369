"""The entry point."""

import os
import sys
from typing import NoReturn

from trees_service.cli.startup import tune_process


def main() -> NoReturn:
    tune_process(serving=len(sys.argv) == 1 or sys.argv[1].startswith("--f"))
    try:
        if len(sys.argv) > 1:
            from trees_service.cli.arguments import run

            status = run(sys.argv[1:])
        else:
            from trees_service.cli.serve import serve

            status = serve()
        if sys.stdout is not None:
            sys.stdout.flush()
    except BrokenPipeError:
        status = 0
    except OSError as error:
        from trees_service.terminal import complain

        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        status = 2
    # Everything is written; tearing the interpreter down would only add to each spawn.
    os._exit(status)
