"""One model's predictions against the truth, for `compare` and `evaluate`."""

from collections.abc import Iterator

from trees_service.protocol.call import Json
from trees_service.protocol.errors import quoted
from trees_service.render.blocks import Block, Table, picture
from trees_service.render.pictures import predictions as drawn
from trees_service.render.wording import percent, shortened, spelled, weighted_count

_MOST_IN_MATRIX = 8
_MISTAKES = 15


def labels_of(about: Json) -> list[str]:
    """In the order of the confusion matrix; none for regression."""
    two = [about[key] for key in ("negative", "positive") if key in about]
    return [spelled(label) for label in about.get("classes", two)]


def pictures(evaluation: Json, labels: list[str], threshold: float = 0.5) -> Iterator[Block]:
    """`evaluation` has `metrics`, `calibration` and perhaps `thresholds`."""
    across, up = "predicted", "mean target"
    if labels:
        yield picture(drawn.confusion, evaluation["metrics"]["confusionMatrix"], labels)
        across, up = "probability of the predicted class", "share predicted rightly"
    if len(labels) == 2:
        across, up = f"probability of {quoted(labels[1], 24)}", "share of rows in that class"
    yield picture(drawn.calibration, evaluation["calibration"], across, up, bool(labels))
    if len(labels) == 2:
        yield picture(
            drawn.precision_recall, evaluation["thresholds"], threshold, evaluation["metrics"]
        )


def thresholds_table(thresholds: list[Json]) -> Table:
    counts, shares = ("truePositive", "falsePositive", "falseNegative"), ("precision", "recall")
    rows = [
        [
            f"{entry['threshold']:g}",
            *(weighted_count(entry[key]) for key in counts),
            *(percent(entry[key]) for key in (*shares, "accuracy")),
        ]
        for entry in thresholds
    ]
    head = ["above", "found", "false alarms", "missed", *shares, "accuracy"]
    return Table(head, rows, (), caption=_weighting(thresholds[0][counts[0]]))


def confusion_table(matrix: list[list[float]], labels: list[str]) -> Table:
    """Every count; or of many classes, the commonest mistakes."""
    names = shortened(labels, 24)
    if len(names) <= _MOST_IN_MATRIX:
        rows = [[f"is {name}", *map(weighted_count, counts)] for name, counts in zip(names, matrix)]
        return Table(
            ["", *(f"says {name}" for name in names)], rows, caption=_weighting(matrix[0][0])
        )
    mistakes = [
        (count, truth, guess)
        for truth, counts in enumerate(matrix)
        for guess, count in enumerate(counts)
        if count and truth != guess
    ]
    mistakes.sort(key=lambda mistake: -mistake[0])
    rows = [
        [names[truth], names[guess], weighted_count(n)] for n, truth, guess in mistakes[:_MISTAKES]
    ]
    caption = "The commonest mistakes" if mistakes else "There is no mistake"
    head = ["is", "says", "weight" if _weighting(matrix[0][0]) else "rows"]
    return Table(head, rows, (0, 1), len(mistakes), caption=caption)


def _weighting(count: float) -> str:
    """A caption for counts like this one, which is whole unless rows have weights."""
    return "By weight, where the mean row has 1" * isinstance(count, float)
