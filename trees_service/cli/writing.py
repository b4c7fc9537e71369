"""Writing to stdout and to files, without harm to an input or to the file that is replaced."""

import errno
import os
import shutil
from pathlib import Path

from trees_service.cli.process import signals_deferred
from trees_service.cli.streams import open_stdout
from trees_service.protocol.errors import InvalidRequest


def write_stdout(data: bytes) -> None:
    with open_stdout() as stream:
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
            with signals_deferred():  # or the draft would be left behind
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
