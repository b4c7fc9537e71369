"""The requests of `bootstrap`, and of `bagging` with `rows`."""

from typing import Annotated

from pydantic import Field, ValidationInfo, field_validator

from trees_service.exact.contract.fields import IntegerIn, refusal
from trees_service.exact.contract.opt_ins import OptIns
from trees_service.exact.contract.requests import RowsRequest
from trees_service.protocol import limits


class BootstrapRequest(RowsRequest):
    """Draw rows with replacement."""

    seed: Annotated[int, IntegerIn("Bootstrap seed", 0, limits.SEED)] = Field(
        description="The generator's state before the first draw."
    )
    draws: Annotated[int, IntegerIn("Bootstrap draws", 0, limits.DRAWS)] | None = Field(
        None, description="How many rows to draw. Defaults to the number of rows."
    )

    @field_validator("draws")
    @classmethod
    def _something_to_draw(cls, draws: int | None, info: ValidationInfo) -> int | None:
        if draws and not info.data.get("rows"):
            raise refusal("Cannot draw from an empty source.")
        return draws


class BaggingRequest(OptIns, RowsRequest):
    """Grow trees on bootstrap samples, and let them vote or average."""

    seed: Annotated[int, IntegerIn("Ensemble seed", 0, limits.SEED)] = Field(
        description="Starts the one stream of row and feature draws; `options.seed` is not used."
    )
    count: Annotated[int, IntegerIn("Tree count", 0, limits.TREES)] = Field(
        description="The number of trees."
    )
