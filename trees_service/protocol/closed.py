"""The base of requests that the reference script does not have, which refuse unknown keys."""

from typing import Any

from pydantic import ConfigDict, model_validator

from trees_service.protocol.validation import RequestModel, refuse_unknown_keys, wire_keys


class ClosedModel(RequestModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _only_known_keys(cls, data: Any) -> Any:
        refuse_unknown_keys(data, wire_keys(cls))
        return data
