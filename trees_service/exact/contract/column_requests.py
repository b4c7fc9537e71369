"""The second form of the small requests, in which the data comes as named columns."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, SkipValidation, model_validator

from trees_service.exact.contract.boosting_keys import AdaboostKeys, BoostingKeys
from trees_service.exact.contract.fields import Cell, Vetted
from trees_service.exact.contract.opt_ins import OptIns, checked_point
from trees_service.exact.contract.requests import PruningKeys
from trees_service.protocol import limits
from trees_service.protocol.closed import ClosedModel
from trees_service.protocol.digits import whole
from trees_service.protocol.labels import PositiveLabel
from trees_service.protocol.validation import Refusal, optional

ClassCriterionName = Literal["gini", "entropy", "gainRatio", "error"]
CriterionName = Literal[ClassCriterionName, "sse"]
Whole = BeforeValidator(whole)
TreeCount = Annotated[int, Field(ge=0, le=limits.NAMED_TREES), Whole]


class NamedColumns(ClosedModel):
    """A table of at most 500 rows, with no gaps."""

    columns: dict[str, Annotated[list[Cell], SkipValidation]] = Field(
        description="Each column's name, and its cells: all numbers, or strings and booleans."
    )

    @model_validator(mode="before")
    @classmethod
    def _not_text(cls, table: Any) -> Any:
        if isinstance(table, dict) and "csv" in table:
            raise Refusal(
                'The small models take "columns", not "csv". For a file, run '
                "`trees-service tree FILE --target COLUMN`.",
                "csv",
            )
        return table


class TableKeys(ClosedModel):
    """Which column is what."""

    table: NamedColumns = Field(description="The data.")
    target: str = Field(description="The column to predict.")
    features: Annotated[list[str], Field(min_length=1)] = optional(
        "Use only these columns, in this order. Of splits that tie, the first feature's wins."
    )
    ignore: list[str] = Field([], description="Leave these columns out.")
    id: str = optional(
        "The column that names the rows. By default the first whose cells all differ, if it holds "
        "text or has a heading like an id's."
    )
    weights: str = optional("A column of positive row weights.")
    task: Literal["classification", "regression"] = optional(
        "By default, as the criterion or the loss implies; or else by the target's cells."
    )
    positive: PositiveLabel = optional(
        "The class that counts as 1. Of more than two, it is told from the rest."
    )


class ColumnsRequest(OptIns, TableKeys):
    """What the operations that grow trees on named columns start from."""

    criterion: CriterionName = optional(
        "For classes gini (the default), entropy, gainRatio or error; for numbers sse."
    )
    splits: Literal["binary", "multiway"] = Field(
        "binary", description="Part a feature's levels in two sets, or give each a branch."
    )
    max_depth: Annotated[int, Field(ge=0, le=limits.NAMED_DEPTH), Whole] = optional(
        "By default 3, or 1 for adaboost. With multiway or maxLeaves, the limit of 16."
    )
    min_leaf: Annotated[int, Field(ge=1), Whole] = Field(
        1, description="The fewest rows in a branch that has any."
    )
    max_leaves: Annotated[int, Field(ge=1), Whole] = optional(
        "Split the leaf that gains most, until there are this many."
    )
    mtry: Annotated[int, Field(ge=0, le=limits.NAMED_FEATURES), Whole] = Field(
        0, description="Features drawn at each node of a tree or of bagging; 0 means all."
    )
    seed: Annotated[int, Field(ge=0, le=limits.SEED), Whole] = Field(
        7, description="Starts the draws of rows and features."
    )


class ColumnsTreeRequest(PruningKeys, ColumnsRequest):
    """Grow one tree on named columns."""

    probe: Annotated[list[Cell], Vetted(checked_point)] = optional(
        "One point to predict with the unpruned tree: a cell for each feature."
    )


class ColumnsBaggingRequest(ColumnsRequest):
    """Grow trees on bootstrap samples of named columns, and let them vote or average."""

    count: TreeCount = Field(5, description="The number of trees.")


class ColumnsBoostingRequest(BoostingKeys, ColumnsRequest):
    """Fit trees to residuals, stage by stage, on named columns."""

    rate: float = Field(0.5, gt=0, le=1, description="The share of each tree that is added.")
    stages: TreeCount = Field(3, description="The number of trees.")


class ColumnsAdaboostRequest(AdaboostKeys, ColumnsRequest):
    """AdaBoost on named columns, for two classes."""

    criterion: ClassCriterionName = Field(
        "error", description="What each stage's tree is grown by."
    )
    stages: TreeCount = Field(3, description="The most trees.")


OF_QUESTION = "A question's own key, which changes nothing here."


class ColumnsSplitRequest(AdaboostKeys, BoostingKeys, ColumnsTreeRequest):
    """Score one split of named columns. It takes any question's keys."""

    feature: Annotated[int | str, SkipValidation] = Field(description="Its name or index.")
    threshold: float = optional("For numbers: rows at or below it go left.")
    levels: Annotated[list[Cell], SkipValidation] = optional(
        "For levels: those that go left. A multiway split needs neither key."
    )
    count: float = optional(OF_QUESTION)
    rate: float = optional(OF_QUESTION)
    stages: float = optional(OF_QUESTION)


COLUMNS_REQUESTS: dict[str, type[ColumnsRequest]] = {
    "tree": ColumnsTreeRequest,
    "bagging": ColumnsBaggingRequest,
    "boosting": ColumnsBoostingRequest,
    "adaboost": ColumnsAdaboostRequest,
    "split": ColumnsSplitRequest,
}
