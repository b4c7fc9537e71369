"""Any format of a fitted model that has been released."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Discriminator, Tag, WrapValidator

from trees_service.protocol.closed import ClosedModel
from trees_service.protocol.errors import quoted
from trees_service.protocol.validation import UNION_TAG, Refusal, parse
from trees_service.table.contract.format1 import Format1Model
from trees_service.table.contract.format2 import Format2Model
from trees_service.table.contract.format3 import FittedModel


class CheckedModel:
    """A model that has been loaded already. A request from Python takes it as it is."""


def _known_format(model: Any, validate: Callable[[Any], Any]) -> Any:
    if isinstance(model, CheckedModel):
        return model
    if not isinstance(model, dict):
        raise Refusal('"model" should be an object.')
    if "format" not in model:
        raise Refusal(
            'This is not a fitted model: it has no "format". Use the "model" of a fit reply.'
        )
    if type(model["format"]) is not int or model["format"] not in (1, 2, 3):
        shown = quoted(model["format"])
        raise Refusal(f"Unknown model format {shown}; this release reads 1, 2 and 3.", "format")
    return validate(model)


AnyFormat = Annotated[
    Annotated[FittedModel, Tag(UNION_TAG + "3")]
    | Annotated[Format2Model, Tag(UNION_TAG + "2")]
    | Annotated[Format1Model, Tag(UNION_TAG + "1")],
    Discriminator(lambda model: f"{UNION_TAG}{model['format']}"),
    WrapValidator(_known_format),
]


class _Holder(ClosedModel):
    model: AnyFormat  # under this key, so that a fault's path is as in a request


def parsed_model(data: object) -> AnyFormat:
    return parse(_Holder, {"model": data}).model
