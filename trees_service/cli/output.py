"""Where a file command's result goes: stdout, a page, a model file; and its progress bar."""

import argparse
import errno
import os
import shutil
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from trees_service import service
from trees_service.errors import InvalidRequest
from trees_service.terminal import printable
from trees_service.wire import codec

STDOUT, _STDERR = 1, 2  # by number: `sys` holds None for a stream that is closed
_BAR_WIDTH = 30
_QUIET_SECONDS = 0.5


def answer_and_show(
    options: argparse.Namespace, request: dict[str, Any], notes: Sequence[str] = ()
) -> int:
    """Do with `request` what the output flags say. `notes` are for the text and the page."""
    if options.request:
        write_stdout(_encoded(request) + b"\n")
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
        write_file(options.html, as_html([pair], notes).encode())
    if options.json:
        write_stdout(codec.encode(reply) + b"\n")
        return 0
    from trees_service.render.text import as_text

    written = [f"Wrote {path}" for path in (model_file, options.html) if path]
    extras = ["\n".join(map(printable, lines)) for lines in (notes, written) if lines]
    text = "\n\n".join([as_text(request, reply), *extras])
    write_stdout(text.encode() + b"\n")
    return 0


def _encoded(request: dict[str, Any]) -> bytes:
    try:
        return codec.encode(request)
    except TypeError as error:  # a huge integer, or a word that is not Unicode
        raise InvalidRequest(f"A flag's value cannot be written as JSON: {error}.") from None


def _answer(request: dict[str, Any]) -> dict[str, Any]:
    if request["operation"] in service.REFERENCE_OPERATIONS or not os.isatty(_STDERR):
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
    with open(STDOUT, "wb", closefd=False) as stream:
        stream.write(data)


def check_destinations(outputs: list[Path | None], inputs: list[Path]) -> None:
    """Fail before the work, not after it; and never write over an input or another output."""
    taken = list(inputs)
    for path in filter(None, outputs):
        _check_writable(path)
        for other in taken:
            both_exist = path.is_file() and other.is_file()
            if (
                path.samefile(other)
                if both_exist
                else os.path.abspath(path) == os.path.abspath(other)
            ):
                raise InvalidRequest(f"Writing to {path} would overwrite {other}.")
        taken.append(path)


def _check_writable(path: Path) -> None:
    def refusal(code: int, place: Path) -> OSError:
        return OSError(code, os.strerror(code), str(place))

    if path.is_dir():
        raise refusal(errno.EISDIR, path)
    try:
        path.stat()
    except FileNotFoundError:
        path.parent.stat()  # raises, naming the folder, if there is none
    if _is_stdout(path):
        return
    # Replacing a file asks only its folder's permission, so its own is checked here.
    if path.exists() and not os.access(path, os.W_OK):
        raise refusal(errno.EACCES, path)
    if not _is_stream(path) and not os.access(folder := path.resolve().parent, os.W_OK):
        raise refusal(errno.EACCES, folder)


def _is_stdout(path: Path) -> bool:
    return path.as_posix() in ("/dev/stdout", "/dev/fd/1")


def _is_stream(path: Path) -> bool:
    """Whether `path` is a device or a pipe."""
    return path.exists() and not path.is_file()


def write_file(path: Path, data: bytes) -> None:
    """Replace a file in one step, so that a failure leaves the old one whole."""
    try:
        if _is_stdout(path):
            write_stdout(data)  # it may lead to a file that the shell is appending to
        elif _is_stream(path):
            path.write_bytes(data)
        else:
            _replace(path.resolve(), data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _replace(real: Path, data: bytes) -> None:
    draft = real.with_name(f".{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as stream:
            if real.exists():
                shutil.copymode(real, draft)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(real)
    finally:
        draft.unlink(missing_ok=True)
