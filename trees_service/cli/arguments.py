"""The command line's grammar, and which command it selects."""

import argparse

from trees_service import __version__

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
    return serve(options.framing)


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
    return parser
