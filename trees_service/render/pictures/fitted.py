"""Pictures of a fitted tree: a node's classes or targets, and the pruning curve."""

from math import log

from trees_service.protocol.call import Json
from trees_service.render.fitted import FittedBranch
from trees_service.render.pictures import svg
from trees_service.render.pictures.chart import Axis, Chart
from trees_service.render.pictures.scale import Scale
from trees_service.render.pictures.svg import CARD_WIDTH, Figure, Shape
from trees_service.render.wording import counted, number, percent, shortened


def summary(root: FittedBranch, classes: list[str], branch: FittedBranch) -> Figure:
    """A bar of class shares; or the targets' mean and spread, on one scale for all nodes."""
    if branch.counts:
        shapes, left = [], 0.0
        for place, count in enumerate(branch.counts):
            right = left + CARD_WIDTH * count / branch.rows
            tip = f"{classes[place]}: {count:,}, {percent(count / branch.rows)}"
            shapes += [svg.box(svg.corners(left, 1, right, 13), svg.colour(place), tip)] * (
                count > 0
            )
            left = right
        return Figure("The shares of the classes", shapes, 14, width=CARD_WIDTH)
    x = Scale([end for other in root.walk() for end in _spread(other)], 3, CARD_WIDTH - 3)
    (low, high), mean = map(x, _spread(branch)), x(branch.node["value"])
    shapes = [
        svg.line([(0, 8), (CARD_WIDTH, 8)], "axis"),
        svg.box(svg.corners(low, 3, high, 13), "a", shade=0.5),
        svg.line([(mean, 1), (mean, 15)], "b"),
    ]
    return Figure("The targets' mean and spread", shapes, 16, width=CARD_WIDTH)


def _spread(branch: FittedBranch) -> tuple[float, float]:
    return branch.node["value"] - branch.impurity**0.5, branch.node["value"] + branch.impurity**0.5


def legend(classes: list[str]) -> list[tuple[Shape, str]]:
    if not classes:
        return [svg.line_key("b", "mean"), svg.shade_key(0.5, "one standard deviation each way")]
    names = shortened(classes, 30)
    if len(names) > svg.COLOURS:
        names[svg.COLOURS :] = ["the other classes"]
    square = svg.corners(-6, -5, 6, 5)
    return [(svg.box(square, svg.colour(place)), name) for place, name in enumerate(names)]


def pruning_curve(steps: list[Json]) -> Figure:
    """`steps` start with the smallest tree."""
    sizes, most = [log(step["leaves"]) for step in steps], steps[-1]["leaves"]
    rounds = (factor * 10**power for power in range(5) for factor in (1, 2, 5))
    ticks = [(log(size), f"{size:,}") for size in rounds if size <= most]
    errors = [step[key] for step in steps for key in ("error", "trainError")]
    chart = Chart(
        Axis("leaves (log scale)", sizes, ticks=ticks), Axis("mean squared error", [0, *errors])
    )
    chart.line(zip(sizes, errors[1::2]), "faint dashed")
    chart.line(zip(sizes, errors[::2]), "a")
    for step in sorted(steps, key=lambda step: step["chosen"]):
        tip = f"{counted(step['leaves'], 'leaf', 'leaves')}: {number(step['error'])}"
        style, size = ("b", 5) if step["chosen"] else ("a", 2.5)
        chart.dot(log(step["leaves"]), step["error"], style, tip, size)
    chosen = next(step["leaves"] for step in steps if step["chosen"])
    keys = svg.line_key("a", "cross-validated"), svg.line_key("faint dashed", "training")
    return chart.figure("", *keys, svg.dot_key("b", f"chosen: {chosen:,}"))
