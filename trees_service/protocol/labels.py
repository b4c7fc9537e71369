"""How a request names the positive class, in the small models and in the table engine alike."""

from typing import Annotated, Any

from pydantic import PlainValidator

from trees_service.protocol.validation import Refusal


def _checked(value: Any) -> Any:
    """A wrong type gets one message, where a plain union would give one for each of its types."""
    if not isinstance(value, str | int | float):
        raise Refusal('"positive" should be a string, a number or a boolean.')
    return value


PositiveLabel = Annotated[str | bool | float, PlainValidator(_checked, str | bool | float)]
