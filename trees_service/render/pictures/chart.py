"""A pair of axes to draw on, in the data's own units."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from trees_service.render.pictures import svg
from trees_service.render.pictures.scale import Scale
from trees_service.render.pictures.svg import LETTER, WIDTH, Drawing, Shape, Spot

_INSET = 10  # keeps the outermost dots off the frame


class Axis(NamedTuple):
    title: str
    values: Sequence[float]  # what it must cover
    unit: str = ""  # as for Scale.ticks
    ticks: Sequence[tuple[float, str]] = ()  # in place of round numbers


def tick_labels(x: Scale, ticks: Sequence[tuple[float, str]], y: float) -> list[Shape]:
    """Labels along a horizontal axis, but not those that would run into the one before."""
    shapes, free_from = [], -LETTER
    for value, text in ticks:
        half = svg.label_width(text) / 2
        middle = min(max(x(value), half), WIDTH - half)
        if middle - half >= free_from:
            shapes.append(svg.label(middle, y, text))
            free_from = middle + half + LETTER
    return shapes


class Chart:
    def __init__(self, across: Axis, up: Axis, height: float = 220, top: float = 0) -> None:
        self.height = top + height
        self.top, self.bottom = top + (20 if up.title else 4), self.height - 36
        self.y = Scale(up.values, self.bottom - _INSET, self.top + _INSET)
        y_ticks = up.ticks or self.y.ticks(6 if height > 150 else 3, up.unit)
        self.left = 8 + max(svg.label_width(text) for _, text in y_ticks)
        self.right = WIDTH - 2
        self.x = Scale(across.values, self.left + _INSET, self.right - _INSET)

        self.shapes = [svg.box(svg.corners(self.left, self.top, self.right, self.bottom), "frame")]
        for value, text in y_ticks:
            self.level(value, "grid")
            self.shapes.append(svg.label(self.left - 5, self.y(value) + 4, text, "end"))
        x_ticks = across.ticks or self.x.ticks(7, across.unit)
        self.shapes += tick_labels(self.x, x_ticks, self.bottom + 14)
        middle = (self.left + self.right) / 2
        title = svg.fitted(across.title, self.right - self.left)
        self.shapes.append(svg.label(middle, self.bottom + 29, title, "middle title"))
        if up.title:
            self.shapes.append(svg.label(0, top + 12, svg.fitted(up.title, WIDTH), "title"))

    def spots(self, points: Iterable[Spot]) -> list[Spot]:
        return [(self.x(x), self.y(y)) for x, y in points]

    def line(self, points: Iterable[Spot], style: str) -> None:
        self.shapes.append(svg.line(self.spots(points), style))

    def dot(self, x: float, y: float, style: str, tip: str = "", size: float = 4) -> None:
        self.shapes.append(svg.marker(self.x(x), self.y(y), style, tip, size))

    def level(self, y: float, style: str) -> None:
        self.shapes.append(svg.line([(self.left, self.y(y)), (self.right, self.y(y))], style))

    def upright(self, x: float, style: str) -> None:
        self.shapes.append(svg.line([(self.x(x), self.top), (self.x(x), self.bottom)], style))

    def figure(self, title: str, *legend: tuple[Shape, str], note: str = "") -> Drawing:
        return Drawing(title, self.shapes, self.height, legend, note)
