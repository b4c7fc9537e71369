"""Any format of a fitted model that has been released."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Discriminator, Tag

from trees_service.protocol.errors import quoted
from trees_service.protocol.validation import UNION_TAG, Refusal
from trees_service.table.contract.format1 import Format1Model
from trees_service.table.contract.format2 import Format2Model
from trees_service.table.contract.format3 import FittedModel


def _known_format(model: Any) -> Any:
    if not isinstance(model, dict):
        raise Refusal('"model" should be an object.')
    if "format" not in model:
        raise Refusal(
            'This is not a fitted model: it has no "format". Use the "model" of a fit reply.'
        )
    if type(model["format"]) is not int or model["format"] not in (1, 2, 3):
        shown = quoted(model["format"])
        raise Refusal(f"Unknown model format {shown}; this release reads 1, 2 and 3.", "format")
    return model


AnyFormat = Annotated[
    Annotated[FittedModel, Tag(UNION_TAG + "3")]
    | Annotated[Format2Model, Tag(UNION_TAG + "2")]
    | Annotated[Format1Model, Tag(UNION_TAG + "1")],
    Discriminator(lambda model: f"{UNION_TAG}{model['format']}"),
    BeforeValidator(_known_format),
]
