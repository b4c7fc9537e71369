"""Where a file command's result goes: stdout, a page, a model file; and its progress bar."""

import argparse
import os
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from trees_service import service
from trees_service.api import add_warnings
from trees_service.cli.next_step import next_steps
from trees_service.cli.streams import STDERR
from trees_service.cli.terminal import complain
from trees_service.cli.writing import check_destinations, write_file, write_stdout
from trees_service.protocol import codec
from trees_service.protocol.errors import InvalidRequest
from trees_service.render.escaping import printable

_BAR_WIDTH = 30
_QUIET_SECONDS = 0.5


def answer_and_show(
    options: argparse.Namespace,
    request: dict[str, Any],
    notes: Sequence[str] = (),
    cells: Any = None,
    files: Sequence[tuple[Path, Callable[[dict[str, Any]], bytes]]] = (),
) -> int:
    """Do with `request` what the output flags say. `notes` are for the text and the page.

    `cells` are the request's table, if it has been read already. `files` are more to write,
    each with what makes its bytes from the reply.
    """
    model_file, into = getattr(options, "output", None), getattr(options, "into", None)
    write = partial(write_file, into) if into else write_stdout
    inputs = [
        path for name in ("file", "model", "answer") if (path := getattr(options, name, None))
    ]
    outputs = [model_file, *(path for path, _ in files), options.html]
    check_destinations([into] if options.request else [*outputs, into], inputs)
    if options.request:
        write(_encoded(request) + b"\n")
        _remark(notes)
        return 0
    reply = _answer(request, cells)
    if service.OPERATIONS[request["operation"]].on_tables:
        add_warnings(reply, options.notes)
    else:
        notes = [*getattr(options, "notes", ()), *notes]
    status = int(reply.get("correct") is False)
    if model_file:
        write_file(model_file, codec.encode(reply["model"]) + b"\n")
    for path, content in files:
        write_file(path, content(reply))
    if options.html:
        from trees_service.render.asking import for_pictures
        from trees_service.render.html import as_html

        drawn = for_pictures(request)
        pair = drawn, reply if drawn == request else service.dispatch(drawn)
        write_file(options.html, as_html([pair], notes).encode())
    if options.json:
        write(codec.encode(reply) + b"\n")
        _remark(notes)
        return status
    from trees_service.render.text import as_text

    written = [f"Wrote {path}" for path in outputs if path]
    if options.command == "fit" and not model_file:
        written.append("The model was not saved. To keep it, give -o FILE.")
    following = next_steps(options, reply) if "chosen" in reply else []
    guesses, *extras = ("\n".join(map(printable, lines)) for lines in (notes, following, written))
    text = "\n\n".join(filter(None, [guesses, as_text(request, reply), *extras]))
    write(text.encode() + b"\n")
    return status


def _remark(notes: Sequence[str]) -> None:
    """JSON has no place for them."""
    for note in notes:
        complain(note)


def _encoded(request: dict[str, Any]) -> bytes:
    if service.OPERATIONS[request["operation"]].on_tables:
        from trees_service.table.ingest.reading.files import as_json

        request = request | {"table": as_json(request["table"])}
    try:
        return codec.encode(request)
    except TypeError as error:  # a huge integer, or a word that is not Unicode
        raise InvalidRequest(f"A flag's value cannot be written as JSON: {error}.") from None


def _answer(request: dict[str, Any], cells: Any) -> dict[str, Any]:
    if not (service.OPERATIONS[request["operation"]].on_tables and os.isatty(STDERR)):
        return service.dispatch_read(request, cells)
    start = time.monotonic()

    def draw(done: int, total: int) -> None:
        if time.monotonic() - start > _QUIET_SECONDS:
            bar = ("#" * (done * _BAR_WIDTH // total)).ljust(_BAR_WIDTH, "-")
            print(f"\r[{bar}] {done / total:4.0%}", end="", file=sys.stderr, flush=True)

    try:
        return service.dispatch_read(request | {"progress": True}, cells, draw)
    finally:
        print("\r" + " " * (_BAR_WIDTH + 8) + "\r", end="", file=sys.stderr, flush=True)
