"""`check`: another implementation of the reference protocol, against this one."""

import gc
import signal
from argparse import Namespace
from pathlib import Path
from typing import Any

from trees_service.cli import values
from trees_service.cli.flags import Commands, add_command
from trees_service.cli.writing import check_destinations, write_file, write_stdout
from trees_service.protocol import codec
from trees_service.protocol.errors import InvalidRequest


def add(commands: Commands) -> None:
    summary = "test another program that answers tree, bootstrap, bagging and boosting"
    command = add_command(commands, "check", run, summary)
    command.add_argument("program", nargs="+", metavar="COMMAND", help="put -- before it")
    number: dict[str, Any] = {"type": values.number, "metavar": "X"}
    command.add_argument("--tolerance", default=1e-9, help="for floats (1e-9)", **number)
    command.add_argument("--timeout", default=10, help="seconds for each request (10)", **number)
    summary = "fail even where rounding decided a true tie or a true zero gain"
    command.add_argument("--exact", action="store_true", help=summary)
    command.add_argument("--json", action="store_true", help="print the outcome as JSON")
    command.add_argument("--html", type=Path, metavar="FILE", help="also write a page")


def run(options: Namespace) -> int:
    from trees_service.checking.check import check
    from trees_service.checking.programs import Program
    from trees_service.render.reports import checking
    from trees_service.render.text import text_of

    if options.tolerance < 0 or not 0 < options.timeout <= 3600:
        raise InvalidRequest("--tolerance cannot be negative, and --timeout is up to an hour.")
    check_destinations([options.html], list(map(Path, options.program)))
    program = Program(options.program, options.timeout)

    def leave(number: int, _: object) -> None:
        """Its runs have sessions of their own, which a signal to ours does not reach."""
        program.end_all()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, leave)
    gc.enable()
    found = check(program, options.tolerance, options.exact)
    outcome = found._asdict() | {"failure": found.failure and found.failure._asdict()}
    report = checking.check(outcome)
    if options.html:
        from trees_service.render.html import page_of

        write_file(options.html, page_of([report]).encode())
    write_stdout((codec.encode(outcome) if options.json else text_of(report).encode()) + b"\n")
    return int(found.failure is not None)
