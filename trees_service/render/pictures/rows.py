"""How training rows look in every picture of them."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from math import ceil, sqrt

from trees_service.render.dataset import ExactDataset, Point
from trees_service.render.pictures import svg
from trees_service.render.pictures.chart import Axis, Chart
from trees_service.render.pictures.scale import Scale
from trees_service.render.pictures.svg import Spot
from trees_service.render.wording import clipped, number, shortened

_LINE = 15  # the height of a label, with its gap
_DOT_SHARE = 0.04  # about how much of an axis a dot covers
_MANY_ROWS = 64  # past this, dots are smaller


def style(dataset: ExactDataset, point: Point) -> str:
    return svg.colour(int(point.y)) if dataset.classes else "a"


def tip(dataset: ExactDataset, point: Point) -> str:
    weight = f", weight {number(point.weight)}" * dataset.has_weights
    return f"{point.source}: {dataset.label(point.y, lambda y: number(y, 6))}{weight}"


def sizes(dataset: ExactDataset, usual: float) -> dict[str, float]:
    """Each row's radius. Its area goes with its weight, as far as that stays legible."""
    mean = sum(point.weight for point in dataset.points) / max(len(dataset.points), 1)
    usual *= 0.6 if len(dataset.points) > _MANY_ROWS else 1
    return {p.id: usual * min(max(sqrt(p.weight / mean), 0.4), 2.2) for p in dataset.points}


def legend(dataset: ExactDataset) -> list[tuple[svg.Shape, str]]:
    keys = [
        svg.dot_key(svg.colour(label), f"{clipped(dataset.target, 24)}: {name}")
        for label, name in enumerate(shortened(dataset.classes, 30))
    ]
    return (keys or [svg.dot_key("a", "row")]) + weight_key(dataset)


def weight_key(dataset: ExactDataset) -> list[tuple[svg.Shape, str]]:
    return [(svg.marker(0, 0, "faint", size=6), "larger is heavier")] * dataset.has_weights


def axis(
    dataset: ExactDataset, feature: int, more: Sequence[float] = (), is_up: bool = False
) -> Axis:
    """For a feature's rows and these other values. Levels each get a band, with their name."""
    title, levels = dataset.axis_titles[feature], dataset.levels(feature)
    if not levels:
        return Axis(title, [*dataset.column(feature), *more])
    names = svg.all_fitted(levels, 90 if is_up else (svg.WIDTH - 90) / len(levels))
    return Axis(title, [-0.5, len(levels) - 0.5], ticks=list(enumerate(names)))


def height_for(up: Axis, least: float) -> float:
    return max(least, 80 + _LINE * len(up.ticks))


def against_target(dataset: ExactDataset, feature: int, xs: list[float], ys: list[float]) -> Chart:
    """Axes for one feature and the target, wide enough for the rows and these other values."""
    across = axis(dataset, feature, xs)
    if dataset.classes:
        ticks = list(enumerate(svg.all_fitted(dataset.classes, 60)))
        up = Axis(dataset.target, [-0.1, len(ticks) - 0.9], ticks=ticks)
        return Chart(across, up, height_for(up, 160))
    return Chart(across, Axis(dataset.target, [point.y for point in dataset.points] + ys))


def scatter(chart: Chart, dataset: ExactDataset, feature: int) -> None:
    places = [(point.x[feature], point.y) for point in dataset.points]
    dots(chart, dataset, spread(places, bool(dataset.levels(feature)), False), 4)


def dots(chart: Chart, dataset: ExactDataset, places: Sequence[Spot], usual: float) -> None:
    size = sizes(dataset, usual)
    # The heaviest go first, so that they hide no others.
    for point, place in sorted(zip(dataset.points, places), key=lambda pair: -pair[0].weight):
        chart.dot(*place, style(dataset, point), tip(dataset, point), size[point.id])


def spread(places: Sequence[Spot], across: bool, up: bool) -> list[Spot]:
    """Rows that would overlap are set side by side, along the axes that have levels."""
    alike, moved = defaultdict(list), list(places)
    for row, place in enumerate(zip(*map(_clusters, zip(*places), (across, up)))):
        alike[place].append(row)
    for rows in alike.values() if across or up else ():
        columns = ceil(sqrt(len(rows))) if across and up else len(rows) if across else 1
        lines = ceil(len(rows) / columns)
        for order, row in enumerate(rows):
            (line, column), (x, y) = divmod(order, columns), places[row]
            moved[row] = x + _offset(column, columns), y + _offset(line, lines)
    return moved


def _clusters(values: Sequence[float], are_levels: bool) -> Sequence[float]:
    """For each value, the first of the run of near neighbours that it is in."""
    ascending, share = sorted(set(values)), Scale(values)
    first = dict(zip(ascending, ascending))
    for low, high in pairwise(() if are_levels else ascending):
        if share(high) - share(low) < _DOT_SHARE:
            first[high] = first[low]
    return [first[value] for value in values]


def _offset(place: int, count: int) -> float:
    return (place - (count - 1) / 2) * min(0.22, 0.8 / count)
