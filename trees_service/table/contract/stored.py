"""What every format of a fitted model has in common."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from trees_service.protocol import limits
from trees_service.protocol.closed import ClosedModel
from trees_service.protocol.validation import Refusal, optional
from trees_service.table.contract.fields import MissingWords, limited

LARGEST = 1e150  # so that no sum or weighted sum of stored numbers can overflow

LinkName = Literal["identity", "nonNegative", "log", "logistic", "softmax"]
DatePart = Literal["weekday", "hour", "dayOfMonth", "month", "dayOfYear"]
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_MONTHS = "January February March April May June July August September October November December"
# The other parts are numbers.
PART_LEVELS: dict[DatePart, list[str]] = {
    "weekday": _WEEKDAYS.split(),
    "hour": [str(hour) for hour in range(24)],
    "month": _MONTHS.split(),
}
_FARTHEST_OFFSET = 99 * 60 + 99  # in minutes; the most that a cell can spell
Offset = Annotated[int, Field(ge=-_FARTHEST_OFFSET, le=_FARTHEST_OFFSET)]
Number = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]
Label = (
    Annotated[str, Field(max_length=limits.TABLE_LABEL_LENGTH + len("not "))]
    | bool
    | Annotated[int, Field(ge=-(2**63), lt=2**63)]
    | float
)


def damaged(problem: str, *within: object) -> Refusal:
    return Refusal(f"The model is damaged: {problem}.", *within)


class StoredFeature(ClosedModel):
    """A column that the model reads, or a part of a column of dates."""

    name: str = Field(description="The column's name.")
    kind: Literal["number", "date", "text"] = Field(description="Dates count days since 1970.")
    thresholds: list[float] = Field(
        [], max_length=limits.TABLE_THRESHOLDS, description="For numbers and dates; ascending."
    )
    levels: list[str] = Field(
        [], max_length=limits.TABLE_LEVELS, description="For text: the common levels, case-folded."
    )
    rare_levels: list[str] = Field(
        [], description="Seen in training; they act as unseen levels do."
    )
    decimal: Literal[".", ","] = optional("How the training table wrote 1.234.")
    date_order: Literal["dmy", "mdy", "ymd"] = optional("How the training table wrote 01/02/2024.")
    range: Annotated[list[float], Field(min_length=2, max_length=2)] = optional(
        "For numbers and dates: the least and greatest in training, if known."
    )
    missing_share: Annotated[float, Field(ge=0, le=1)] = optional(
        "The share of training cells that were missing, if known."
    )
    unit: str = Field("", description="What followed its numbers, such as min.")
    exact: bool = Field(False, description="Whether levels are as written.")
    monotone: Literal[-1, 1] = optional("Whether the prediction only rises or only falls with it.")
    part: DatePart = optional("If it is this part of the date feature that has the same `name`.")
    offsets: Annotated[list[Offset], Field(max_length=2 * _FARTHEST_OFFSET + 1)] = optional(
        "For dates: the zones of the training rows, in minutes ahead of UTC; empty if they had "
        "none. With this key, times are read on their own clock. Without it, they are read in UTC."
    )

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if any(low >= high for low, high in pairwise(self.thresholds)):
            raise damaged("thresholds must ascend", "thresholds")
        if len({"", *self.levels}) <= len(self.levels):
            raise damaged("levels must differ, and not be empty", "levels")
        if self.part and self.kind != ("text" if self.part in PART_LEVELS else "number"):
            raise damaged("the kind does not suit the part", "kind")
        return self


class StoredTarget(ClosedModel):
    """How the target was read, so that a labelled table is read alike."""

    decimal: Literal[".", ","] = optional("As for a feature.")
    unit: str = Field("", description="As for a feature.")
    exact: bool = Field(False, description="Whether labels are as written.")
    range: Annotated[list[float], Field(min_length=2, max_length=2)] = optional("Of numbers.")


class StoredModel(ClosedModel):
    kind: Literal["tree", "forest", "boosting", "linear", "stack"] = Field(
        description="What was fitted."
    )
    task: Literal["classification", "regression"] = Field(description="What it predicts.")
    target: str = Field(description="The name of the column that it predicts.")
    target_reading: StoredTarget = optional("How that column was read.")
    labels: list[Label] = Field(
        [],
        max_length=limits.TABLE_CLASSES,
        description="The classes. Of two, the negative is first.",
    )
    missing: MissingWords = Field([], description="As in the request that fitted it.")
    features: Annotated[
        list[StoredFeature],
        Field(min_length=1, fail_fast=True),
        limited("columns", limits.TABLE_COLUMNS),
    ] = Field(description="The columns that it reads, and then any parts of their dates.")

    def check_parts(self, member_kinds: list[str], weights: list[float] | None) -> None:
        if len(self.labels) < 2 if self.task == "classification" else self.labels:
            raise damaged("classification has two labels or more, and regression none", "labels")
        self._check_date_parts()
        if self.kind == "stack":
            if weights is None or len(weights) != len(member_kinds):
                raise damaged("a stack needs a layer with one weight for each member", "layer")
        elif weights is not None or member_kinds != [self.kind]:
            raise damaged(f"a {self.kind} is one member of that kind, with no layer", "members")

    def _check_date_parts(self) -> None:
        dates, are_parts = set[str](), False
        for place, feature in enumerate(self.features):
            if feature.name not in dates if feature.part else are_parts:
                problem = "parts come last, and each has the name of a date feature"
                raise damaged(problem, "features", place)
            are_parts = feature.part is not None
            if feature.kind == "date":
                dates.add(feature.name)
