"""The command line's grammar, and which command it selects."""

import argparse
import io
from pathlib import Path
from typing import NoReturn

from trees_service.cli.commands import (
    check,
    classroom,
    compare,
    evaluate,
    explain,
    fit,
    grading,
    host,
    playground,
    predict,
    small_models,
    stability,
    tune,
)
from trees_service.cli.commands.serve import serve
from trees_service.cli.flags import flag_for
from trees_service.cli.terminal import FAILURE, complain
from trees_service.cli.writing import check_destinations, write_file
from trees_service.protocol.errors import InvalidTable, ServiceError, out_of_memory
from trees_service.protocol.version import __version__

_EXAMPLE = """\
With no command, reads JSON requests from stdin and writes one reply for each:
  echo '{}' | trees-service --format text
  echo '{"operation": "describe"}' | trees-service

With a command, works on a CSV, Excel or Parquet file:
  trees-service compare data.csv --target churn --html report.html

Exit status: 0 if every request succeeded, 2 if any failed.
"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """One line, like any other error, and safe to show whatever the arguments held."""
        complain(f"{message.rstrip('.')}. See `{self.prog} --help`.")
        self.exit(FAILURE)


def run(arguments: list[str]) -> int:
    """Carry out a command line. Returns the exit status."""
    if _from_browser(arguments):
        return serve("native")
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.command is None:
        if options.framing == "native" and options.format != "json":
            parser.error("--framing native carries JSON only")
    elif (options.framing, options.format, options.replies_file) != ("auto", "json", None):
        parser.error(
            "--format, --framing and a leading -o take no command; "
            "a command has --json and --html FILE"
        )
    if getattr(options, "request", False) and options.html:
        parser.error("--request runs nothing, so there is no page for --html")
    try:
        status: int = options.handler(options)
    except ServiceError as error:
        notes = getattr(options, "notes", ()) if isinstance(error, InvalidTable) else ()
        hint = "To prune further, give --prune-to." if "pruneTo" in error.hint else error.hint
        place = f"(at {error.path})" * error.path.startswith(("/answer/", "/question/"))
        complain(" ".join(filter(None, [error.noting(notes).worded(flag_for), hint, place])))
        return FAILURE
    except MemoryError:
        complain(out_of_memory().message)
        return FAILURE
    return status


def _loop(options: argparse.Namespace) -> int:
    if options.replies_file is None:
        return serve(options.framing, options.format)
    check_destinations([options.replies_file], [Path("/dev/stdin")])
    replies = io.BytesIO()
    status = serve(options.framing, options.format, replies)
    write_file(options.replies_file, replies.getvalue())
    if status:
        complain(f"a request failed; its error is in {options.replies_file}")
    return status


def _from_browser(arguments: list[str]) -> bool:
    """Whether a browser started this process: it adds arguments that a manifest cannot remove."""
    if arguments[:2] == ["--framing", "native"]:
        arguments = arguments[2:]
    if not arguments:
        return False
    if len(arguments) == 2 and arguments[0].endswith(".json"):
        return "@" in arguments[1] or arguments[1].startswith("{")  # Firefox: a manifest and an id
    return arguments[0].startswith("chrome-extension://")


def _parser() -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = _Parser(
        prog="trees-service",
        description="Decision trees, bagging and boosting that show their working.",
        epilog=_EXAMPLE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.add_argument(
        "--framing",
        choices=["auto", "lines", "native"],
        default="auto",
        help="lines: one request per line; native: a browser's Native Messaging; "
        "auto (default): lines, or one document if the first line is unfinished JSON",
    )
    parser.add_argument(
        "--format",
        choices=["json", "text", "html"],
        default="json",
        help="json (default): for programs; text: to read; html: one page, at the end of input",
    )
    parser.add_argument(
        "-o",
        "--output",
        dest="replies_file",
        type=Path,
        metavar="FILE",
        help="write the replies here when the input ends, not to stdout",
    )
    parser.set_defaults(handler=_loop)
    commands = parser.add_subparsers(dest="command", title="commands", metavar="[COMMAND]")
    learners = compare, stability, tune, fit, predict, evaluate, explain
    for command in (playground, small_models, grading, classroom, check, *learners, host):
        command.add(commands)
    return parser
