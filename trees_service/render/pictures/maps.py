"""A model's prediction over one feature, as steps, or over two, as regions."""

from collections import defaultdict

from trees_service.render.dataset import ExactDataset
from trees_service.render.pictures import rows, svg
from trees_service.render.pictures.chart import Chart
from trees_service.render.pictures.scale import Scale
from trees_service.render.pictures.svg import Drawing
from trees_service.render.surfaces import Region
from trees_service.render.wording import distinctly

_LEVELS_ACROSS = 4  # the names of more fit only up the side


def prediction(
    dataset: ExactDataset,
    features: list[int],
    edges: list[list[float]],
    found: list[Region],
    title: str,
) -> Drawing:
    if len(features) == 1:
        return _steps(dataset, features[0], edges[0], found, title)
    across, up = (len(dataset.levels(feature)) for feature in features)
    if across > max(up, _LEVELS_ACROSS):
        features, edges = features[::-1], edges[::-1]
        found = [region._replace(spans=region.spans[::-1]) for region in found]
    return _regions(dataset, features, edges, found, title)


def _steps(
    dataset: ExactDataset, feature: int, edges: list[float], found: list[Region], title: str
) -> Drawing:
    heights = [region.value or 0 for region in found]
    chart = rows.against_target(dataset, feature, edges, heights)
    xs = [chart.left, *map(chart.x, edges), chart.right]
    steps = [
        [(xs[end], chart.y(height)) for end in (cells.start, cells.stop)]
        for ((cells,), _), height in zip(found, heights)
    ]
    style = "ink" if dataset.classes else "b"
    # Levels have no order, so nothing joins their steps.
    lines = steps if dataset.levels(feature) else [[spot for step in steps for spot in step]]
    chart.shapes += [svg.line(line, style) for line in lines if line]
    rows.scatter(chart, dataset, feature)
    return chart.figure(title, *rows.legend(dataset), svg.line_key(style, "prediction"))


def _regions(
    dataset: ExactDataset,
    features: list[int],
    edges: list[list[float]],
    found: list[Region],
    title: str,
) -> Drawing:
    across, up = features
    side = rows.axis(dataset, up, is_up=True)
    chart = Chart(rows.axis(dataset, across), side, rows.height_for(side, 250))
    xs = [chart.left, *map(chart.x, edges[0]), chart.right]
    ys = [chart.bottom, *map(chart.y, edges[1]), chart.top]
    # One path for each value is small, and shows no seams.
    outlines: dict[float, str] = defaultdict(str)
    for (wide, tall), value in found:
        outlines[value or 0] += svg.corners(
            xs[wide.start], ys[tall.stop], xs[wide.stop], ys[tall.start]
        )
    shade = Scale([*outlines, *(point.y for point in dataset.points)])
    shown = distinctly([*outlines, shade.low, shade.high])
    for value, outline in outlines.items():
        tip = f"predicts {dataset.label(value, shown)}"
        if dataset.classes:
            chart.shapes.append(svg.box(outline, f"{svg.colour(int(value))} tint", tip))
        else:
            chart.shapes.append(svg.box(outline, "a", tip, shade(value)))

    places = [(point.x[across], point.x[up]) for point in dataset.points]
    places = rows.spread(places, bool(dataset.levels(across)), bool(dataset.levels(up)))
    if dataset.classes:
        rows.dots(chart, dataset, places, 4.5)
        return chart.figure(title, *rows.legend(dataset))
    for point, (x, y), size in zip(dataset.points, places, rows.sizes(dataset, 5).values()):
        chart.dot(x, y, "blank", size=size)
        arc = f"a{size:.1f},{size:.1f} 0 1 0 "
        disc = (
            f"M{chart.x(x) - size:.1f},{chart.y(y):.1f}{arc}{2 * size:.1f},0{arc}{-2 * size:.1f},0"
        )
        chart.shapes.append(svg.box(disc, "a ringed", rows.tip(dataset, point), shade(point.y)))
    keys = [svg.shade_key(shade(end), shown(end)) for end in sorted({shade.low, shade.high})]
    own = svg.dot_key("blank", f"row, shaded by {svg.fitted(dataset.target, 200)}")
    return chart.figure(title, *keys, own, *rows.weight_key(dataset))
