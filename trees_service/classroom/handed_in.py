"""The files that were handed in, also inside zips. None is trusted, and none is put on disk."""

import io
import os
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from trees_service.protocol.limits import MIB

_MOST_BYTES = 16 * MIB  # of one file; or of all that a zip inside a zip unpacks to
_MOST_MEMBERS = 20_000
_DEEPEST = 3  # a course site's zip, a student's zip, and a Word file, which is a zip too
# Text packs to a tenth, and a zip bomb to a thousandth. So the work follows the size on disk.
_MOST_RATIO, _ALLOWED_ANYWAY = 100, 16_384
_ZIP = b"PK\x03\x04"
_OFFICE_PARTS = {"[Content_Types].xml", "mimetype"}
_TOO_LARGE = "It is too large to be an answer, and was not read."


class File(NamedTuple):
    name: str
    data: bytes = b""
    problem: str = ""  # why it was not read


class _Allowance:
    """The bytes that may still be unpacked from one member of the outermost zip."""

    def __init__(self, member: ZipInfo) -> None:
        self._left = min(_MOST_BYTES, _ALLOWED_ANYWAY + _MOST_RATIO * member.compress_size)

    def take(self, size: int) -> bool:
        if fits := size <= self._left:
            self._left -= size
        return fits


def paths_in(places: list[Path], passed_over: Collection[Path]) -> list[Path]:
    """Each file once. `passed_over` are files and folders that are ours, and no student's."""
    ours, found = {path.resolve() for path in passed_over}, dict[Path, Path]()

    def refuse(error: OSError) -> None:
        if Path(error.filename) in places:
            raise error
        found[Path(error.filename)] = Path(error.filename)  # to be reported

    for place in places:
        if place.is_file():
            found.setdefault(place.resolve(), place)
            continue
        for folder, folders, names in os.walk(place, onerror=refuse):
            real = Path(folder).resolve()
            folders[:] = sorted(name for name in folders if real / name not in ours)
            for name in sorted(names):
                if real / name not in ours and not _is_litter(name):
                    found.setdefault(real / name, Path(folder, name))
    return list(found.values())


def _is_litter(name: str) -> bool:
    """Whether an operating system left it there."""
    return name.startswith("._") or name in (".DS_Store", "Thumbs.db", "desktop.ini")


def files_in(path: Path) -> Iterator[File]:
    name = str(path)
    try:
        if not path.is_file():  # reading a pipe would wait for ever
            yield File(name, problem="It cannot be opened as a file.")
            return
        with path.open("rb") as stream:
            if (start := stream.read(len(_ZIP))) == _ZIP:
                yield from _unpacked(name, stream, 1, None)
            elif path.stat().st_size > _MOST_BYTES:
                yield File(name, problem=_TOO_LARGE)
            else:
                yield File(name, start + stream.read(_MOST_BYTES))
    except OSError as error:
        yield File(name, problem=f"It cannot be read: {error.strerror}.")


def _unpacked(
    name: str, stream: IO[bytes], depth: int, shared: _Allowance | None
) -> Iterator[File]:
    if depth > _DEEPEST:
        yield File(name, problem=f"It lies in {_DEEPEST} zips already, and was not unpacked.")
        return
    try:
        archive = ZipFile(stream)
    except Exception:  # zipfile raises many kinds for damage
        yield File(name, problem="It is a damaged zip.")
        return
    members = [
        member
        for member in archive.infolist()
        if not member.filename.endswith("/") and not _is_litter(PurePosixPath(member.filename).name)
    ]
    if len(members) > _MOST_MEMBERS:
        yield File(name, problem=f"It holds over {_MOST_MEMBERS:,} files, and was not unpacked.")
        return
    # To a teacher a Word file or a workbook is one file, so its parts go by its name.
    is_document = not _OFFICE_PARTS.isdisjoint(archive.namelist())
    for member in members:
        own = name if is_document else f"{name}/{member.filename}"
        allowance = shared or _Allowance(member)
        file = _member(own, archive, member, allowance)
        if file.data.startswith(_ZIP):
            yield from _unpacked(own, io.BytesIO(file.data), depth + 1, allowance)
        else:
            yield file


def _member(name: str, archive: ZipFile, member: ZipInfo, allowance: _Allowance) -> File:
    # zipfile cannot stop the other methods at the size that the member declares.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        return File(name, problem="It is packed by an unusual method. Unpack it first.")
    if not allowance.take(member.file_size):
        return File(name, problem=_TOO_LARGE)
    try:
        with archive.open(member) as stream:
            return File(name, stream.read(member.file_size))
    except Exception:
        return File(name, problem="It is damaged, or needs a password.")
