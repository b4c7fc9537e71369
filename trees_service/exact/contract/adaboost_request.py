"""The request of `adaboost` with `rows`."""

from typing import Annotated, Any, Literal

from pydantic import Field

from trees_service.exact.contract import defaults
from trees_service.exact.contract.boosting_keys import AdaboostKeys
from trees_service.exact.contract.fields import Checked, Context, IntegerIn, required
from trees_service.exact.contract.opt_ins import OptIns
from trees_service.exact.contract.requests import Options, RowsRequest
from trees_service.protocol import limits
from trees_service.protocol.validation import Refusal


class AdaboostOptions(Options):
    """How each stage's tree is grown. All seven keys are required."""

    criterion: Literal["gini", "entropy", "gainRatio", "error"] = required(  # type: ignore[assignment]
        "With error and a depth of 1, each tree is the stump with the least weighted error."
    )


def _on_classes(options: Any, context: Context) -> Any:
    if context.options.get("task") != "classification" or context.options.get("mtry"):
        raise Refusal('adaboost needs "task": "classification" and "mtry": 0.')
    return options


class AdaboostRequest(AdaboostKeys, OptIns, RowsRequest):
    """AdaBoost for two classes: each tree is fitted with more weight on the last one's mistakes."""

    options: Annotated[AdaboostOptions, Checked(_on_classes)] = Field(
        default_factory=defaults.STUMP_OPTIONS.copy,
        validate_default=True,
        description="Defaults to stumps with the least weighted error, on 2 features.",
    )
    stages: Annotated[int, IntegerIn("Stage count", 0, limits.TREES)] = Field(
        3, description="The most trees."
    )
