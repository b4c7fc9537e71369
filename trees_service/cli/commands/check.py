"""`check`: a student's program, or another implementation of the protocol, against this one."""

import gc
import signal
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trees_service.cli import values
from trees_service.cli.flags import Commands, add_command
from trees_service.cli.writing import check_destinations, write_file, write_stdout
from trees_service.protocol import codec
from trees_service.protocol.errors import InvalidRequest

if TYPE_CHECKING:
    from trees_service.checking.verdicts import Judge

_OPERATIONS = ("tree", "bootstrap", "bagging", "boosting")
_REPLY_TOLERANCE = 1e-9
_ANSWER_TOLERANCE = 0.005  # as `grade` has it, so that a program may round what it prints


def add(commands: Commands) -> None:
    summary = "test another program that answers tree, bootstrap, bagging and boosting"
    command = add_command(commands, "check", run, summary)
    command.add_argument("program", nargs="+", metavar="COMMAND", help="put -- before it")
    strictness = command.add_mutually_exclusive_group()
    summary = "for homework: it prints a short answer, which is marked as by grade"
    strictness.add_argument("--answers", action="store_true", help=summary)
    summary = "also require our tie-breaks and our wording of errors"
    strictness.add_argument("--exact", action="store_true", help=summary)
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "OPERATION"}
    summary = f"one or more of {', '.join(_OPERATIONS)}"
    command.add_argument("--only", choices=_OPERATIONS, default=[], help=summary, **several)
    summary, several["metavar"] = "send only requests with these: gini, entropy, sse", "NAME"
    criteria = ["gini", "entropy", "sse"]
    command.add_argument("--criterion", choices=criteria, default=[], help=summary, **several)
    number: dict[str, Any] = {"type": values.number, "metavar": "X"}
    summary = f"for floats (1e-9, or {_ANSWER_TOLERANCE} with --answers)"
    command.add_argument("--tolerance", help=summary, **number)
    command.add_argument("--timeout", default=10, help="seconds for each request (10)", **number)
    command.add_argument("--json", action="store_true", help="print the outcome as JSON")
    command.add_argument("--html", type=Path, metavar="FILE", help="also write a page")


def run(options: Namespace) -> int:
    from trees_service.checking.check import check
    from trees_service.checking.programs import Program
    from trees_service.render.reports import checking
    from trees_service.render.text import text_of

    if (options.tolerance or 0) < 0 or not 0 < options.timeout <= 3600:
        raise InvalidRequest("--tolerance cannot be negative, and --timeout is up to an hour.")
    if options.answers and "bootstrap" in options.only:
        raise InvalidRequest("bootstrap has no short answer, so --answers cannot check it.")
    check_destinations([options.html], list(map(Path, options.program)))
    program = Program(options.program, options.timeout)
    _before_ending(program.stop)
    gc.enable()
    outcome = check(program, _judge(options), options.only, options.criterion)
    report = checking.check(outcome)
    if options.html:
        from trees_service.render.html import page_of

        write_file(options.html, page_of([report]).encode())
    write_stdout((codec.encode(outcome) if options.json else text_of(report).encode()) + b"\n")
    return int(outcome["failure"] is not None)


def _judge(options: Namespace) -> "Judge":
    from trees_service.checking.judging import ReplyJudge
    from trees_service.checking.marking import AnswerJudge

    default = _ANSWER_TOLERANCE if options.answers else _REPLY_TOLERANCE
    tolerance = default if options.tolerance is None else options.tolerance
    return AnswerJudge(tolerance) if options.answers else ReplyJudge(tolerance, options.exact)


def _before_ending(stop: Callable[[], None]) -> None:
    """The program's runs have sessions of their own, which a signal to ours does not reach."""

    def leave(number: int, _: object) -> None:
        stop()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, leave)
