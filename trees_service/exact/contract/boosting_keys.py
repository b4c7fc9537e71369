"""The keys that choose among the kinds of boosting, in either form of request."""

from typing import Annotated, Literal

from pydantic import Field

from trees_service.protocol import limits
from trees_service.protocol.validation import optional

_SIZE = Annotated[float, Field(ge=0, le=limits.TABLE_TARGET)]


class BoostingKeys:
    loss: Literal["squared", "log"] = Field(
        "squared", description="log is for two classes, and predicts the log-odds of the second."
    )
    start: Annotated[float, Field(ge=-limits.TABLE_TARGET, le=limits.TABLE_TARGET)] = optional(
        "The first prediction, on the loss's scale. By default the mean, or the log-odds."
    )
    method: Literal["gradient", "newton"] = Field(
        "gradient",
        description="gradient splits the residuals by squared error. newton splits by "
        "GL²/(HL+l2) + GR²/(HR+l2) − G²/(H+l2).",
    )
    l2: _SIZE = Field(0, description="λ: a leaf holds G / (H + l2).")
    min_gain: _SIZE = Field(
        0, description="γ: splits that gain less are removed from the bottom up."
    )


class AdaboostKeys:
    half_alpha: bool = Field(
        True, description="alpha is ½ ln((1 − error) / error); false drops the half."
    )
