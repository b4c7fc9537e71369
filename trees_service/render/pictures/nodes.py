"""Pictures of one node: its rows, and the splits that it could have taken."""

from collections import defaultdict

from trees_service.protocol import limits
from trees_service.protocol.call import Json
from trees_service.render.branches import Branch
from trees_service.render.dataset import ExactDataset, Point
from trees_service.render.exact_tree import branches_of, points_at
from trees_service.render.pictures import rows, svg
from trees_service.render.pictures.chart import Axis, Chart
from trees_service.render.pictures.scale import Scale
from trees_service.render.pictures.svg import Drawing, Shape, Spot
from trees_service.render.wording import distinctly, number

_WIDTH, _FLOOR, _DOT = svg.CARD_WIDTH, 40, 3.2  # of the picture on a node's card
_MOST_CURVES = limits.DIMENSIONS

_Drawing = tuple[list[Shape], list[Spot], float]  # what is behind the rows; their places; height


def distribution(dataset: ExactDataset, branch: Branch) -> Drawing:
    """A node's rows: along the number that it splits on, or else by their targets."""
    points, size = points_at(branch, dataset), rows.sizes(dataset, _DOT)
    if dataset.classes:
        points.sort(key=lambda point: point.y)
    if branch.fork and _has_threshold(branch):
        title = f"The rows along {branch.fork.name}"
        shapes, places, height = _along_feature(dataset, branch.node["split"], points)
    elif dataset.classes:
        title = "The rows by class"
        shapes, places, height = _tally([size[point.id] for point in points])
    else:
        title = "The rows' targets"
        shapes, places, height = _along_target(dataset, branch.node["stats"]["mean"], points)
    shapes += [
        svg.marker(*place, rows.style(dataset, point), rows.tip(dataset, point), size[point.id])
        for point, place in zip(points, places)
    ]
    return Drawing(title, shapes, height, width=_WIDTH)


def _has_threshold(branch: Branch) -> bool:
    return bool(branch.fork) and branch.node["split"]["threshold"] is not None


def tree_legend(dataset: ExactDataset, root: Branch) -> list[tuple[Shape, str]]:
    mean = [] if dataset.classes else [svg.line_key("b", "mean")]
    cut = [svg.line_key("cut", "threshold")] * any(map(_has_threshold, root.walk()))
    return [*rows.legend(dataset), *mean, *cut]


def _along_feature(dataset: ExactDataset, split: Json, points: list[Point]) -> _Drawing:
    values = [point.x[split["feature"]] for point in points]
    x = Scale(values, 5, _WIDTH - 5)
    cut = x(split["threshold"])
    shapes = [
        svg.line([(0, _FLOOR), (_WIDTH, _FLOOR)], "axis"),
        svg.line([(cut, 0), (cut, _FLOOR + 3)], "cut"),
    ]
    low, high = map(distinctly([x.low, x.high]), (x.low, x.high))
    if len(low + high) * svg.LETTER < _WIDTH:
        shapes += [svg.label(0, _FLOOR + 12, low, ""), svg.label(_WIDTH, _FLOOR + 12, high, "end")]
    if dataset.classes:
        piles = [round(x(value) / (2 * _DOT)) for value in values]  # rows that would overlap
        rise = min(2 * _DOT + 1, (_FLOOR - 6) / max(map(piles.count, piles)))
        heights = [_FLOOR - 5 - rise * piles[:row].count(own) for row, own in enumerate(piles)]
    else:
        y = Scale((point.y for point in dataset.points), _FLOOR - 5, 4)
        heights = [y(point.y) for point in points]
        for side, ends in zip(branches_of(split), ((0, cut), (cut, _WIDTH))):
            shapes.append(svg.line([(end, y(side["mean"])) for end in ends], "b"))
    return shapes, list(zip(map(x, values), heights)), _FLOOR + 14


def _tally(sizes: list[float]) -> _Drawing:
    """Dots of these sizes, in centred lines."""
    lines: list[list[float]] = [[]]
    for width in (2 * size + 1.8 for size in sizes):
        if sum(lines[-1]) + width > _WIDTH:
            lines.append([])
        lines[-1].append(width)
    places, top = list[Spot](), 1.0
    for line in lines:
        left = (_WIDTH - sum(line)) / 2
        for width in line:
            places.append((left + width / 2, top + max(line) / 2))
            left += width
        top += max(line)
    return [], places, top + 1


def _along_target(dataset: ExactDataset, mean: float, points: list[Point]) -> _Drawing:
    x = Scale((point.y for point in dataset.points), 5, _WIDTH - 5)
    shapes = [svg.line([(0, 8), (_WIDTH, 8)], "axis"), svg.line([(x(mean), 1), (x(mean), 15)], "b")]
    return shapes, [(x(point.y), 8) for point in points], 16


def curves_of(branch: Branch) -> dict[int, list[Json]]:
    """The candidates of the few features that gain most, among those with several thresholds."""
    found = defaultdict(list)
    for candidate in branch.node["candidates"]:
        if candidate["threshold"] is not None:
            found[candidate["feature"]].append(candidate)
    several = (feature for feature in found if found[feature][1:])
    best = sorted(several, key=lambda feature: -max(one["gain"] for one in found[feature]))
    return {feature: found[feature] for feature in sorted(best[:_MOST_CURVES])}


def gain_curves(dataset: ExactDataset, branch: Branch) -> Drawing:
    """The figure of each candidate threshold: a panel for each feature, all on one scale."""
    curves, taken, points = curves_of(branch), branch.node["split"], points_at(branch, dataset)
    key, name = (
        ("weighted", "error") if dataset.criterion == "stump" else ("gain", dataset.impurity.gain)
    )
    figures = [0, *(candidate[key] for own in curves.values() for candidate in own)]
    shapes: list[Shape] = []
    height, legend = 0.0, [svg.dot_key("a", "candidate")]
    for feature, candidates in curves.items():
        across = Axis(dataset.axis_titles[feature], [point.x[feature] for point in points])
        chart = Chart(across, Axis("", figures), 116, top=height)
        chart.line([(c["threshold"], c[key]) for c in candidates], "a")
        for candidate in candidates:
            tip = f"{dataset.test(candidate)}: {name} {number(candidate[key])}"
            chart.dot(candidate["threshold"], candidate[key], "a", tip, 3)
        if taken and feature == taken["feature"]:
            chart.dot(taken["threshold"], taken[key], "b", size=5)
            legend.append(svg.dot_key("b", f"taken: {number(taken[key])}"))
        shapes += chart.shapes
        height = chart.height
    return Drawing(f"The {name} at each threshold", shapes, height, legend)


def split(dataset: ExactDataset, reply: Json) -> Drawing:
    """The rows on each side of a split that the user chose."""
    feature, threshold, levels = (
        reply["feature"],
        reply["threshold"],
        dataset.levels(reply["feature"]),
    )
    chart = rows.against_target(dataset, feature, [] if levels else [threshold], [])
    keys = [svg.line_key("cut", "this split")]
    if not levels:
        best = [place["threshold"] for place in reply["best"] if place["feature"] == feature]
        for other in best:
            chart.upright(other, "faint wide")
        chart.upright(threshold, "cut")
        keys += [svg.line_key("faint wide", "best")] * bool(best)
    elif reply.get("children"):
        for place in range(1, len(levels)):
            chart.upright(place - 0.5, "cut")
    else:
        for place in map(levels.index, reply["levels"][0]):
            band = svg.corners(chart.x(place - 0.5), chart.top, chart.x(place + 0.5), chart.bottom)
            chart.shapes.append(svg.box(band, "a", shade=0.1))
        keys = [svg.shade_key(0.1, "goes left")]
    rows.scatter(chart, dataset, feature)
    return chart.figure("", *rows.legend(dataset), *keys)
