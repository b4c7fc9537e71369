"""Pictures of how a model's predictions meet the truth."""

from trees_service.protocol.call import Json
from trees_service.render.pictures import svg
from trees_service.render.pictures.chart import Axis, Chart
from trees_service.render.pictures.svg import WIDTH, Drawing
from trees_service.render.wording import counted, number, percent, weighted_count

_NAMED_CLASSES = 24  # with more, a cell is lower than a letter


def calibration(bins: list[Json], across: str, up: str, shares: bool) -> Drawing:
    points = [(entry["predicted"], entry["observed"]) for entry in bins]
    values = [value for point in points for value in point] + [0] * shares
    ends, shown = [min(values), max(values)], percent if shares else number
    chart = Chart(Axis(across, ends, "%" * shares), Axis(up, ends, "%" * shares), height=250)
    chart.line(zip(ends, ends), "cut")
    chart.line(points, "a")
    for (said, seen), entry in zip(points, bins):
        tip = f"{counted(entry['rows'], 'row')}: predicted {shown(said)}, observed {shown(seen)}"
        chart.dot(said, seen, "a", tip)
    keys = svg.dot_key("a", "rows with like predictions"), svg.line_key("cut", "exactly right")
    return chart.figure("Calibration", *keys)


def precision_recall(thresholds: list[Json], used: float, metrics: Json) -> Drawing:
    """`metrics` are at the threshold `used`."""
    known = [entry for entry in thresholds if None not in (entry["precision"], entry["recall"])]
    negatives, positives = map(sum, metrics["confusionMatrix"])
    chart = Chart(Axis("recall", [0, 1], "%"), Axis("precision", [0, 1], "%"), height=250)
    chart.level(positives / (positives + negatives), "cut")
    chart.line([(entry["recall"], entry["precision"]) for entry in known], "a")
    for entry in known:
        chart.dot(entry["recall"], entry["precision"], "a", f"above {entry['threshold']:g}", 3)
    keys = [svg.dot_key("a", "a threshold"), svg.line_key("cut", "guessing")]
    if None not in (metrics["recall"], metrics["precision"]):
        chart.dot(metrics["recall"], metrics["precision"], "b", f"above {used:g}", 5)
        keys.insert(1, svg.dot_key("b", f"at {used:g}"))
    return chart.figure("Precision and recall", *keys)


def confusion(matrix: list[list[float]], labels: list[str]) -> Drawing:
    """Each count, shaded by its share of its true class. Those that do not fit have a tip."""
    count, is_named = len(labels), len(labels) <= _NAMED_CLASSES
    names = svg.all_fitted(labels, 84)
    left = 8 + max(map(svg.label_width, names)) if is_named else 2
    wide = (WIDTH - 2 - left) / count
    tall, gap = min(max(wide, 12 * is_named), 46), 0.5 * is_named
    # Names that cannot stand side by side are turned, or else left to the rows' order.
    is_level = max(map(svg.label_width, names)) + 4 < wide
    top = 36 if is_level else 20 + left * is_named
    shapes = [
        svg.label(WIDTH - 2, 12, "predicted class →", "end"),
        svg.label(0, 12, "true class ↓", "start"),
        svg.box(svg.corners(left, top, left + count * wide, top + count * tall), "frame"),
    ]
    for row, counts in enumerate(matrix):
        y, middle, rows = top + row * tall, left + (row + 0.5) * wide, sum(counts)
        if is_named:
            shapes.append(svg.label(left - 5, y + tall / 2 + 4, names[row], "end title"))
            turned = f"translate({middle + 4:.1f} {top - 5:.1f}) rotate(-90)"
            shapes.append(
                svg.label(middle, top - 6, names[row], "middle title")
                if is_level
                else svg.shape("text", "title", names[row], transform=turned)
            )
        for column, cell in enumerate(counts):
            x, text = left + column * wide, weighted_count(cell)
            if cell:
                outline = svg.corners(x + gap, y + gap, x + wide - gap, y + tall - gap)
                tip = f"is {names[row]}, says {names[column]}: {text}"
                shade = (cell / rows) ** 0.5  # so that rare mistakes still show
                shapes.append(svg.box(outline, "a" if row == column else "b", tip, shade))
            if is_named and (cell or count <= 4) and svg.label_width(text) <= wide + 1:
                shapes.append(svg.label(x + wide / 2, y + tall / 2 + 4, text, "middle title"))
    title = "Confusion matrix" + ", by weight" * isinstance(matrix[0][0], float)
    return Drawing(title, shapes, top + count * tall + 2)
