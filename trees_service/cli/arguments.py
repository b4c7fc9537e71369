"""The command line's grammar, and which command it selects."""

import argparse
from importlib import import_module
from typing import NoReturn

from trees_service import __version__
from trees_service.cli.flags import Commands, add_command, add_file_commands, with_flags
from trees_service.cli.serve import FAILURE, serve
from trees_service.errors import ServiceError
from trees_service.terminal import complain

_EXAMPLE = """\
With no command, reads JSON requests from stdin and writes one reply for each:
  echo '{}' | trees-service --format text
  echo '{"operation": "describe"}' | trees-service

With a command, works on a CSV file:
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
        return serve(options.framing, options.format)
    if (options.framing, options.format) != ("auto", "json"):
        parser.error("--format and --framing take no command; a command has --json and --html FILE")
    if getattr(options, "request", False) and options.html:
        parser.error("--request runs nothing, so there is no page for --html")
    module, function = options.handler.split(".")
    try:
        status: int = getattr(import_module(f"trees_service.cli.{module}"), function)(options)
    except ServiceError as error:
        complain(with_flags(error.message))
        return FAILURE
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
    commands = parser.add_subparsers(dest="command", title="commands", metavar="[COMMAND]")
    add_file_commands(commands)
    _add_host_commands(commands)
    return parser


def _add_host_commands(commands: Commands) -> None:
    install = add_command(
        commands, "install-host", "host.install", "let one browser extension start the service"
    )
    uninstall = add_command(
        commands, "uninstall-host", "host.uninstall", "remove what install-host wrote"
    )
    for command in (install, uninstall):
        command.add_argument("--browser", required=True, choices=["chrome", "chromium", "firefox"])
        command.add_argument(
            "--user-data-dir",
            metavar="FOLDER",
            help="the folder that Chrome or Chromium is started with, if not its default "
            "(Linux and macOS)",
        )
    install.add_argument(
        "--extension-id", required=True, metavar="ID", help="the only extension that may connect"
    )
