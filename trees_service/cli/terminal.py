"""Telling a person that something went wrong."""

import sys

FAILURE = 2  # the exit status


def complain(message: str) -> None:
    from trees_service.render.escaping import printable

    if sys.stderr is not None:  # or `print` would write to stdout
        print(f"trees-service: {printable(message)}", file=sys.stderr, flush=True)
