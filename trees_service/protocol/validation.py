"""The door: turns plain data into a request model, or the first fault into a ServiceError."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from trees_service.protocol import errors

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

# pydantic puts the tag of a union's member into an error's location; this marks such tags.
UNION_TAG = "kind="


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


class RequestModel(BaseModel):
    """Base of all request models: camelCase on the wire, no coercion, built on first use."""

    model_config = ConfigDict(alias_generator=camel_case, strict=True, defer_build=True)


def optional(description: str) -> Any:
    """A field that may be left out, and then reads as None, but may not be null."""
    return Field(None, description=description)


class Refusal(ValueError):
    """Raised inside a validator, which knows what is wrong but not where in the request it is.

    The fault lies at the value being validated, or `within` it, unless a whole `path` is given.
    """

    def __init__(
        self,
        message: str,
        *within: object,
        kind: type[errors.ServiceError] = errors.InvalidRequest,
        path: str | None = None,
        bare: bool = False,
    ) -> None:
        super().__init__(message)
        self.within = within
        self.kind = kind
        self.path = path
        self.bare = bare


M = TypeVar("M", bound=BaseModel)


def parse(model: type[M], data: object, context: Any = None) -> M:
    """Validate `data`. Fields are checked in the order declared, and the first fault is raised."""
    try:
        return model.model_validate(data, context=context)
    except ValidationError as failure:
        fault = failure.errors(include_url=False, include_input=False)[0]
    raise _service_error(fault)


def _service_error(fault: ErrorDetails) -> errors.ServiceError:
    location = [step for step in fault["loc"] if not str(step).startswith(UNION_TAG)]
    refusal = fault.get("ctx", {}).get("error")
    if isinstance(refusal, Refusal):
        path = refusal.path or errors.pointer(*location, *refusal.within)
        return refusal.kind(str(refusal), path, bare=refusal.bare)
    path = errors.pointer(*location)
    if fault["type"] == "reference":
        return errors.InvalidRequest(fault["msg"], path, bare=True)
    name = errors.quoted(next((key for key in reversed(location) if isinstance(key, str)), ""))
    if fault["type"] == "missing":
        return errors.InvalidRequest(f"{name} is required.", path)
    if fault["type"] in ("model_type", "dict_type"):
        return errors.InvalidRequest(f"{name} should be an object.", path)
    problem = fault["msg"].removeprefix("Input ")
    return errors.InvalidRequest(f"{name}{' ' if problem[0].islower() else ': '}{problem}.", path)


@cache
def wire_keys(model: type[BaseModel]) -> frozenset[str]:
    """The keys that a model reads, as they are spelled on the wire."""
    return frozenset(field.alias or name for name, field in model.model_fields.items())


def refuse_unknown_keys(data: object, known: frozenset[str]) -> None:
    """For a validator: refuse the first key of `data` outside `known`, offering the nearest."""
    if isinstance(data, dict):
        for key in data:
            if key not in known:
                hint = errors.suggestion(str(key), sorted(known))
                hint = hint or f" Known keys: {', '.join(sorted(known)) or 'none'}."
                raise Refusal(f"Unknown key {errors.quoted(key)}.{hint}", key)
