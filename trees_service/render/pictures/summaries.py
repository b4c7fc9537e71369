"""The picture on the card of a node with too many rows to draw each."""

from collections.abc import Sequence

from trees_service.render.branches import Branch
from trees_service.render.pictures import svg
from trees_service.render.pictures.scale import Scale
from trees_service.render.pictures.svg import CARD_WIDTH, Drawing, Shape
from trees_service.render.wording import amount, percent, shortened


def summary(root: Branch, classes: Sequence[str], branch: Branch) -> Drawing:
    """A bar of class shares; or the targets' mean and spread, on one scale for all nodes."""
    if branch.counts:
        shapes, left, total = [], 0.0, sum(branch.counts)
        for place, count in enumerate(branch.counts):
            right = left + CARD_WIDTH * count / total
            if count:
                tip = f"{classes[place]}: {amount(count)}, {percent(count / total)}"
                shapes.append(svg.box(svg.corners(left, 1, right, 13), svg.colour(place), tip))
            left = right
        return Drawing("The shares of the classes", shapes, 14, width=CARD_WIDTH)
    x = Scale([end for other in root.walk() for end in _marks(other)], 3, CARD_WIDTH - 3)
    low, mean, high = map(x, _marks(branch))
    shapes = [
        svg.line([(0, 8), (CARD_WIDTH, 8)], "axis"),
        svg.box(svg.corners(low, 3, high, 13), "a", shade=0.5),
        svg.line([(mean, 1), (mean, 15)], "b"),
    ]
    return Drawing("The targets' mean and spread", shapes, 16, width=CARD_WIDTH)


def _marks(branch: Branch) -> list[float]:
    if not branch.spread:
        return []
    mean, deviation = branch.spread
    return [mean - deviation, mean, mean + deviation]


def legend(classes: Sequence[str], value_name: str = "mean") -> list[tuple[Shape, str]]:
    if not classes:
        return [
            svg.line_key("b", value_name),
            svg.shade_key(0.5, "one standard deviation each way"),
        ]
    names = shortened(classes, 30)
    if len(names) > svg.COLOURS:
        names[svg.COLOURS :] = ["the other classes"]
    square = svg.corners(-6, -5, 6, 5)
    return [(svg.box(square, svg.colour(place)), name) for place, name in enumerate(names)]
