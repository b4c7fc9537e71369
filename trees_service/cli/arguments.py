"""The command line's grammar, and which command it selects."""

import argparse
from importlib import import_module
from typing import TypeAlias

from trees_service import __version__

_Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

_EXAMPLE = """\
With no command, reads JSON requests from stdin and writes one reply for each:
  echo '{}' | trees-service
  echo '{"operation": "describe"}' | trees-service

Exit status: 0 if every request succeeded, 2 if any failed.
"""


def run(arguments: list[str]) -> int:
    """Carry out a command line. Returns the exit status."""
    from trees_service.cli.serve import serve

    if _from_browser(arguments):
        return serve("native")
    options = _parser().parse_args(arguments)
    if options.command is None:
        return serve(options.framing)
    module, function = options.handler.split(".")
    status: int = getattr(import_module(f"trees_service.cli.{module}"), function)(options)
    return status


def _from_browser(arguments: list[str]) -> bool:
    """Whether a browser started this process: it adds arguments that a manifest cannot remove."""
    if arguments[:2] == ["--framing", "native"]:
        arguments = arguments[2:]
    if not arguments:
        return False
    firefox = len(arguments) == 2 and arguments[0].endswith(".json") and arguments[1][:1] != "-"
    return firefox or arguments[0].startswith("chrome-extension://")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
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
    commands = parser.add_subparsers(dest="command", title="commands", metavar="[COMMAND]")
    _add_host_commands(commands)
    return parser


def _add_command(
    commands: _Commands, name: str, handler: str, summary: str
) -> argparse.ArgumentParser:
    """`handler` is `module.function` in this package, imported only if the command runs.

    The function takes the parsed options and returns the exit status.
    """
    command = commands.add_parser(name, help=summary, description=summary)
    command.set_defaults(handler=handler)
    return command


def _add_host_commands(commands: _Commands) -> None:
    install = _add_command(
        commands, "install-host", "host.install", "let one browser extension start the service"
    )
    uninstall = _add_command(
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
