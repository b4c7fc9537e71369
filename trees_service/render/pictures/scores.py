"""Pictures of an experiment's scores."""

from math import log
from typing import TypeVar

from trees_service.protocol.call import Json
from trees_service.render.pictures import svg
from trees_service.render.pictures.chart import Axis, Chart, tick_labels
from trees_service.render.pictures.scale import Scale
from trees_service.render.pictures.svg import WIDTH, Drawing

_ROW = 28
_MOST_POINTS = 150  # on a curve; more would not show

T = TypeVar("T")


def intervals(models: list[Json], chosen: int, key: str, title: str, shares: bool) -> Drawing:
    """Each test score in the metric `key`, and its interval. The last is the baseline's."""
    names = svg.all_fitted([model["name"] for model in models], 120)
    scores = [model["metrics"][key] for model in models]
    ends = [m["metrics"]["intervals"].get(key, [score]) for m, score in zip(models, scores)]
    left, bottom = 8 + max(map(svg.label_width, names)), _ROW * len(models)
    x = Scale([end for pair in ends for end in pair], left + 10, WIDTH - 12)
    ticks = x.ticks(6, "%" * shares)
    shapes = [svg.box(svg.corners(left, 1, WIDTH - 2, bottom), "frame")]
    shapes += [svg.line([(x(value), 1), (x(value), bottom)], "grid") for value, _ in ticks]
    shapes += tick_labels(x, ticks, bottom + 14)
    shapes.append(svg.line([(x(scores[-1]), 1), (x(scores[-1]), bottom)], "cut"))
    for index, (name, score, pair) in enumerate(zip(names, scores, ends)):
        y = _ROW * (index + 0.5)
        style = "b" if index == chosen else "faint" if index == len(models) - 1 else "a"
        shapes += [
            svg.label(left - 6, y + 4, name, "end title"),
            svg.line([(x(end), y) for end in pair], style),
            svg.marker(x(score), y, style, models[index]["name"], 4.5),
        ]
    legend = [svg.dot_key("b", "chosen on validation"), svg.line_key("cut", "baseline")]
    return Drawing(title, shapes, bottom + 20, legend)


def _thinned(points: list[T]) -> list[T]:
    """As many as will show, the last among them."""
    return [*points[: -1 : 1 + len(points) // _MOST_POINTS], points[-1]]


def rounds(model: Json, metric: str, shares: bool) -> Drawing:
    every = list(enumerate(model["rounds"], 1))
    kept = _thinned(every)
    styles = {"train": "a dashed", "validation": "b"}
    values = [scores[part] for _, scores in kept for part in styles]
    chart = Chart(Axis("round", [1, len(every)], "whole"), Axis(metric, values, "%" * shares))
    for part, style in styles.items():
        chart.line([(number, scores[part]) for number, scores in kept], style)
    return chart.figure(model["name"], *(svg.line_key(s, part) for part, s in styles.items()))


def spread(curve: list[Json], metric: str, shares: bool) -> Drawing:
    """The mean over seeds, in a band of one standard deviation, by the size of the forest."""
    kept = _thinned(curve)
    xs = [log(point["trees"]) for point in kept]
    styles = {"validation": "a", "test": "b"}

    def edge(part: str, sign: int) -> list[svg.Spot]:
        return [(x, p[part]["mean"] + sign * p[part]["spread"]) for x, p in zip(xs, kept)]

    bands = {part: edge(part, 1) + edge(part, -1)[::-1] for part in styles}
    ticks = [(x, str(point["trees"])) for x, point in zip(xs, kept)]
    up = Axis(metric, [y for band in bands.values() for _, y in band], "%" * shares)
    chart = Chart(Axis("trees (log scale)", xs, ticks=ticks), up)
    for part, style in styles.items():
        chart.shapes.append(svg.box(svg.trail(chart.spots(bands[part])), style, shade=0.2))
    for part, style in styles.items():
        chart.line(edge(part, 0), style)
        for x, y in edge(part, 0):
            chart.dot(x, y, style, size=3.5 if len(kept) < 30 else 1.5)
    keys = [svg.dot_key(style, part) for part, style in styles.items()]
    return chart.figure("Mean and spread over the seeds", *keys)
