"""The request of `boosting` with `rows`."""

from typing import Annotated, Any

from pydantic import Field, ValidationInfo, field_validator

from trees_service.exact.contract.boosting_keys import BoostingKeys
from trees_service.exact.contract.fields import Finite, IntegerIn, refusal
from trees_service.exact.contract.opt_ins import OptIns
from trees_service.exact.contract.requests import RowsRequest
from trees_service.protocol import limits


class BoostingRequest(BoostingKeys, OptIns, RowsRequest):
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
