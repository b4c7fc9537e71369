"""`playground`: the page in a browser, or as a static site."""

import gc
from argparse import Namespace
from pathlib import Path

from trees_service.cli.flags import SEVERAL, Commands, add_command
from trees_service.cli.writing import write_stdout
from trees_service.protocol.errors import InvalidRequest
from trees_service.render.escaping import printable


def add(commands: Commands) -> None:
    command = add_command(
        commands, "playground", run, "open a page on which trees grow as you drag"
    )
    command.add_argument("--port", type=int, metavar="N", help="default: any that is free")
    command.add_argument("--no-browser", action="store_true", help="only print the address")
    summary = "let pages from here use POST /call, such as https://example.org"
    command.add_argument("--allow-origin", metavar="URL", default=[], help=summary, **SEVERAL)
    summary = "write it as a static site that needs no server of ours; uses npm and pip"
    command.add_argument("--export", type=Path, metavar="DIR", help=summary)


def run(options: Namespace) -> int:
    if options.export is None:
        _serve(options.port or 0, options.allow_origin, not options.no_browser)
    elif options.port is not None or options.allow_origin:
        raise InvalidRequest("--export starts no server, so it takes no --port or --allow-origin.")
    else:
        from trees_service.playground.export import export

        export(options.export)
        done = (
            f"Wrote the site to {printable(str(options.export))}. Put it on any static host, "
            "or to try it, run `python -m http.server` in that folder.\n"
        )
        write_stdout(done.encode())
    return 0


def _serve(port: int, origins: list[str], opens: bool) -> None:
    import webbrowser
    from threading import Thread

    from trees_service.playground.server import Server, origin_of

    try:
        server = Server(port, list(map(origin_of, origins)))
    except (OSError, OverflowError) as error:
        reason = getattr(error, "strerror", None) or "there is no such port"
        raise InvalidRequest(f"Port {port} cannot be used: {reason}. Try another --port.") from None
    gc.enable()  # no one moment lies between requests
    write_stdout(server.url.encode() + b"\n")
    if opens:  # some browsers' launchers wait until they are closed
        Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    server.serve_forever()
