"""How training rows look in every picture of them."""

from trees_service.render.given import Given, Point
from trees_service.render.pictures import svg
from trees_service.render.pictures.chart import Axis, Chart
from trees_service.render.wording import in_full


def class_style(label: float | None) -> str:
    return "b" if label else "a"


def style(given: Given, point: Point) -> str:
    return class_style(point.y) if given.classifies else "a"


def tip(point: Point) -> str:
    return f"{point.id}: y = {in_full(point.y)}"


def legend(given: Given) -> list[tuple[svg.Shape, str]]:
    if given.classifies:
        return [svg.dot_key(class_style(label), f"y = {label}") for label in (0, 1)]
    return [svg.dot_key("a", "row")]


def against_target(given: Given, feature: int, xs: list[float], ys: list[float]) -> Chart:
    """Axes for one feature and the target, wide enough for the rows and these other values."""
    across = Axis(given.names[feature], given.column(feature) + xs)
    if given.classifies:
        return Chart(across, Axis("y", [0, 1], "whole"), height=160)
    return Chart(across, Axis("y", [point.y for point in given.points] + ys))


def scatter(chart: Chart, given: Given, feature: int) -> None:
    for point in given.points:
        chart.dot(point.x[feature], point.y, style(given, point), tip(point))
