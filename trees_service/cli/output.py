"""Where a file command's result goes: stdout, a page, a model file; and its progress bar."""

import argparse
import errno
import os
import shutil
import sys
import time
from pathlib import Path
from typing import Any

from trees_service import service
from trees_service.errors import InvalidRequest
from trees_service.terminal import printable
from trees_service.wire import codec

_BAR_WIDTH = 30
_QUIET_SECONDS = 0.5


def answer_and_show(options: argparse.Namespace, request: dict[str, Any], note: str = "") -> int:
    """Do with `request` what the output flags say. `note` goes under the text."""
    if options.request:
        write_stdout(codec.encode(request) + b"\n")
        return 0
    model_file = getattr(options, "output", None)
    check_destinations([options.html, model_file], [options.file])
    reply = _answer(request)
    if model_file:
        write_file(model_file, codec.encode(reply["model"]) + b"\n")
    if options.html:
        from trees_service.render.asking import for_pictures
        from trees_service.render.html import as_html

        drawn = for_pictures(request)
        pair = drawn, reply if drawn == request else service.dispatch(drawn)
        write_file(options.html, as_html([pair]).encode())
    if options.json:
        write_stdout(codec.encode(reply) + b"\n")
        return 0
    from trees_service.render.text import as_text

    written = [printable(f"Wrote {path}") for path in (model_file, options.html) if path]
    parts = [as_text(request, reply), note, "\n".join(written)]
    write_stdout("\n\n".join(filter(None, parts)).encode() + b"\n")
    return 0


def _answer(request: dict[str, Any]) -> dict[str, Any]:
    if request["operation"] in service.REFERENCE_OPERATIONS or not sys.stderr.isatty():
        return service.dispatch(request)
    start = time.monotonic()

    def draw(done: int, total: int) -> None:
        if time.monotonic() - start > _QUIET_SECONDS:
            bar = ("#" * (done * _BAR_WIDTH // total)).ljust(_BAR_WIDTH, "-")
            print(f"\r[{bar}] {done / total:4.0%}", end="", file=sys.stderr, flush=True)

    try:
        return service.dispatch(request | {"progress": True}, draw)
    finally:
        print("\r" + " " * (_BAR_WIDTH + 8) + "\r", end="", file=sys.stderr, flush=True)


def write_stdout(data: bytes) -> None:
    with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
        stream.write(data)


def check_destinations(outputs: list[Path | None], inputs: list[Path]) -> None:
    """Fail before the work, not after it; and never write over an input or another output."""
    taken = list(inputs)
    for path in filter(None, outputs):
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
        os.stat(path.parent)  # raises, naming the folder, if there is none
        for other in taken:
            both_exist = path.is_file() and other.is_file()
            if (
                path.samefile(other)
                if both_exist
                else os.path.abspath(path) == os.path.abspath(other)
            ):
                raise InvalidRequest(f"Writing to {path} would overwrite {other}.")
        taken.append(path)


def write_file(path: Path, data: bytes) -> None:
    """Replace the file in one step, so that a failure leaves the old one whole."""
    if path.exists() and not path.is_file():
        path.write_bytes(data)  # a device or a pipe
        return
    real = path.resolve()
    draft = real.with_name(f".{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as stream:
            if real.exists():
                shutil.copymode(real, draft)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(real)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from None
