"""The requests of the table operations."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PlainValidator,
    SkipValidation,
    model_validator,
)

from trees_service.protocol import limits
from trees_service.protocol.closed import ClosedModel
from trees_service.protocol.labels import PositiveLabel
from trees_service.protocol.validation import Refusal, optional
from trees_service.table.contract.fields import (
    MissingWords,
    Names,
    Seed,
    TreeCount,
    Whole,
    count_up_to,
    limited,
)
from trees_service.table.contract.formats import AnyFormat
from trees_service.table.contract.specs import (
    AnyBase,
    AnySpec,
    BoostingSpec,
    ForestSpec,
    with_usual_kind,
)
from trees_service.table.contract.splits import FitSplit, SplitSettings

MetricName = Literal[
    "logLoss",
    "accuracy",
    "balancedAccuracy",
    "auc",
    "averagePrecision",
    "rmse",
    "mae",
    "poissonDeviance",
    "pinballLoss",
]
NUMBER_METRICS = "rmse", "mae", "poissonDeviance", "pinballLoss"


def _csv(value: Any) -> Any:
    """A file comes as its UTF-8, which takes less memory."""
    if not isinstance(value, str | bytes):
        raise Refusal('"csv" should be a valid string.')
    return value


class TableSource(ClosedModel):
    """The table itself, as `csv` or as `columns`, and how to read what could be read two ways."""

    csv: Annotated[str | bytes, PlainValidator(_csv, str)] = optional("The text of a CSV file.")
    columns: dict[str, Annotated[list[str | float | bool | None], SkipValidation]] = optional(
        "Each column's name, and the list of its cells."
    )
    delimiter: Literal[",", ";", "\t", "|"] = optional("Between cells. Found if left out.")
    decimal: Literal[".", ","] = optional("The decimal mark. Found if left out.")
    date_order: Literal["dmy", "mdy", "ymd"] = optional(
        "For dates like 01/02/2024. Found if left out."
    )
    header: bool = optional("Whether the first row names the columns; else they are 1, 2, …")
    skip_lines: Annotated[int, Field(ge=0, le=limits.TABLE_ROWS), Whole] = optional(
        "Lines to pass over at the top. Left out, a title is found."
    )
    quotes: bool = optional("Whether quotes enclose cells; else they are plain characters.")

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if (self.csv is None) == (self.columns is None):
            raise Refusal('The table needs either "csv" or "columns".')
        return self


class TableRequest(ClosedModel):
    table: TableSource = Field(description="The data.")
    missing: MissingWords = Field(
        [], description='More words for a missing cell: a list, or one by column, with "*" for all.'
    )
    threads: Annotated[int, Field(ge=1), Whole] = optional(
        "The most threads to use; all usable cores by default. No reply depends on it."
    )


class LearningRequest(TableRequest):
    target: str = Field(description="The column to predict, in any letter case.")
    features: Names = optional("Use only these columns, even if they look like ids.")
    ignore: Names = Field([], description="Leave these columns out.")
    types: dict[str, Literal["text", "number", "date"]] = Field(
        {}, description="What these columns are. The levels of `text` are exactly as written."
    )
    task: Literal["classification", "regression"] = optional(
        "By default, classes are text, two numbers, or up to ten whole numbers that repeat."
    )
    positive: PositiveLabel = optional("The class to detect, against all the others.")
    max_thresholds: Annotated[
        int,
        count_up_to(limits.TABLE_THRESHOLDS),
        Whole,
        limited("thresholds", limits.TABLE_THRESHOLDS),
    ] = Field(limits.TABLE_THRESHOLDS, description="The most thresholds on a numeric column.")
    binning: Literal["rows", "steps"] = Field(
        "rows",
        description="Thresholds lie midway between values, placed by rows; or on values, at even "
        "steps through the distinct ones.",
    )
    progress: bool = Field(False, description="Send progress messages before the reply.")


class TrainingRequest(LearningRequest):
    weights: str = optional("A column of row weights, which is then no feature.")
    exposure: str = optional(
        "A column that says how long each row was observed. The model then learns a rate."
    )
    monotone: Annotated[
        dict[str, Annotated[int, Field(ge=-1, le=1), Whole]], limited("names", limits.TABLE_COLUMNS)
    ] = optional(
        "For these columns, 1 if the prediction may only rise with it, or -1 if it may only fall."
    )
    metric: MetricName = optional(
        "What decides any choice, and the default loss. It is `logLoss` for classes. For numbers "
        "it is `rmse`, unless there is an exposure or all the models name one other loss."
    )


class ExperimentRequest(TrainingRequest):
    split: SplitSettings = Field(
        default_factory=lambda: SplitSettings.model_validate({}),
        description="Defaults to cross-validation, or on a large table to one shuffle.",
    )


class CompareRequest(ExperimentRequest):
    """Fit several models, choose one without the test rows, and judge all on those."""

    checks: bool = Field(True, description="Measure suspected groups, times and leaks.")
    models: Annotated[
        list[AnySpec], Field(min_length=1), limited("models", limits.TABLE_MODELS)
    ] = optional("Defaults to a tree, a forest, boosting, a linear model, and a stack of the four.")
    out_of_fold: bool = Field(
        False, description="Also return each tested row's prediction by the chosen model."
    )


def _forest() -> ForestSpec:
    return ForestSpec(kind="forest")


class StabilityRequest(ExperimentRequest):
    """Measure how a forest's score moves with its seed, and how its trees differ."""

    model: ForestSpec = Field(default_factory=_forest, description="The forest.")
    seeds: Annotated[list[Seed], Field(min_length=1), limited("seeds", limits.TABLE_SEEDS)] = (
        optional("Defaults to five seeds, counting up from the model's.")
    )
    counts: Annotated[
        list[TreeCount], Field(min_length=1), limited("counts", limits.TABLE_TREES)
    ] = optional("The forest sizes to score. Defaults to 1, 3, 5, 11, … up to the model's trees.")


class TuneRequest(ExperimentRequest):
    """Try every combination of some settings, and choose the first best."""

    model: AnyBase = Field(default_factory=_forest, description="The settings that do not vary.")
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = optional(
        "Each setting and its values; the first key varies slowest. Defaults to a small grid."
    )
    choose_by: Literal["validation", "outOfBag"] = Field(
        "validation", description="The score that decides; `outOfBag` is for forests."
    )
    reveal_test: bool = Field(False, description="Give every candidate's test score.")


class FitRequest(TrainingRequest):
    """Train one model on all the rows, and return it as plain JSON."""

    model: Annotated[AnySpec, BeforeValidator(with_usual_kind)] = Field(
        default_factory=lambda: BoostingSpec(kind="boosting"),
        description="Boosting, unless it names a `kind` or has a setting that only a forest has.",
    )
    split: FitSplit = Field(
        default_factory=lambda: FitSplit.model_validate({}),
        description="For the folds by which a model finds its size or its weights.",
    )
    interval: Annotated[float, Field(gt=0, lt=1)] = optional(
        "For regression: `predict` also gives a range that should hold this share of targets."
    )


class PredictRequest(TableRequest):
    """Apply a fitted model to a table. Columns are matched by name."""

    model: AnyFormat = Field(description="The `model` of a `fit` reply.")
    threshold: Annotated[float, Field(ge=0, le=1)] = optional(
        "With two classes: predict the positive one above this probability; 0.5 by default."
    )


class EvaluateRequest(PredictRequest):
    """Score a fitted model on a table that has its target."""

    weights: str = optional(
        "A column of row weights. By default the one that the model was fitted with."
    )


class ExplainRequest(PredictRequest):
    """Say what each feature does to a fitted model's prediction, and why rows got theirs."""

    rows: Annotated[
        list[Annotated[int, Field(ge=0), Whole]], Field(max_length=limits.TABLE_ROWS)
    ] = optional("The rows to explain, from 0. By default the first ten.")
    effects: Annotated[int, Field(ge=0, le=limits.TABLE_EFFECTS), Whole] = Field(
        6, description="How many of the leading features get their partial dependence."
    )
