"""A question in words, with every convention that its marking expects."""

from collections.abc import Iterator

from trees_service.exact.contract.answers import NODE_FIGURES, asked_figures
from trees_service.exact.contract.question import Question
from trees_service.protocol import limits
from trees_service.protocol.digits import short

FALL = "the node's impurity less its children's, each weighted by its share of the node"
NEWTON_GAIN = "GL²/(HL + λ) + GR²/(HR + λ) − G²/(H + λ)"

_CRITERIA = {
    "gini": ("Gini impurity", "Gini impurity is 1 − Σ p², where p is a class's share of a node."),
    "entropy": ("information gain", "The impurity is the entropy in bits, −Σ p log₂ p."),
    "gainRatio": ("gain ratio", "The impurity is the entropy in bits, −Σ p log₂ p."),
    "error": (
        "misclassification error",
        "The impurity is the share of a node that is not of its commonest class.",
    ),
    "sse": ("squared error", "The impurity is the mean squared distance from the node's mean."),
}
_FIGURES = {
    "impurity": "the impurity of each node that you split",
    "gain": "the gain of each split",
    "gains": "each feature's best gain at each split",
    "predictions": "each row's prediction after the last stage",
    "loss": "the loss after the last stage",
    "errors": "each stage's error",
    "alphas": "each stage's alpha",
    "weights": "the rows' weights after each stage",
}


def prompt(question: Question, bags: list[list[str]]) -> str:
    """The task, the table, any bags and the conventions, as plain text."""
    head, rows = table_of(question)
    widths = [max(map(len, column)) for column in zip(head, *rows)]
    table = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in (head, *rows))
    drawn = (f"Bag {number}: {', '.join(bag)}" for number, bag in enumerate(bags, 1))
    rules = (f"- {rule}" for rule in conventions(question))
    parts = task(question), "\n".join(table), "\n".join(drawn), "\n".join(rules)
    return "\n\n".join(filter(None, parts))


def table_of(question: Question) -> tuple[list[str], list[list[str]]]:
    """Its headings, and its cells as text."""
    naming, weights = question.naming, question.weights
    head = [question.id_column or "row", *naming.features, *["weight"] * bool(weights)]
    rows = []
    for row, (name, point, y) in enumerate(zip(question.ids, question.points, question.targets)):
        cells = [*question.cells_of(point), *([weights[row]] if weights else [])]
        texts = [cell if isinstance(cell, str) else _number(cell) for cell in cells]
        rows.append([name, *texts, naming.label(_number(y))])
    return [*head, naming.target or "y"], rows


def _number(value: float) -> str:
    return short(float(value), 17)


def task(question: Question) -> str:
    """What to do, and what to hand in."""
    request, settings, target = question.request, question.settings, question.naming.target or "y"
    criterion, count = _CRITERIA[settings.criterion][0], question.tree_count()
    tree = "a tree of one split" if settings.max_depth == 1 else "a tree"
    if settings.max_depth not in (1, limits.NAMED_DEPTH):
        tree += f" of depth {settings.max_depth} at most"
    stages = f"each of {count} stages" if count != 1 else "one stage"
    if question.operation == "tree":
        text = f"Grow {tree} that predicts {target}, by {criterion}."
    elif question.operation == "bagging":
        text = f"Grow {tree} on each bag to predict {target}, by {criterion}."
    elif question.operation == "boosting":
        criterion = "Newton's gain" if request.method == "newton" else criterion
        text = (
            f"Predict {target} by boosting. In {stages}, fit {tree} to the residuals by "
            f"{criterion}, and add {_number(request.rate)} times its leaves to the predictions."
        )
    else:
        criterion = "weighted error" if settings.has_opposite_sides else criterion
        text = f"Predict {target} by AdaBoost. In {stages}, grow {tree}, by {criterion}."
    score = "accuracy" if question.classes else "mean squared error"
    names = _FIGURES | {"oobMetric": f"the out-of-bag {score}"}
    *first, last = [names[name] for name in asked_figures(question)] or [""]
    listed = f"{', '.join(first)}{',' * (len(first) > 1)} and {last}" if first else last
    return f"{text} Also give {listed}." if listed else text


def conventions(question: Question) -> list[str]:
    own = {"bagging": _of_bagging, "boosting": _of_boosting, "adaboost": _of_adaboost}
    return [
        *(own[question.operation](question) if question.operation in own else ()),
        *_of_splits(question),
        *_of_leaves(question),
        "Keep four decimals as you work, and give at least three. Fractions such as 2/3 will do.",
    ]


def impurity_rule(question: Question) -> str:
    return _CRITERIA[question.settings.criterion][1]


def _of_splits(question: Question) -> Iterator[str]:
    settings, levels = question.settings, question.level_counts
    if not all(levels):
        yield "Put a threshold midway between two values. Rows at or below it go left."
    if any(levels) and settings.multiway:
        yield "A split on words gives each level a branch of its own."
    elif any(levels):
        yield "A split on words parts the levels into two sets. Name those that go left."
    if question.weights or question.operation == "adaboost":
        yield "Each row counts by its weight, in every share, sum and mean."
    if settings.min_leaf > 1:
        yield f"A branch that has rows must have at least {settings.min_leaf}."
    if settings.drawn_features:
        yield f"Each node may use only the {settings.drawn_features} features drawn for it."
    if settings.has_opposite_sides:
        yield "Take the split with the least weighted error. Of splits that tie, any is right."
        if set(NODE_FIGURES).intersection(asked_figures(question)):
            yield impurity_rule(question)
            yield "A split's gain is the node's impurity less its error, and may be negative."
        return
    if question.operation == "boosting" and question.request.method == "newton":
        yield f"A split's gain is {NEWTON_GAIN}, with no factor of ½."
        if "impurity" in asked_figures(question):
            yield impurity_rule(question)
    else:
        yield impurity_rule(question)
        ratio = ", divided by the entropy of those shares" * (settings.criterion == "gainRatio")
        yield f"A split's gain is {FALL}{ratio}."
    yield "Take the split that gains most. Of splits that tie, any is right."
    if settings.max_depth != 1:
        depth = f", or if it lies {settings.max_depth} splits below the root"
        depth *= settings.max_depth < limits.NAMED_DEPTH
        yield f"A node is a leaf if no split of it gains anything{depth}."
    if settings.max_leaves:
        yield (
            f"The tree has {settings.max_leaves} leaves at most. Always split next the leaf that "
            "gains most for the whole tree, which allows for its size."
        )
    if settings.min_gain:
        least = _number(settings.min_gain)
        yield f"From the bottom up, remove each split that gains less than γ = {least}."


def _of_leaves(question: Question) -> Iterator[str]:
    if question.operation == "boosting":
        return
    if question.settings.has_opposite_sides:
        yield "The two sides of a split predict opposite classes, whichever way round errs less."
    elif question.classes:
        is_weighted = question.weights or question.operation == "adaboost"
        most = "the class with most weight" if is_weighted else "its commonest class"
        yield f"A leaf predicts {most}. Of classes that tie, any is right."
    else:
        yield "A leaf predicts the mean of its rows."
    if question.settings.multiway and any(question.level_counts):
        yield "A branch that has no rows predicts as its parent would."


def _of_bagging(question: Question) -> Iterator[str]:
    yield "A row that a bag drew twice counts twice."
    if "oobMetric" in asked_figures(question):
        joint = "vote" if question.classes else "mean"
        yield (
            f"Out of bag, each row is predicted by the {joint} of the trees whose bags lack it. "
            "A row that is in every bag is left out."
        )
        if question.classes:
            yield "The accuracy is the share of those rows that is right, from 0 to 1."


def _of_boosting(question: Question) -> Iterator[str]:
    request, asked = question.request, asked_figures(question)
    is_log, positive = request.loss == "log", question.naming.label("1")
    start = f"the log-odds of class {positive}, ln(p / (1 − p))" if is_log else "the mean"
    start = start if request.start is None else _number(request.start)
    yield f"Every prediction starts at {start}."
    if is_log:
        yield (
            f"Predictions are log-odds. A residual is y − p, where y is 1 for class {positive} and "
            "0 for the other, and p = 1 / (1 + exp(−prediction))."
        )
    else:
        yield "A residual is the target less the prediction so far."
    if is_log or request.l2 or request.method == "newton":
        hessian = "the sum of their p(1 − p)" if is_log else "their number"
        yield (
            f"A leaf holds G / (H + λ), with λ = {_number(request.l2)}. G is the sum of its rows' "
            f"residuals, and H is {hessian}. Give it before the rate is applied."
        )
    else:
        yield "A leaf holds the mean of its rows' residuals. Give it before the rate is applied."
    if "loss" in asked and is_log:
        yield "The loss is the mean of −ln p, where p is the probability of the row's own class."
    elif "loss" in asked:
        yield "The loss is half the mean squared error."


def _of_adaboost(question: Question) -> Iterator[str]:
    start = "in proportion to those in the table" if question.weights else "equal"
    yield f"The weights start {start}, and always add up to 1."
    yield "A tree's error is the total weight of the rows that it gets wrong."
    if question.request.half_alpha:
        yield "Its alpha is ½ ln((1 − error) / error)."
        update = "of the wrong rows by exp(alpha), and the others by exp(−alpha)"
    else:
        yield "Its alpha is ln((1 − error) / error), with no factor of ½."
        update = "of the wrong rows by exp(alpha)"
    yield f"After each stage, multiply the weights {update}. Then scale them to add up to 1."
    yield "A stage whose error is 0 or ½ is the last. At 0, leave its alpha and weights blank."
