"""Fitted models as users keep them: alone, inside a `fit` reply, or in a file."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

from trees_service.protocol.errors import InvalidJson, InvalidRequest


def fitted_model(stored: Any) -> Any:
    """The model itself, whether it was stored alone or inside its `fit` reply."""
    is_reply = isinstance(stored, Mapping) and "format" not in stored
    if is_reply and "model" not in stored and {"tree", "trees", "stages"} & stored.keys():
        raise InvalidRequest(
            'This reply shows its working, and keeps no model. Get one from "fit".', "/model"
        )
    return stored.get("model", stored) if is_reply else stored


def read_model(path: str | PathLike[str]) -> Any:
    from trees_service.protocol import codec
    from trees_service.protocol.extra import require_tables

    require_tables()
    from trees_service.table.ingest.reading.decoding import as_utf8
    from trees_service.table.ingest.reading.files import read_bytes

    try:
        stored = codec.decode(as_utf8(read_bytes(path), None, str(path))[0])
    except InvalidJson as error:
        raise InvalidJson(f"{path} is not a model file. {error.message}") from None
    return fitted_model(stored)
