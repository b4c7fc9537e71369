"""The requests that judge a student's answer."""

from typing import Annotated, Any

from pydantic import Field, field_validator

from trees_service.exact.contract.fields import Checked, Context, Finite, whole_number
from trees_service.exact.contract.requests import Options, RowsRequest
from trees_service.protocol import limits
from trees_service.protocol.closed import ClosedModel
from trees_service.protocol.validation import refuse_unknown_keys, wire_keys


def _feature(value: Any, context: Context) -> int:
    return whole_number(value, "Feature", 0, int(context.dimensions) - 1)


class SplitRequest(ClosedModel, RowsRequest):
    """Score the split `x[feature] <= threshold` of these rows."""

    feature: Annotated[int, Checked(_feature, minimum=0, maximum=limits.DIMENSIONS - 1)] = Field(
        description="The index of the feature."
    )
    threshold: Annotated[float, Finite("Threshold")] = Field(
        description="Rows at or below it go left."
    )

    @field_validator("options", mode="before")
    @classmethod
    def _only_known_options(cls, options: Any) -> Any:
        refuse_unknown_keys(options, wire_keys(Options))
        return options
