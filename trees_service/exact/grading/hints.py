"""What a fault says. A hint names the rule, and never gives the answer away."""

from trees_service.exact.contract.prompt import FALL, NEWTON_GAIN
from trees_service.exact.contract.question import Question, Settings
from trees_service.exact.contract.split import SplitRule

STOPPED_EARLY = "This node can still be split: some legal split of its rows has a gain."
NOT_DRAWN = "This feature is not among those drawn for this node."
NO_GAIN = "This split gains nothing, so it should not be made."
NOT_BEST = "Another split of this node's rows gains more. Try every split of every feature."
MORE_ERROR = "Another stump has a smaller weighted error. Try every split of every feature."
SMALL_GAIN = "This split gains less than γ, and so does any below it, so it is removed."
OUT_OF_BAG = "Each row is judged by your trees whose bags lack it; a row in every bag is left out."
ERROR = "A tree's error is the total weight of the rows that it gets wrong."
WEIGHTS = (
    "Reweigh the rows by alpha, so that those the tree got wrong gain weight. "
    "Then scale all the weights to add up to 1."
)


def too_deep(settings: Settings) -> str:
    return f"A tree of depth {settings.max_depth} has no split this far down."


def too_many_leaves(settings: Settings) -> str:
    return f"The tree has {settings.max_leaves} leaves at most, and other splits come before this."


def wrong_ways(settings: Settings) -> str:
    if settings.multiway:
        return "A split on words gives each level a branch of its own."
    return "A split on words parts the levels into two sets."


def too_few_rows(settings: Settings, split: SplitRule) -> str:
    least = "a row" if settings.min_leaf == 1 else f"{settings.min_leaf} rows"
    if split.is_multiway:
        return f"A split needs two branches with rows, and each of those needs at least {least}."
    sides = " Rows at or below the threshold go left." * (split.threshold is not None)
    return f"Each side needs at least {least}.{sides}"


def for_gain(question: Question) -> str:
    if question.settings.criterion == "gainRatio":
        return f"The gain ratio is {FALL}, divided by the entropy of those shares."
    if question.operation == "boosting" and question.request.method == "newton":
        return f"The gain is {NEWTON_GAIN}."
    return f"The gain is {FALL}."


def for_leaf(question: Question, has_rows: bool) -> str:
    if not has_rows:
        return "A branch that has no rows predicts as its parent would."
    if question.operation == "boosting":
        if question.request.loss == "squared" and not question.request.l2:
            return "A leaf holds the mean of its rows' residuals, before the rate is applied."
        return (
            "A leaf holds G / (H + λ): the sum of its rows' residuals over that of their hessians."
        )
    if question.settings.has_opposite_sides:
        return "A stump's sides take opposite classes, whichever way round has less weighted error."
    if not question.classes:
        return "A leaf predicts the mean of its rows' targets."
    if question.weights or question.operation == "adaboost":
        return "A leaf predicts the class that has most weight among its rows."
    return "A leaf predicts the commonest class of its rows, counting any copies."


def for_predictions(question: Question) -> str:
    scale = ", in log-odds" * (question.request.loss == "log")
    return f"A prediction is the start, plus the rate times its leaf in each tree{scale}."


def for_loss(question: Question) -> str:
    if question.request.loss == "log":
        return "The loss is the mean of −ln p, where p is the probability of the row's own class."
    return "The loss is half the mean squared difference of targets and predictions."


def for_alpha(question: Question) -> str:
    return f"Alpha is {'½ ' * question.request.half_alpha}ln((1 − error) / error)."
