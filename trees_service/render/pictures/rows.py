"""How training rows look in every picture of them."""

from trees_service.render.given import Given, Point
from trees_service.render.pictures import svg
from trees_service.render.pictures.chart import Axis, Chart
from trees_service.render.wording import clipped, number, shortened


def class_style(label: float | None) -> str:
    return "b" if label else "a"


def style(given: Given, point: Point) -> str:
    return class_style(point.y) if given.classifies else "a"


def tip(given: Given, point: Point) -> str:
    return f"{point.source}: {given.label(number(point.y, 6))}"


def legend(given: Given) -> list[tuple[svg.Shape, str]]:
    if given.classifies:
        return [
            svg.dot_key(class_style(label), f"{clipped(given.target, 24)}: {name}")
            for label, name in enumerate(shortened(given.classes, 30))
        ]
    return [svg.dot_key("a", "row")]


def against_target(given: Given, feature: int, xs: list[float], ys: list[float]) -> Chart:
    """Axes for one feature and the target, wide enough for the rows and these other values."""
    across = Axis(given.axis_titles[feature], given.column(feature) + xs)
    if given.classifies:
        ticks = list(enumerate(svg.all_fitted(given.classes, 60)))
        return Chart(across, Axis(given.target, [0, 1], ticks=ticks), height=160)
    return Chart(across, Axis(given.target, [point.y for point in given.points] + ys))


def scatter(chart: Chart, given: Given, feature: int) -> None:
    for point in given.points:
        chart.dot(point.x[feature], point.y, style(given, point), tip(given, point))
