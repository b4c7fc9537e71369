"""The shapes of the table operations' replies: one source for mypy and the schemas.

Nothing imports this module at run time, and no reply is validated against it.
"""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from trees_service.table.contract.format3 import FittedModel
from trees_service.table.contract.shown import (
    Contribution,
    Effect,
    Label,
    PruningRow,
    ShownNode,
)

Ends = Annotated[list[float], Field(min_length=2, max_length=2)]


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


class ColumnAccount(TypedDict):
    """How a column was read."""

    name: str
    """The column's name."""
    role: Literal["target", "feature", "weights", "exposure", "unused"]
    """What it is used for. `leftOut` says why one is not."""
    kind: Literal["number", "date", "text"] | None
    """Null if it was not read."""
    decimal: NotRequired[Literal[".", ","]]
    """The decimal mark, if its values depend on that."""
    dateOrder: NotRequired[Literal["dmy", "mdy", "ymd"]]
    """Likewise."""
    unit: NotRequired[str]
    """What follows its numbers."""
    missingWords: NotRequired[dict[str, int]]
    """The commonest words that were taken as missing, and the rows that hold each."""
    merged: NotRequired[list[list[str]]]
    """The commonest sets of spellings that count as one."""


class DataSummary(TypedDict):
    """How the table was read."""

    task: Literal["classification", "regression"]
    """What the target asks for."""
    metric: Literal["accuracy", "rmse"]
    """What `scores` measure. `settings.metric` is the one that decides."""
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
    taskGuess: NotRequired[str]
    """If the target's whole numbers could be classes or a quantity: which they were taken as."""
    rows: dict[str, int]
    """The rows in train, validation and test. With `folds`, the first two are the first fold's."""
    folds: NotRequired[int]
    """Under cross-validation: their number."""
    outOfFold: NotRequired[bool]
    """Whether the validation rows are the training rows, each scored by trees that never saw it."""
    droppedRows: int
    """The rows that had no target."""
    weightlessRows: NotRequired[int]
    """The rows that were dropped for a weight or an exposure of zero."""
    effectiveRows: NotRequired[float]
    """With unequal weights: how many rows of equal weight would give as steady a mean."""
    notes: list[str]
    """What was guessed of where the table lies in its file."""
    columns: list[ColumnAccount]
    """All the table's columns, in its order."""
    features: list[FeatureSummary]
    """The columns in use."""
    leftOut: list[LeftOut]
    """The columns not in use."""
    warnings: list[str]
    """Guesses to check, and reasons to distrust the scores."""


class Scores(TypedDict, total=False):
    """Accuracy, or RMSE for regression, on each part; over all folds, if there are several."""

    train: float
    """On the training rows."""
    validation: float
    """On the validation rows."""
    test: float
    """On the test rows."""
    outOfBag: float | None
    """For a forest: on training rows, each judged by the trees that did not draw it."""


class MetricScores(TypedDict, total=False):
    """In the request's `metric`. Null where the rows hold too few classes for it."""

    validation: float | None
    """On the validation rows."""
    test: float | None
    """On the test rows."""
    outOfBag: float | None
    """For a forest."""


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
    metricScores: MetricScores
    """The scores that decide."""
    seen: dict[str, Literal["fitted", "chosen"]]
    """The scores that flatter, because the model was fitted or chosen on their rows."""
    outOfBag: NotRequired[Coverage]
    """For a forest: which rows its out-of-bag score covers."""


class Confusion(TypedDict):
    """Test rows by prediction and truth. With weights, the mean row counts as 1."""

    truePositive: float
    """Predicted positive, and rightly."""
    falsePositive: float
    """Predicted positive, but negative."""
    falseNegative: float
    """Predicted negative, but positive."""
    trueNegative: float
    """Predicted negative, and rightly."""


class Metrics(TypedDict):
    """More figures from the test rows. With over two classes, each is the classes' mean."""

    logLoss: NotRequired[float]
    """In nats. No probability counts as less than a thousandth of its class's share."""
    accuracy: NotRequired[float]
    """The share of rows that are classified rightly."""
    balancedAccuracy: NotRequired[float]
    """The mean of the classes' recalls."""
    averagePrecision: NotRequired[float | None]
    """The area under the precision–recall curve."""
    confusion: NotRequired[Confusion]
    """With two classes: the four counts."""
    confusionMatrix: NotRequired[list[list[float]]]
    """The rows by true class and then by predicted class. Of two, the negative is first."""
    precision: NotRequired[float | None]
    """The share of predicted positives that are positive."""
    recall: NotRequired[float | None]
    """The share of positives that are found."""
    auc: NotRequired[float | None]
    """The area under the ROC curve."""
    rmse: NotRequired[float]
    """The root of the mean squared error."""
    mae: NotRequired[float]
    """The mean absolute error."""
    poissonDeviance: NotRequired[float]
    """If it is the `metric`, or the model is a Poisson one: the mean deviance."""
    pinballLoss: NotRequired[float]
    """If it is the `metric`, or the model predicts a quantile: the mean loss at that quantile."""
    r2: NotRequired[float | None]
    """The share of the targets' variance that is explained."""
    intervals: dict[str, Ends]
    """For each figure that can be a `metric`: its 95% interval, unless it is in `rough`."""
    rough: list[str]
    """Intervals that may cover less: errors are heavy-tailed, rows too few, or time may tell."""
    undefined: dict[str, str]
    """For each figure that is null, why."""


class Judged(TypedDict):
    interval: Ends | None
    """The test score's entry in `metrics.intervals`."""
    metrics: Metrics
    """What the test score hides."""


class Baseline(Scored, Judged):
    """Predicting the training rows' class shares or their mean (for MAE, median) for every row."""

    prediction: Label
    """The commonest class, or that number or rate; in the first fold, if there are several."""
    recent: NotRequired[float]
    """In time order: the test `metric` of guessing from the latest tenth of the training rows."""


class PairedTest(TypedDict):
    """Two models on the same test rows."""

    difference: float
    """This model's test score minus the other's."""
    gain: float
    """By how much it is ahead in the request's `metric`, which the rest follows too."""
    p: float
    """Two-sided."""
    withinNoise: bool
    """Whether p is 0.05 or more."""
    better: bool
    """Whether this model is ahead beyond noise."""


class Share(TypedDict):
    """What a model loses on the test rows when a column, or a set of them, is shuffled."""

    feature: str
    """The column's name; for a set, the names joined by ` + `."""
    columns: list[str]
    """The column, or several that can stand in for one another and were shuffled together."""
    share: float
    """Of all features' losses; 0 if the loss is within its spread."""
    loss: float
    """In the request's `metric`."""
    spread: float
    """The loss's standard error."""


class CalibrationBin(TypedDict):
    """Rows with like predictions."""

    predicted: float
    """Their mean number, or probability: of the positive class, or with more of the predicted."""
    observed: float
    """Their mean target, or the share of them in that class."""
    rows: int
    """Their number."""


class ThresholdResult(Confusion):
    """Predicting the positive class wherever its probability is above a threshold."""

    threshold: float
    """That probability."""
    precision: float | None
    """Null if no row is predicted positive."""
    recall: float | None
    """Null if no row is positive."""
    accuracy: float
    """The share of rows that are classified rightly."""


class Curves(TypedDict):
    calibration: list[CalibrationBin]
    """By rising prediction."""
    thresholds: NotRequired[list[ThresholdResult]]
    """With two classes, ascending."""


class ComparedModel(Scored, Judged):
    """One model's results. Its `cost`, `rounds`, `weights` and `bias` are the first fold's."""

    name: str
    """As in the request."""
    kind: Literal["tree", "forest", "boosting", "linear", "stack"]
    """The kind of model."""
    inflation: float
    """Its validation score minus its test score."""
    cost: int
    """Its splits or coefficients, plus a stack's weights and bias."""
    versusBaseline: PairedTest
    """Against the baseline."""
    versusChosen: PairedTest
    """Against the chosen model."""
    importance: list[Share]
    """Most important first."""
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
    """The best accuracy of any table from their predicted classes to a class, in hindsight."""
    pairs: list[ModelPair]
    """Each pair of them."""


class Choice(Judged, Curves):
    """The first best on validation, of the models that were not fitted on those rows.

    Under cross-validation its test figures are those of choosing so within each fold.
    """

    name: str
    """Its name."""
    model: dict[str, Any]
    """All its settings, ready for `fit`."""
    byFold: list[str]
    """The choice in each split."""
    validation: float
    """Its validation score."""
    test: float
    """The score to report."""
    inflation: float
    """Validation minus test."""
    metricScores: MetricScores
    """The validation score that chose it, and the test score that the verdict rests on."""
    versusBaseline: PairedTest
    """Against the baseline."""


class Check(TypedDict):
    """Something that may make the score lie, and the comparison run again to see."""

    kind: Literal["group", "time", "copies", "leak"]
    """A group or twins were kept together; later rows were tested; or leaks were left out."""
    column: str | None
    """The suspect column; null for copies, and for time if only the table's order shows it."""
    test: float | None
    """What `chosen.test` then is."""
    metricTest: float | None
    """The same in the request's `metric`."""
    beatsBaseline: bool | None
    """What `beatsBaseline` then is."""
    changesAnswer: bool
    """Whether the score is then worse beyond noise."""
    skipped: str | None
    """Why it was not measured."""


class Outliers(TypedDict):
    """A few test rows that carry most of the squared error."""

    of: Literal["chosen", "baseline"]
    """Whose error."""
    rows: list[int]
    """Their numbers in the table, from 1; the worst first."""
    places: list[str]
    """The first three in words, with their lines in a file."""
    byRanks: bool
    """Whether the choice was tested by how it ranks the targets."""
    share: float
    """Of that error."""


class Answers(TypedDict):
    """The verdict, question by question."""

    learnable: str
    """Is there anything to learn?"""
    use: str
    """Which model should be used?"""
    expect: str
    """What is to be expected on new rows?"""
    caveats: list[str]
    """What might make that untrue?"""


class Experiment(TypedDict):
    data: DataSummary
    """What was made of the table."""
    settings: dict[str, Any]
    """The request's keys but the table, with defaults filled in."""


class TestedPredictions(TypedDict):
    """What each split's choice said of its test rows: one entry for each row of the table."""

    predictions: list[Label | None]
    """As `predict` gives them; null for a row that was never tested."""
    probabilities: list[float | list[float] | None] | None
    """Likewise; null for regression."""
    folds: list[int | None]
    """The split that tested the row, as a place in `chosen.byFold`."""
    emptyRows: NotRequired[list[int]]
    """As for `predict`."""


class CompareReply(Experiment):
    """Several models on the same splits."""

    verdict: str
    """The `answers` as one text."""
    answers: Answers
    """The result in plain words."""
    beatsBaseline: bool
    """Whether any model beats the baseline by more than noise, in the request's `metric`."""
    chosen: Choice
    """The model to use."""
    checks: list[Check]
    """One for each suspect column."""
    outliers: NotRequired[Outliers]
    """If there are any."""
    baseline: Baseline
    """What no model at all would score."""
    models: list[ComparedModel]
    """In the request's order."""
    errors: SharedErrors
    """What combining the models could gain."""
    outOfFold: NotRequired[TestedPredictions]
    """If it was asked for."""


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
    """One size of forest, over all the seeds, in the request's `metric`."""

    trees: int
    """The number of trees."""
    validation: Spread
    """The validation scores."""
    test: Spread
    """The test scores."""


class Members(TypedDict):
    """The first seed's trees, one by one, by accuracy or RMSE. With folds, the first fold's."""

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
    """How the trees differ. With folds, it covers only the first, while `curve` covers all."""


class Candidate(Scored):
    """One cell of the grid. It has a test score only if chosen, or with `revealTest`."""

    settings: dict[str, Any]
    """Its values of the grid's settings."""
    cost: int
    """Its number of splits, or of coefficients."""


class ChosenCandidate(Candidate):
    """The first best candidate. Its test scores are those of choosing so within each fold."""

    index: int
    """Its place in `candidates`."""
    byFold: list[int]
    """The place of each split's own choice."""
    inflation: float
    """Its score on the rows that chose it, minus its test score."""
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
    """The size of a tree, a forest or a boosted model. A linear model has no trees."""

    kind: Literal["tree", "forest", "boosting", "linear"]
    """The kind of model."""
    trees: int
    """Its trees."""
    splits: list[int]
    """Its splits on each of `data.features`. A date's include those on its parts."""
    rounds: NotRequired[int]
    """For boosting: its length, given or found. Each fold adds a tree a round."""
    l2: NotRequired[float]
    """For a linear model: its penalty, given or found."""


class FitReply(Experiment):
    """A model trained on all the rows."""

    members: list[MemberSummary]
    """The model itself, or a stack's base models."""
    model: FittedModel
    """Store it, and give it to `predict`."""
    tree: NotRequired[ShownNode]
    """For a single tree: its root."""
    pruning: NotRequired[list[PruningRow]]
    """With `tree`: the sizes that cross-validation tried, the largest first; none if unpruned."""
    levels: NotRequired[dict[str, list[str]]]
    """For a linear model: each text feature's `levels`, as the table spells them."""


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
    quantile: NotRequired[float]
    """If the model predicts one: the share of targets that should lie below a prediction."""
    interval: NotRequired[float]
    """If the model was fitted with one: the share of targets that should lie within its ends."""
    lower: NotRequired[list[float]]
    """With `interval`: each row's lower end."""
    upper: NotRequired[list[float]]
    """With `interval`: each row's upper end."""
    emptyRows: NotRequired[list[int]]
    """The places, from 0, of a CSV's empty rows among all its rows. They get no prediction."""
    positive: NotRequired[Label]
    """With two classes: the positive one."""
    classes: NotRequired[list[Label]]
    """With more than two: all of them."""
    unseenLevels: list[UnseenLevels]
    """One entry for each column that has any."""
    warnings: list[str]
    """Of columns that are far emptier than in training, or far outside their range."""


class ExplainReply(TypedDict):
    """What each leading feature does to the prediction, and why some rows got theirs."""

    target: str
    """The name of what is predicted."""
    task: Literal["classification", "regression"]
    """The model's task."""
    positive: NotRequired[Label]
    """With two classes: the one that is explained."""
    classes: NotRequired[list[Label]]
    """With more than two: all of them. Each row's predicted one is explained."""
    scale: Literal["target", "log", "probability", "logOdds", "softmaxScore"]
    """On which the amounts add up."""
    exposure: NotRequired[str]
    """The model's exposure column, if any. `effects` are then for one unit of it."""
    exact: bool
    """Whether they are Shapley values. A stack with a link has its members', rescaled."""
    sampledRows: int
    """The rows over which the effects are averaged: up to 300."""
    effects: list[Effect]
    """The weightiest first."""
    contributions: list[Contribution]
    """For each row that was asked for."""
    unseenLevels: list[UnseenLevels]
    """As for `predict`."""
    warnings: list[str]
    """As for `predict`."""


class IntervalCoverage(TypedDict):
    """How often a model's prediction interval held the target."""

    share: float
    """What was asked of it."""
    rows: int
    """The rows whose target it held."""
    coverage: float
    """Their share of the rows, or of the weight."""
    meanWidth: float
    """The mean distance between its ends."""


class EvaluateReply(Curves):
    """A fitted model's scores on a labelled table, whose rows are taken to be independent."""

    target: str
    """The name of what is predicted."""
    task: Literal["classification", "regression"]
    """The model's task."""
    rows: int
    """The rows that were scored."""
    droppedRows: int
    """The rows that had no target."""
    weightlessRows: NotRequired[int]
    """The rows that were dropped for a weight or an exposure of zero."""
    weights: NotRequired[str]
    """The column that weighted the rows, if any did."""
    exposure: NotRequired[str]
    """The column by which the model's rate was multiplied, if it has one."""
    quantile: NotRequired[float]
    """If the model predicts one: the share of targets that should lie below a prediction."""
    shareBelow: NotRequired[float]
    """With `quantile`: the share that do. A target that equals its prediction counts as half."""
    interval: NotRequired[IntervalCoverage]
    """If the model was fitted with one."""
    metrics: Metrics
    """The model's figures."""
    baseline: Metrics
    """Those of predicting this table's own class shares, mean or `quantile` for every row."""
    positive: NotRequired[Label]
    """With two classes: the positive one."""
    negative: NotRequired[Label]
    """With two classes: the other one."""
    threshold: NotRequired[float]
    """With two classes: the one that `metrics` use."""
    classes: NotRequired[list[Label]]
    """With more than two: all of them."""
    unseenLevels: list[UnseenLevels]
    """One entry for each column that has any."""
    warnings: list[str]
    """Of columns that are far emptier than in training, or far outside their range."""
