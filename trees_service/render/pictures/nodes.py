"""Pictures of one node: its rows, and the splits that it could have taken."""

from collections import defaultdict

from trees_service.protocol.call import Json
from trees_service.render.given import Given, Point
from trees_service.render.outline import SmallBranch
from trees_service.render.pictures import rows, svg
from trees_service.render.pictures.chart import Axis, Chart
from trees_service.render.pictures.scale import Scale
from trees_service.render.pictures.svg import Figure, Shape
from trees_service.render.wording import counted, distinctly, number

_WIDTH, _FLOOR, _DOT = svg.CARD_WIDTH, 40, 3.2  # of the picture on a node's card
_PER_LINE = 13


def distribution(root: SmallBranch, branch: SmallBranch) -> Figure:
    """A node's rows: along the feature that it splits on, or at a leaf by their targets."""
    targets = [point.y for point in root.points]
    if branch.fork:
        title, height = f"The rows along {branch.fork.name}", _FLOOR + 14
        shapes = _along_feature(branch, targets)
    elif branch.given.classifies:
        title, height = "The rows by class", 2 + 9 * -(-len(branch.points) // _PER_LINE)
        shapes = _tally(branch.given, branch.points)
    else:
        title, height = "The rows' targets", 16
        shapes = _along_target(branch, targets)
    return Figure(title, shapes, height, width=_WIDTH)


def tree_legend(root: SmallBranch) -> list[tuple[Shape, str]]:
    mean = [] if root.given.classifies else [svg.line_key("b", "mean")]
    cut = [svg.line_key("cut", "threshold")] if root.children else []
    return [*rows.legend(root.given), *mean, *cut]


def _along_feature(branch: SmallBranch, targets: list[float]) -> list[Shape]:
    split = branch.node["split"]
    feature = split["feature"]
    x = Scale((point.x[feature] for point in branch.points), 5, _WIDTH - 5)
    cut = x(split["threshold"])
    shapes = [
        svg.line([(0, _FLOOR), (_WIDTH, _FLOOR)], "axis"),
        svg.line([(cut, 0), (cut, _FLOOR + 3)], "cut"),
    ]
    low, high = map(distinctly([x.low, x.high]), (x.low, x.high))
    if len(low + high) * svg.LETTER < _WIDTH:
        shapes += [svg.label(0, _FLOOR + 12, low, ""), svg.label(_WIDTH, _FLOOR + 12, high, "end")]
    if branch.given.classifies:
        piles = defaultdict(list)  # rows that would hide each other
        for point in sorted(branch.points, key=lambda point: point.y):
            piles[round(x(point.x[feature]) / (2 * _DOT))].append(point)
        rise = min(2 * _DOT + 1, (_FLOOR - 6) / max(map(len, piles.values())))
        heights = {p.id: _FLOOR - 5 - rise * i for ps in piles.values() for i, p in enumerate(ps)}
    else:
        y = Scale(targets, _FLOOR - 5, 4)
        heights = {point.id: y(point.y) for point in branch.points}
        for side, ends in ("left", (0, cut)), ("right", (cut, _WIDTH)):
            shapes.append(svg.line([(end, y(split[side]["value"])) for end in ends], "b"))
    return shapes + [
        svg.marker(
            x(p.x[feature]),
            heights[p.id],
            rows.style(branch.given, p),
            rows.tip(branch.given, p),
            _DOT,
        )
        for p in branch.points
    ]


def _tally(given: Given, points: list[Point]) -> list[Shape]:
    first = _WIDTH / 2 - 4.4 * (min(len(points), _PER_LINE) - 1)
    shapes = []
    for index, point in enumerate(sorted(points, key=lambda point: point.y)):
        line, place = divmod(index, _PER_LINE)
        style = rows.class_style(point.y)
        shapes.append(
            svg.marker(first + 8.8 * place, 6 + 9 * line, style, rows.tip(given, point), _DOT)
        )
    return shapes


def _along_target(leaf: SmallBranch, targets: list[float]) -> list[Shape]:
    x = Scale(targets, 5, _WIDTH - 5)
    mean = x(leaf.node["stats"]["value"])
    return [
        svg.line([(0, 8), (_WIDTH, 8)], "axis"),
        svg.line([(mean, 1), (mean, 15)], "b"),
        *(
            svg.marker(x(point.y), 8, "a", rows.tip(leaf.given, point), _DOT)
            for point in leaf.points
        ),
    ]


def gain_curves(branch: SmallBranch) -> Figure:
    """The gain at each candidate threshold: a panel for each feature, all on one scale."""
    node, taken = branch.node, branch.node["split"]
    by_feature = defaultdict(list)
    for candidate in node["candidates"]:
        by_feature[candidate["feature"]].append(candidate)
    gains = [0, *(candidate["gain"] for candidate in node["candidates"])]
    shapes: list[Shape] = []
    height = 0.0
    for feature, candidates in by_feature.items():
        across = Axis(
            branch.given.axis_titles[feature], [point.x[feature] for point in branch.points]
        )
        chart = Chart(across, Axis("", gains), 116, top=height)
        chart.line([(c["threshold"], c["gain"]) for c in candidates], "a")
        for candidate in candidates:
            tip = f"{branch.given.test(candidate)}: gain {number(candidate['gain'])}"
            chart.dot(candidate["threshold"], candidate["gain"], "a", tip, 3)
        if feature == taken["feature"]:
            chart.dot(taken["threshold"], taken["gain"], "b", size=5)
        shapes += chart.shapes
        height = chart.height
    legend = [svg.dot_key("a", "candidate"), svg.dot_key("b", f"taken: {number(taken['gain'])}")]
    note = f"{node['id']}, {counted(len(branch.points), 'row')}"
    return Figure(branch.given.test(taken), shapes, height, legend, note)


def split(given: Given, reply: Json) -> Figure:
    """The rows on either side of a split that the user chose."""
    feature = reply["feature"]
    best = [place["threshold"] for place in reply["best"] if place["feature"] == feature]
    chart = rows.against_target(given, feature, [reply["threshold"]], [])
    for threshold in best:
        chart.upright(threshold, "faint wide")
    chart.upright(reply["threshold"], "cut")
    rows.scatter(chart, given, feature)
    keys = [svg.line_key("cut", "this split"), *[svg.line_key("faint wide", "best")] * bool(best)]
    return chart.figure("", *rows.legend(given), *keys)
