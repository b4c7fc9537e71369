"""The requests of `bootstrap`, `bagging` and `boosting`."""

from typing import Annotated, Any

from pydantic import Field, ValidationInfo, field_validator

from trees_service.exact.contract.boosting_keys import BoostingKeys
from trees_service.exact.contract.fields import Finite, IntegerIn, refusal
from trees_service.exact.contract.requests import ModelRequest, RowsRequest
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


class BaggingRequest(ModelRequest):
    """Grow trees on bootstrap samples, and let them vote or average."""

    seed: Annotated[int, IntegerIn("Ensemble seed", 0, limits.SEED)] = Field(
        description="Starts the one stream of row and feature draws; `options.seed` is not used."
    )
    count: Annotated[int, IntegerIn("Tree count", 0, limits.TREES)] = Field(
        description="The number of trees."
    )


class BoostingRequest(BoostingKeys, ModelRequest):
    """Fit trees to residuals, stage by stage. Needs mtry 0, and task regression or log loss."""

    rate: Annotated[
        float, Finite("Learning rate", "Boosting rate must be in (0,1].", gt=0, le=1)
    ] = Field(description="The share of each tree's prediction that is added.")
    stages: Annotated[int, IntegerIn("Stage count", 0, limits.TREES)] = Field(
        description="The number of trees."
    )

    @field_validator("rows")
    @classmethod
    def _regression_on_all_features(cls, rows: Any, info: ValidationInfo) -> Any:
        # A fault of the options, but the reference finds it only after the rows.
        options = info.data.get("options")
        is_log_loss = info.context is not None and info.context.is_log_loss
        if options and ((options.task != "regression" and not is_log_loss) or options.mtry):
            raise refusal(
                "This boosting experiment uses squared-error regression with all features.",
                path="/options/mtry" if options.task == "regression" else "/options/task",
            )
        return rows
