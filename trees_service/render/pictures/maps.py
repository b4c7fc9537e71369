"""A model's prediction over one feature, as steps, or over two, as regions."""

from collections import defaultdict
from typing import Any

from trees_service.render.given import Given
from trees_service.render.pictures import rows, svg
from trees_service.render.pictures.chart import Axis, Chart
from trees_service.render.pictures.scale import Scale
from trees_service.render.pictures.svg import Figure
from trees_service.render.surfaces import Region, regions
from trees_service.render.wording import distinctly


def prediction(
    given: Given, features: list[int], edges: list[list[float]], values: list[Any], title: str = ""
) -> Figure:
    found = [region for region in regions(values) if region.value is not None]
    if len(features) == 1:
        return _steps(given, features[0], edges[0], found, title)
    return _regions(given, features, edges, found, title)


def _steps(
    given: Given, feature: int, edges: list[float], found: list[Region], title: str
) -> Figure:
    levels = [region.value or 0 for region in found]
    chart = rows.against_target(given, feature, edges, levels)
    xs = [chart.left, *map(chart.x, edges), chart.right]
    spots = [
        (xs[end], chart.y(level))
        for ((cells,), _), level in zip(found, levels)
        for end in (cells.start, cells.stop)
    ]
    style = "ink" if given.classifies else "b"
    if spots:
        chart.shapes.append(svg.line(spots, style))
    rows.scatter(chart, given, feature)
    return chart.figure(title, *rows.legend(given), svg.line_key(style, "prediction"))


def _regions(
    given: Given, features: list[int], edges: list[list[float]], found: list[Region], title: str
) -> Figure:
    across, up = (Axis(given.axis_titles[feature], given.column(feature)) for feature in features)
    chart = Chart(across, up, height=250)
    xs = [chart.left, *map(chart.x, edges[0]), chart.right]
    ys = [chart.bottom, *map(chart.y, edges[1]), chart.top]
    # One path for each value is small, and shows no seams.
    outlines: dict[float, str] = defaultdict(str)
    for (wide, tall), value in found:
        outlines[value or 0] += svg.corners(
            xs[wide.start], ys[tall.stop], xs[wide.stop], ys[tall.start]
        )
    shade = Scale([*outlines, *(point.y for point in given.points)])
    shown = distinctly([*outlines, shade.low, shade.high])
    for value, outline in outlines.items():
        tip = f"predicts {given.label(shown(value))}"
        if given.classifies:
            chart.shapes.append(svg.box(outline, f"{rows.class_style(value)} tint", tip))
        else:
            chart.shapes.append(svg.box(outline, "a", tip, shade(value)))

    for point in given.points:
        x, y = (point.x[feature] for feature in features)
        if given.classifies:
            chart.dot(x, y, rows.class_style(point.y), rows.tip(given, point), 4.5)
        else:
            chart.dot(x, y, "blank", size=5)
            disc = f"M{chart.x(x) - 5:.1f},{chart.y(y):.1f}a5,5 0 1 0 10,0a5,5 0 1 0 -10,0"
            chart.shapes.append(svg.box(disc, "a ringed", rows.tip(given, point), shade(point.y)))
    if given.classifies:
        return chart.figure(title, *rows.legend(given))
    keys = [svg.shade_key(shade(end), shown(end)) for end in sorted({shade.low, shade.high})]
    return chart.figure(title, *keys, svg.dot_key("blank", "row, shaded by its target"))
