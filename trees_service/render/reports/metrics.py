"""How each metric is named and written, and the columns of scores that reports share."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from trees_service.protocol.call import Json
from trees_service.render.blocks import Cell, Paragraph
from trees_service.render.wording import UNDEFINED, Format, number, percent

PARTS = {"train": "train", "outOfBag": "out of bag", "validation": "validation", "test": "test"}
_MARKS = {"fitted": "*", "chosen": "†"}
_ROUGH = "~"
MEANS_NOTE = "Precision, recall, AUC and average precision are means over the classes."


class MetricFormat(NamedTuple):
    key: str
    title: str
    higher_is_better: bool = True
    is_percentage: bool = False

    def format(self, scores: Iterable[float | None]) -> Format:
        """Errors get the digits that it takes to see these scores differ."""
        known = [score for score in scores if score is not None]
        if self.is_percentage:
            return percent
        if self.key in ("auc", "averagePrecision", "r2") and min(known, default=0) > -10:
            return lambda score: UNDEFINED if score is None else f"{round(score, 3) + 0:.3f}"
        top = max(known, default=0)
        span = top - min(known, default=0)
        digits = next((d for d in range(4, 12) if not span or span * 10 ** (d - 2) >= top), 12)
        return lambda score: number(score, digits)


METRICS = {
    metric.key: metric
    for metric in (
        MetricFormat("logLoss", "log loss", False),
        MetricFormat("accuracy", "accuracy", is_percentage=True),
        MetricFormat("balancedAccuracy", "balanced accuracy", is_percentage=True),
        MetricFormat("precision", "precision", is_percentage=True),
        MetricFormat("recall", "recall", is_percentage=True),
        MetricFormat("auc", "AUC"),
        MetricFormat("averagePrecision", "average precision"),
        MetricFormat("poissonDeviance", "Poisson deviance", False),
        MetricFormat("pinballLoss", "pinball loss", False),
        MetricFormat("rmse", "RMSE", False),
        MetricFormat("mae", "MAE", False),
        MetricFormat("r2", "R²"),
    )
}


def plain_metric(reply: Json) -> MetricFormat:
    """What `scores` measure."""
    return METRICS[reply["data"]["metric"]]


def deciding_metric(reply: Json) -> MetricFormat:
    return METRICS[reply["settings"]["metric"]]


class ScoreColumns:
    """Some models' `scores` or `metricScores`, with a mark on each that flatters."""

    def __init__(self, metric: MetricFormat, models: Sequence[Json], key: str = "scores") -> None:
        self._key = key
        self._parts = [part for part in PARTS if any(part in model[key] for model in models)]
        self.head = [PARTS[part] for part in self._parts]
        self.format = metric.format(score for model in models for score in model[key].values())

    def cells(self, model: Json) -> list[Cell]:
        scores, seen = model[self._key], model["seen"]
        return [
            Cell(self.format(scores[part]), _MARKS.get(seen.get(part), ""))
            if part in scores
            else Cell("")
            for part in self._parts
        ]


def score_notes(models: Sequence[Json]) -> Iterator[Paragraph]:
    used = {how for model in models for how in model["seen"].values()}
    if marks := [f"{mark} {how} on these rows" for how, mark in _MARKS.items() if how in used]:
        yield Paragraph(f"Scores that flatter: {'; '.join(marks)}.", "note")
    least = min((m["outOfBag"]["coverage"] for m in models if "outOfBag" in m), default=1)
    if least < 0.999:
        text = f"Out-of-bag scores cover as little as {percent(least)} of the training rows."
        yield Paragraph(text, "note")


class IntervalColumn:
    """A column of them, each from a `metrics` and a key. It says 95% only if all may."""

    def __init__(self, entries: Sequence[tuple[Json, str]]) -> None:
        rough = [key in metrics["rough"] for metrics, key in entries if key in metrics["intervals"]]
        self.head = "interval" if any(rough) else "95% interval"
        rest = "" if all(rough) else " The others are 95% intervals."
        text = f"{_ROUGH} Rough: errors are heavy-tailed, rows are few, or times may change.{rest}"
        self.notes = [Paragraph(text, "note")] * any(rough)

    def cell(self, metrics: Json, key: str, shown: Format) -> Cell:
        text = " to ".join(map(shown, metrics["intervals"].get(key, ())))
        return Cell(text or UNDEFINED, _ROUGH * (key in metrics["rough"]))
