"""The shapes of the table operations' replies: one source for mypy and the schemas.

Nothing imports this module at run time, and no reply is validated against it.
"""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from trees_service.table.contract.format2 import FittedModel

Label = str | bool | float


class FeatureSummary(TypedDict):
    """A column that the models use."""

    name: str
    """The column's name."""
    kind: Literal["number", "date", "text"]
    """How it was read."""
    missing: int
    """Its missing cells."""
    levels: NotRequired[int]
    """For text: the levels that are told apart."""
    pooled: NotRequired[int]
    """For text: the rare levels that count as one."""


class LeftOut(TypedDict):
    """A column that the models do not use."""

    name: str
    """The column's name."""
    reason: str
    """Why: constant, empty, an id, a row counter, free text, ignored, …"""


class DataSummary(TypedDict):
    """How the table was read."""

    task: Literal["classification", "regression"]
    """What the target asks for."""
    metric: Literal["accuracy", "rmse"]
    """What every score measures."""
    target: str
    """The target column's own name."""
    positive: NotRequired[Label]
    """With two classes: the one that probabilities, precision and recall refer to."""
    negative: NotRequired[Label]
    """With two classes: the other one."""
    classes: NotRequired[list[Label]]
    """With more than two: all of them, in the order that other fields follow."""
    coded: NotRequired[bool]
    """With more than two: whether they are numbers, which `task` could have regressed."""
    rows: dict[str, int]
    """The rows in train, validation and test."""
    droppedRows: int
    """The rows that had no target."""
    features: list[FeatureSummary]
    """The columns in use."""
    leftOut: list[LeftOut]
    """The columns not in use."""
    warnings: list[str]
    """Reasons to distrust the scores."""


class Scores(TypedDict, total=False):
    """Accuracy, or RMSE for regression, on each part."""

    train: float
    """On the training rows."""
    validation: float
    """On the validation rows."""
    test: float
    """On the test rows."""
    outOfBag: float | None
    """For a forest: on training rows, each judged by the trees that did not draw it."""


class Coverage(TypedDict):
    """The training rows behind an out-of-bag score."""

    rows: int
    """The rows that at least one tree did not draw."""
    coverage: float
    """Their share of the training rows."""
    reason: str | None
    """Why the score is null."""


class Scored(TypedDict):
    scores: Scores
    """The score on each part."""
    seen: dict[str, Literal["fitted", "chosen"]]
    """The scores that flatter, because the model was fitted or chosen on their rows."""
    outOfBag: NotRequired[Coverage]
    """For a forest: which rows its out-of-bag score covers."""


class Confusion(TypedDict):
    """Test rows by prediction and truth."""

    truePositive: int
    """Predicted positive, and rightly."""
    falsePositive: int
    """Predicted positive, but negative."""
    falseNegative: int
    """Predicted negative, but positive."""
    trueNegative: int
    """Predicted negative, and rightly."""


class Metrics(TypedDict):
    """More figures from the test rows. With over two classes, each is the classes' mean."""

    confusion: NotRequired[Confusion]
    """With two classes: the four counts."""
    confusionMatrix: NotRequired[list[list[int]]]
    """With more: the rows by true class and then by predicted class."""
    precision: NotRequired[float | None]
    """The share of predicted positives that are positive."""
    recall: NotRequired[float | None]
    """The share of positives that are found."""
    auc: NotRequired[float | None]
    """The area under the ROC curve."""
    mae: NotRequired[float]
    """The mean absolute error."""
    r2: NotRequired[float | None]
    """The share of the targets' variance that is explained."""
    undefined: dict[str, str]
    """For each figure that is null, why."""


class Judged(TypedDict):
    interval: Annotated[list[float], Field(min_length=2, max_length=2)] | None
    """The low and high end of the test score's 95% interval."""
    metrics: Metrics
    """What the test score hides."""


class Baseline(Scored, Judged):
    """Predicting the training rows' commonest class, or their mean, for every row."""

    prediction: Label
    """That class or mean."""


class PairedTest(TypedDict):
    """Two models on the same test rows."""

    difference: float
    """This model's test score minus the other's."""
    p: float
    """Two-sided: McNemar's exact test, or a paired t test on squared errors."""
    withinNoise: bool
    """Whether p is 0.05 or more."""


class Share(TypedDict):
    """A feature's importance."""

    feature: str
    """The column's name."""
    share: float
    """Its share of the gain of all splits, on the training rows."""


class ComparedModel(Scored, Judged):
    """One model's results."""

    name: str
    """As in the request."""
    kind: Literal["tree", "forest", "boosting", "stack"]
    """The kind of model."""
    inflation: float
    """Its validation score minus its test score."""
    cost: int
    """Its splits, plus a stack's weights and bias."""
    versusBaseline: PairedTest
    """Against the baseline."""
    versusChosen: PairedTest
    """Against the chosen model."""
    importance: list[Share]
    """Most important first. A stack's blends its bases' by the sizes of their weights."""
    rounds: NotRequired[list[Scores]]
    """For boosting: the train and validation scores after each round."""
    base: NotRequired[list[str]]
    """For a stack: its base models' names."""
    weights: NotRequired[list[float]]
    """For a stack: one for each base model."""
    bias: NotRequired[float | list[float]]
    """For a stack: the layer's constant; with over two classes, one for each."""


class ModelPair(TypedDict):
    """Two models' errors on the test rows."""

    models: list[str]
    """Their names."""
    differ: NotRequired[int]
    """The rows that they classify differently."""
    bothWrong: NotRequired[int]
    """The rows that both classify wrongly."""
    correlation: NotRequired[float | None]
    """For regression: the correlation of their residuals."""
    reason: NotRequired[str | None]
    """Why the correlation is null."""


class SharedErrors(TypedDict):
    """How the errors of the models that are not stacks overlap on the test rows."""

    models: list[str]
    """Their names."""
    wrongCounts: NotRequired[list[int]]
    """The rows on which none, one, two, … of them are wrong."""
    patterns: NotRequired[int]
    """The distinct combinations of their answers."""
    ceiling: NotRequired[float]
    """The best accuracy that any rule over their answers could reach, knowing the labels."""
    pairs: list[ModelPair]
    """Each pair of them."""


class Choice(TypedDict):
    """The first best on validation, of the models that were not fitted on those rows."""

    name: str
    """Its name."""
    validation: float
    """The score that chose it."""
    test: float
    """The score to report."""
    inflation: float
    """Validation minus test."""


class Experiment(TypedDict):
    data: DataSummary
    """What was made of the table."""
    settings: dict[str, Any]
    """The request's keys but the table, with defaults filled in."""


class CompareReply(Experiment):
    """Several models on one split."""

    verdict: str
    """The result in one sentence."""
    beatsBaseline: bool
    """Whether any model beats the baseline by more than noise."""
    chosen: Choice
    """The model to use."""
    baseline: Baseline
    """What no model at all would score."""
    models: list[ComparedModel]
    """In the request's order."""
    errors: SharedErrors
    """What combining the models could gain."""


class Spread(TypedDict):
    """Several figures in summary."""

    mean: float
    """Their mean."""
    spread: float
    """Their standard deviation, dividing by their number."""


class Range(Spread):
    """Several figures in summary, with their extremes."""

    lowest: float
    """The smallest."""
    highest: float
    """The largest."""


class CurvePoint(TypedDict):
    """One size of forest, over all the seeds."""

    trees: int
    """The number of trees."""
    validation: Spread
    """The validation scores."""
    test: Spread
    """The test scores."""


class Members(TypedDict):
    """The first seed's trees, taken one by one."""

    trees: int
    """Their number."""
    distinctRoots: int
    """How many different first splits they have."""
    commonestRoot: int
    """How many of them share the commonest first split."""
    validation: Range
    """Their validation scores."""
    test: Range
    """Their test scores."""
    disagreement: Range | None
    """Over pairs: the validation rows classified differently, or the RMS difference."""
    reason: str | None
    """Why the disagreement is null."""


class StabilityReply(Experiment):
    """How much a forest owes to chance."""

    curve: list[CurvePoint]
    """By rising number of trees."""
    members: Members
    """How the trees differ."""


class Candidate(Scored):
    """One cell of the grid. It has a test score only if chosen, or with `revealTest`."""

    settings: dict[str, Any]
    """Its values of the grid's settings."""
    cost: int
    """Its number of splits."""


class ChosenCandidate(Candidate):
    """The first best candidate."""

    index: int
    """Its place in `candidates`."""
    inflation: float
    """The score that chose it, minus its test score."""
    model: dict[str, Any]
    """All its settings, ready for `fit` or `compare`."""


class TuneReply(Experiment):
    """A grid search."""

    tried: int
    """The number of candidates."""
    candidates: list[Candidate]
    """In grid order, the first key slowest."""
    chosen: ChosenCandidate
    """The winner."""


class MemberSummary(TypedDict):
    """The size of a tree, a forest or a boosted model."""

    kind: Literal["tree", "forest", "boosting"]
    """The kind of model."""
    trees: int
    """Its trees."""
    splits: list[int]
    """Its splits on each of `data.features`."""
    rounds: NotRequired[int]
    """For boosting: its length, given or found. Each fold adds a tree a round."""


class FitReply(Experiment):
    """A model trained on all the rows."""

    members: list[MemberSummary]
    """The model itself, or a stack's base models."""
    model: FittedModel
    """Store it, and give it to `predict`."""


class UnseenLevels(TypedDict):
    """Text that training never saw. It goes where the pooled levels go."""

    column: str
    """The column's name."""
    rows: int
    """The rows that hold such text."""
    examples: list[str]
    """The first few."""


class PredictReply(TypedDict):
    """A fitted model's answers, one for each row."""

    target: str
    """The name of what is predicted."""
    task: Literal["classification", "regression"]
    """The model's task."""
    predictions: list[Label]
    """The target's own labels, or numbers."""
    probabilities: list[float] | list[list[float]] | None
    """Of the positive class, or a list in the order of `classes`; null for regression."""
    positive: NotRequired[Label]
    """With two classes: the positive one."""
    classes: NotRequired[list[Label]]
    """With more than two: all of them."""
    unseenLevels: list[UnseenLevels]
    """One entry for each column that has any."""
