"""Annotations shared by the table requests."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag

from trees_service.protocol import limits
from trees_service.protocol.digits import whole
from trees_service.protocol.errors import LimitExceeded
from trees_service.protocol.validation import UNION_TAG, Refusal

Whole = BeforeValidator(whole)


def limited(things: str, limit: int) -> AfterValidator:
    """For a count or a list whose upper bound is one of the service's limits."""

    def check(value: Any) -> Any:
        if (len(value) if isinstance(value, list | dict) else value) > limit:
            raise Refusal(f"The limit for {things} is {limit:,}.", kind=LimitExceeded)
        return value

    return AfterValidator(check)


def count_up_to(limit: int, least: int = 1) -> Any:
    """The lower bound, and for the schema the upper one, which `limited` enforces."""
    return Field(ge=least, json_schema_extra={"maximum": limit})


def by_kind(*kinds: str) -> Discriminator:
    """Chooses a member of a union by `kind`: a forest if there is none. A string is a "name"."""

    def tag(value: Any) -> str | None:
        kind = (
            value.get("kind", "forest") if isinstance(value, dict) else getattr(value, "kind", "")
        )
        kind = "name" if isinstance(value, str) else kind
        return UNION_TAG + kind if kind in kinds else None

    shown = " or ".join(f'"{kind}"' for kind in kinds if kind != "name")
    message = f"should be a model whose kind is {shown}"
    return Discriminator(tag, custom_error_type="kind", custom_error_message=message)


Seed = Annotated[int, Field(ge=0, le=limits.SEED), Whole]
Positive = Annotated[int, Field(ge=1, le=limits.TABLE_ROWS), Whole]
Depth = Annotated[
    int, count_up_to(limits.TABLE_DEPTH, 0), Whole, limited("depth", limits.TABLE_DEPTH)
]
TreeCount = Annotated[
    int, count_up_to(limits.TABLE_TREES), Whole, limited("trees or rounds", limits.TABLE_TREES)
]
Name = Annotated[str, Field(min_length=1, max_length=limits.ID_LENGTH)]
Names = Annotated[list[str], limited("names", limits.TABLE_COLUMNS)]

ALL_COLUMNS = "*"
MissingWords = Annotated[
    Annotated[Names, Tag(UNION_TAG + "list")]
    | Annotated[dict[str, Names], Tag(UNION_TAG + "dict")],
    Discriminator(lambda words: UNION_TAG + ("dict" if isinstance(words, dict) else "list")),
]
