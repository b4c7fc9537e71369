"""The pruning curve of a fitted tree."""

from math import log

from trees_service.protocol.call import Json
from trees_service.render.pictures import svg
from trees_service.render.pictures.chart import Axis, Chart
from trees_service.render.pictures.svg import Drawing
from trees_service.render.wording import counted, number


def pruning_curve(steps: list[Json]) -> Drawing:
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
