"""Plain charts of one series."""

from collections import Counter
from collections.abc import Sequence

from trees_service.protocol.call import Json
from trees_service.render.branches import Branch
from trees_service.render.dataset import ExactDataset
from trees_service.render.pictures import rows, svg
from trees_service.render.pictures.chart import Axis, Chart
from trees_service.render.pictures.scale import Scale
from trees_service.render.pictures.svg import Drawing, Spot
from trees_service.render.wording import counted, number, percent

_BINS = 20


def progress(points: Sequence[Spot], step: str, metric: str, shares: bool = False) -> Drawing:
    """A score or a loss as trees are added."""
    steps, values = zip(*points)
    chart = Chart(Axis(step, steps, "whole"), Axis(metric, [0, *values], "%" * shares))
    chart.line(points, "a")
    for x, y in points:
        chart.dot(x, y, "a", percent(y) if shares else number(y))
    return chart.figure("")


def pruning_path(path: list[Json]) -> Drawing:
    """Risk against size. Alphas span too many orders of magnitude for an axis; they are slopes."""
    points = [(step["leaves"], step["risk"]) for step in path]
    leaves, risks = zip(*points)
    chart = Chart(Axis("leaves", leaves, "whole"), Axis("risk per row", [0, *risks]))
    chart.line(points, "a")
    for (count, risk), step in zip(points, path):
        chart.dot(count, risk, "a", f"from alpha {number(step['alpha'])}", 3.5)
    return chart.figure("", svg.line_key("a", "the slope of each step is its alpha"))


def residuals(
    dataset: ExactDataset, root: Branch, fitted: list[float], extent: list[float]
) -> Drawing:
    """What a stage's tree was fitted to, along the feature that it splits on first."""
    feature = root.node["split"]["feature"] if root.children else 0
    chart = Chart(rows.axis(dataset, feature), Axis("residual", [0, *extent]), height=250)
    chart.level(0, "axis")
    places = [(point.x[feature], 0.0) for point in dataset.points]
    places = rows.spread(places, bool(dataset.levels(feature)), False)
    for point, fit, (x, _) in zip(dataset.points, fitted, places):
        chart.line([(x, point.y), (x, fit)], "faint")
        chart.dot(x, fit, "b", f"{point.id}: fitted {number(fit)}")
        chart.dot(x, point.y, "a", f"{point.id}: residual {number(point.y)}", 3)
    keys = svg.dot_key("a", "residual"), svg.dot_key("b", "the tree's fit")
    return chart.figure("What was left to explain", *keys)


def histogram(values: list[float], title: str, shares: bool) -> Drawing:
    ends = [0, 1] if shares else [min(values), max(values)]
    place = Scale(ends, 0, _BINS)
    counts: Counter[int] = Counter()
    for value, count in Counter(values).items():
        counts[min(int(place(value)), _BINS - 1)] += count
    chart = Chart(Axis(title, ends, "%" * shares), Axis("rows", [0, *counts.values()], "whole"))
    x = Scale([0, _BINS], chart.x.start, chart.x.end)
    for index, count in sorted(counts.items()):
        outline = svg.corners(x(index) + 0.5, chart.y(count), x(index + 1) - 0.5, chart.y(0))
        chart.shapes.append(svg.box(outline, "a", counted(count, "row")))
    return chart.figure("")
