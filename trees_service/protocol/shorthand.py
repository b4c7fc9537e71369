"""Models and settings as short text. None needs quotes, which PowerShell would strip."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from trees_service.protocol import codec
from trees_service.protocol.errors import InvalidJson, InvalidRequest


def model(text: str) -> dict[str, Any]:
    """`boosting`, `boosting:rounds=20,rate=0.2`, `stack:base=tree+forest`, or a JSON object."""
    if isinstance(given := _value(text), dict):
        return given
    kind, _, settings = text.partition(":")
    spec: dict[str, Any] = {"kind": kind}
    for setting in settings.split(",") if settings else ():
        key, value = _setting(setting, "boosting:rounds=20,rate=0.2")
        if key in spec:
            raise InvalidRequest(f"{text!r} gives {key} twice")
        spec[key] = value if key == "name" else value.split("+") if key == "base" else _value(value)
    return spec


def with_inline_bases(
    spec: dict[str, Any], others: Iterable[dict[str, Any]] = ()
) -> dict[str, Any]:
    """A stack's base that names none of the other models is a kind, with its defaults."""
    names = [other.get("name", other.get("kind", "forest")) for other in others]
    if not isinstance(base := spec.get("base"), list):
        return spec
    kinds = [kind for kind in ("tree", "forest", "boosting", "linear") if kind not in names]
    return spec | {"base": [{"kind": entry} if entry in kinds else entry for entry in base]}


def lone_model(text: str) -> dict[str, Any]:
    return with_inline_bases(model(text))


def axis(text: str) -> tuple[str, list[Any]]:
    key, values = _setting(text, "maxDepth=3,4,6")
    return key, [_value(value) for value in values.split(",")]


def _setting(text: str, example: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise InvalidRequest(f"{text!r} has no value; write it as in {example}")
    return re.sub(r"[-_](.)", lambda letter: letter[1].upper(), key.strip()), value.strip()


def _value(text: str) -> Any:
    """JSON, or else a bare word."""
    try:
        return codec.decode(text.encode(errors="replace"))
    except InvalidJson as error:
        if text.lstrip().startswith(("{", "[")):
            advice = "A model needs no JSON: write boosting:rounds=20,rate=0.2"
            raise InvalidRequest(f"{error.message} {advice}") from None
    with suppress(ValueError):
        if math.isfinite(number := float(text)):  # such as .5
            return number
    return text
