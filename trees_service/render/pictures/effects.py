"""Pictures of an explanation: a feature's effect, and the steps to one row's answer."""

from collections.abc import Sequence
from itertools import accumulate, zip_longest

from trees_service.protocol.call import Json
from trees_service.render.date_parts import day_of_year, feature_name
from trees_service.render.pictures import svg
from trees_service.render.pictures.chart import Axis, Chart, tick_labels
from trees_service.render.pictures.scale import Scale
from trees_service.render.pictures.svg import WIDTH, Drawing, Shape
from trees_service.render.wording import Format, distinctly, number, percent, shortened

_ROW = 26
_FEW_VALUES = 3  # which a line would join up as if there were more

Step = tuple[str, str, float]  # a feature, what it is in this row, and its amount
Series = dict[str, list[float]]  # by class, or under an empty name; a missing cell's mean is last


def dependence(
    effect: Json, series: Series, extent: list[float], title: str, shares: bool
) -> Drawing:
    """All of a model's effects share `extent`, so that their sizes can be compared."""
    styles = [svg.colour(place) for place in range(len(series))]
    legend = [svg.line_key(s, name) for s, name in zip(styles, shortened([*series], 24)) if name]
    shown, values, count = percent if shares else number, effect["values"], len(effect["values"])
    is_hours = effect.get("part") == "hour"  # levels, but too many for a row each
    if (effect["kind"] == "text" and not is_hours) or count <= _FEW_VALUES:
        names, first = value_names(effect), next(iter(series.values()))
        is_text = effect["kind"] == "text" and "part" not in effect  # Monday stays first
        order = sorted(range(len(names)), key=lambda place: -first[place] if is_text else 0)
        shapes, x = _rows(svg.all_fitted([names[n] for n in order], 130), extent, "%" * shares, 2)
        for style, levels in zip(styles, series.values()):
            for row, level in enumerate(levels[place] for place in order):
                shapes.append(svg.marker(x(level), _ROW * (row + 0.5), style, shown(level)))
        middle, bottom = (x.start + x.end) / 2, _ROW * len(names)
        shapes.append(svg.label(middle, bottom + 29, svg.fitted(title, 200), "middle title"))
        known = effect.get("levelCount", count)
        note = f"{count} of {known:,} levels" * (known > count)
        return Drawing(curve_name(effect), shapes, bottom + 36, legend, note)
    values = list(map(int, values)) if is_hours else values
    ticks = [(value, day[:10]) for value, day in zip(values, effect.get("dates", ()))]
    if effect.get("part") == "dayOfYear":
        ticks = list(zip(values, value_names(effect)))
    chart = Chart(Axis("", values, ticks=ticks), Axis(title, extent, "%" * shares), 200)
    for style, levels in zip(styles, series.values()):
        chart.line(zip(values, levels), style)
        for value, level in zip(values, levels):
            chart.dot(value, level, style, shown(level), 2)
        for level in levels[count:]:
            chart.level(level, f"{style} dashed")
    legend += [svg.line_key("faint dashed", "if missing")] * ("missing" in effect)
    return chart.figure(curve_name(effect), *legend)


def curve_name(effect: Json) -> str:
    return feature_name(effect) + ", in the long run" * ("parts" in effect)


def value_names(effect: Json) -> list[str]:
    """In the order of a series."""
    if effect.get("part") == "dayOfYear":
        return list(map(day_of_year, effect["values"]))
    if effect.get("part") == "hour":
        return [f"{hour}:00" for hour in effect["values"]]
    values = effect.get("dates") or effect["values"]
    names = values if effect["kind"] != "number" else map(distinctly(values), values)
    return [*names, *["(missing)"] * ("missing" in effect)]


def waterfall(title: str, base: float, steps: list[Step], shown: Format, note: str) -> Drawing:
    ends = list(accumulate((amount for *_, amount in steps), initial=base))
    names = ["base", *svg.all_fitted([step[0] for step in steps], 130), "output"]
    cells = ["", *(svg.fitted(step[1], 130) for step in steps), ""]
    figures = [shown(base), *(signed(amount, shown) for *_, amount in steps), shown(ends[-1])]
    shapes, x = _rows(names, ends, "", 6 + max(map(svg.label_width, figures)), cells)
    for row, text in enumerate(figures):
        shapes.append(svg.label(WIDTH - 1, _ROW * (row + 0.5) + 4, text, "end"))
    for row, end in enumerate(ends):
        shapes.append(
            svg.line([(x(end), _ROW * (row + 0.5)), (x(end), _ROW * (row + 1.5))], "axis")
        )
    for row, (start, end, (name, _, amount)) in enumerate(zip(ends, ends[1:], steps), 1):
        left, right = sorted((x(start), x(end)))
        outline = svg.corners(left, _ROW * row + 6, max(right, left + 1), _ROW * (row + 1) - 6)
        shapes.append(svg.box(outline, "b" if amount > 0 else "a", name))
    for row, value in (0, base), (len(ends), ends[-1]):
        shapes.append(svg.marker(x(value), _ROW * (row + 0.5), "ink", size=3.5))
    return Drawing(title, shapes, _ROW * len(names) + 20, (), note)


def signed(amount: float, shown: Format) -> str:
    text = shown(amount)
    return f"+{text}" if amount > 0 and text.strip("0.") else text


def _rows(
    names: list[str], values: list[float], unit: str, margin: float, notes: Sequence[str] = ()
) -> tuple[list[Shape], Scale]:
    """A frame with a named row for each, and its scale. `notes` go under the names."""
    left, bottom = 8 + max(map(svg.label_width, [*names, *notes])), _ROW * len(names)
    x = Scale(values, left + 8, WIDTH - margin - 8)
    ticks = x.ticks(5, unit)
    shapes = [svg.box(svg.corners(left, 1, WIDTH - margin, bottom), "frame")]
    shapes += [svg.line([(x(value), 1), (x(value), bottom)], "grid") for value, _ in ticks]
    for row, (name, note) in enumerate(zip_longest(names, notes, fillvalue="")):
        y = _ROW * (row + 0.5) + (-1.5 if note else 4)
        shapes += [
            svg.label(left - 6, y, name, "end title"),
            svg.label(left - 6, y + 11, note, "end"),
        ]
    return shapes + tick_labels(x, ticks, bottom + 14), x
