"""Annotations for request fields that fail with the reference's own messages."""

from __future__ import annotations

from collections.abc import Sequence
from math import isfinite
from typing import TYPE_CHECKING, Any

from pydantic import Field
from pydantic_core import CoreSchema, core_schema

from trees_service.exact.contract import defaults
from trees_service.exact.contract.numbers import not_finite
from trees_service.protocol import limits
from trees_service.protocol.digits import tidy
from trees_service.protocol.errors import LimitExceeded
from trees_service.protocol.validation import Refusal

if TYPE_CHECKING:
    from pydantic import GetCoreSchemaHandler

Cell = float | str | bool


class Context:
    """What later fields need to know. After a fault its values may be junk, but go unreported."""

    def __init__(self, body: dict[str, Any]) -> None:
        options = body.get("options", defaults.OPTIONS)
        self.options: dict[str, Any] = options if isinstance(options, dict) else {}
        # As sent: the reference's message about mtry spells 2.0 as "2.0".
        dimensions = self.options.get("dimensions")
        usable = is_finite_number(dimensions) and dimensions in range(1, limits.DIMENSIONS + 1)
        self.dimensions: Any = dimensions if usable else 0
        self.ids: set[str] = set()
        self.classes = 2 * (self.options.get("task") == "classification")
        self.is_log_loss = body.get("loss") == "log"
        self.levels: list[list[str] | None] = []  # of each feature of a question by columns

    @classmethod
    def of_columns(cls, levels: list[list[str] | None], classes: int) -> Context:
        context = cls({})
        context.dimensions, context.levels, context.classes = len(levels), levels, classes
        return context


def place_among(name: str, names: Sequence[str]) -> int | None:
    """Of that very name, or of the only one that differs from it in letter case alone."""
    if name in names:
        return names.index(name)
    alike = [n for n, known in enumerate(names) if known.casefold() == name.strip().casefold()]
    return alike[0] if len(alike) == 1 else None


def spelled(cell: Any) -> str:
    """A level, a class or an id, as JSON writes it."""
    if isinstance(cell, bool):
        return "true" if cell else "false"
    return str(tidy(cell) if isinstance(cell, float) else cell)


def required(description: str) -> Any:
    """A required field whose absence gets the same message as null, as in the reference."""
    return Field(None, validate_default=True, description=description)


def refusal(message: str, path: str | None = None) -> Refusal:
    """A fault that the reference reports in the same words."""
    return Refusal(message, path=path, bare=True)


def is_finite_number(value: Any) -> bool:
    """The same test as pydantic's strict float, which also takes NumPy's scalars."""
    try:
        return not isinstance(value, bool) and isfinite(value)
    except (TypeError, OverflowError):
        return False


def whole_number(value: Any, name: str, low: int, high: float) -> int:
    if not is_finite_number(value):
        raise refusal(not_finite(name))
    if value % 1 or not low <= value <= high:
        raise refusal(f"{name} must be an integer in [{low},{high}].")
    return int(value)


def identifier(value: object, message: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise refusal(message)
    if not value.isascii():
        value.encode()  # a lone surrogate, from a Python caller, is refused here
    if len(value) > limits.ID_LENGTH:
        raise Refusal(f"An id is limited to {limits.ID_LENGTH} characters.", kind=LimitExceeded)
    return value


def _saying(message: str, schema: CoreSchema) -> CoreSchema:
    return core_schema.custom_error_schema(schema, "reference", custom_error_message=message)


class Finite:
    """A finite number, called `name` in messages; with `outside`, one within `bounds` too."""

    def __init__(self, name: str, outside: str = "", **bounds: Any) -> None:
        self.name, self.outside, self.bounds = name, outside, bounds

    def __get_pydantic_core_schema__(self, source: Any, build: GetCoreSchemaHandler) -> CoreSchema:
        number = core_schema.float_schema(strict=True, allow_inf_nan=False)
        schema = _saying(not_finite(self.name), number)
        if not self.bounds:
            return schema
        bounded = _saying(self.outside, core_schema.float_schema(**self.bounds))
        return core_schema.chain_schema([schema, bounded], metadata=_shown_as(bounded))


class IntegerIn:
    """An integer in [low, high], called `name` in messages. 3.0 counts as one."""

    def __init__(self, name: str, low: int, high: int) -> None:
        self.name, self.low, self.high = name, low, high

    def __get_pydantic_core_schema__(self, source: Any, build: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_before_validator_function(
            lambda value: whole_number(value, self.name, self.low, self.high),
            core_schema.int_schema(ge=self.low, le=self.high),
        )


class Checked:
    """A value that `check(value, context)` vets first. `shown` adds its limits to the schema."""

    def __init__(self, check: Any, **shown: Any) -> None:
        self.check, self.shown = check, shown

    def __get_pydantic_core_schema__(self, source: Any, build: GetCoreSchemaHandler) -> CoreSchema:
        check = self.check
        return core_schema.with_info_before_validator_function(
            lambda value, info: check(value, info.context),
            build(source),
            metadata={"pydantic_js_updates": self.shown},
        )


class Vetted(Checked):
    """A value that `check` alone validates. Its type is read only when a JSON Schema is made."""

    def __get_pydantic_core_schema__(self, source: Any, build: GetCoreSchemaHandler) -> CoreSchema:
        def described(_: CoreSchema, describe: Any) -> Any:
            from pydantic import TypeAdapter

            adapter = TypeAdapter(source)
            adapter.rebuild()
            return describe(adapter.core_schema) | self.shown

        return core_schema.with_info_plain_validator_function(
            lambda value, info: self.check(value, info.context),
            metadata={"pydantic_js_functions": [described]},
        )


def _shown_as(schema: CoreSchema) -> dict[str, Any]:
    return {"pydantic_js_functions": [lambda _, describe: describe(schema)]}
