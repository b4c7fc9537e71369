"""The values of flags, from their text."""

import math
import re
from argparse import ArgumentTypeError
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from trees_service.protocol import shorthand
from trees_service.protocol.errors import InvalidRequest, quoted

_DIRECTIONS = {"+": 1, "+1": 1, "1": 1, "-": -1, "-1": -1, "0": 0}
# Only a comma after a direction ends an entry, so a column's name may hold commas and equals signs.
_MONOTONE = re.compile(rf"(.+?)=({'|'.join(map(re.escape, _DIRECTIONS))})(?:,|\Z)", re.DOTALL)


def number(text: str) -> float:
    """JSON has no infinity and no NaN."""
    with suppress(ValueError):
        if math.isfinite(value := float(text)):
            return value
    raise ArgumentTypeError(f"{text!r} is not a finite number")


def _for_argparse(read: Callable[[str], Any]) -> Callable[[str], Any]:
    def value(text: str) -> Any:
        try:
            return read(text)
        except InvalidRequest as error:
            raise ArgumentTypeError(error.message) from None

    return value


model, lone_model, axis = map(
    _for_argparse, (shorthand.model, shorthand.lone_model, shorthand.axis)
)


def column_type(text: str) -> str:
    if text.rpartition("=")[2] not in ("text", "number", "date") or "=" not in text:
        raise ArgumentTypeError(f"{text!r} should be COLUMN=text, COLUMN=number or COLUMN=date")
    return text


def types(entries: list[str]) -> dict[str, str]:
    return dict(entry.rpartition("=")[::2] for entry in entries)


def column_directions(text: str) -> str:
    if not text or _MONOTONE.sub("", text):
        raise ArgumentTypeError(
            f"{text!r} should be COLUMN=+ to only rise, or COLUMN=- to only fall"
        )
    return text


def monotone(entries: list[str]) -> dict[str, int]:
    """Each is COLUMN=DIRECTION, or several of those with commas between."""
    found: dict[str, int] = {}
    for column, sign in (pair for entry in entries for pair in _MONOTONE.findall(entry)):
        if found.setdefault(column, _DIRECTIONS[sign]) != _DIRECTIONS[sign]:
            raise InvalidRequest(f"--monotone gives {quoted(column)} two directions.")
    return found


def missing(entries: list[str]) -> list[str] | dict[str, list[str]]:
    """Each is a word for all columns, or COLUMN=WORD."""
    by_column: dict[str, list[str]] = {}
    for entry in entries:
        column, _, word = entry.partition("=") if entry.find("=") > 0 else ("*", "", entry)
        by_column.setdefault(column, []).append(word)
    return by_column["*"] if list(by_column) == ["*"] else by_column
