"""The report on `explain`."""

import re
from collections import Counter
from collections.abc import Iterator
from math import exp, floor, fsum, log10

from trees_service.protocol.call import Json
from trees_service.protocol.errors import quoted
from trees_service.render.blocks import Block, Cell, Paragraph, Report, Row, Section, Table, picture
from trees_service.render.pictures import effects as drawn
from trees_service.render.reports.fit_predict import input_warnings
from trees_service.render.reports.registry import register
from trees_service.render.wording import (
    LARGEST_LOG,
    Format,
    clipped,
    counted,
    distinctly,
    factor,
    listed,
    number,
    percent,
    spelled,
)

_MOST_CURVES = 6  # in one chart
_LONG_DECIMAL = re.compile(r"-?[0-9]{1,20}\.[0-9]{7,}")
_STEPS = 7
_ROWS, _ROWS_IN_TEXT = 24, 3
_SCALES = {
    "target": "the target's units",
    "log": "the logarithm of the prediction",
    "probability": "probability",
    "logOdds": "log-odds",
    "softmaxScore": "the class's score before the softmax",
}


@register
def explain(request: Json, reply: Json) -> Report:
    target, effects = quoted(reply["target"]), reply["effects"]
    leaders = listed([quoted(effect["feature"]) for effect in effects[:3]])
    rows = counted(reply["sampledRows"], "row")
    summary = f"On {rows} of this table, the model for {target} leans most on {leaders}."
    if not effects:
        summary = f"{counted(len(reply['contributions']), 'prediction')} of {target}, explained."
    blocks: list[Block] = [Paragraph(summary, "lead"), *input_warnings(reply)]
    if effects:
        blocks.append(Section("What each feature does", list(_effects(reply))))
    if reply["contributions"]:
        most = _ROWS if "rows" in request else _ROWS_IN_TEXT
        blocks.append(Section("Why each row got its answer", list(_rows(reply, most))))
    return Report(f"Explaining {target}", blocks)


def _all_series(reply: Json) -> list[tuple[Json, drawn.Series]]:
    """Each effect's means, with a missing cell's last. Of many classes, those that move most."""
    found = []
    for effect in (one for whole in reply["effects"] for one in (whole, *whole.get("parts", ()))):
        means = effect["predictions"] + ([effect["missing"]] if "missing" in effect else [])
        names = map(spelled, reply.get("classes", [""]))
        if effect["values"]:
            found.append(
                (
                    effect,
                    dict(zip(names, map(list, zip(*means)) if "classes" in reply else [means])),
                )
            )
    spans = Counter[str]()
    for _, series in found:
        spans.update(
            {name: round(1e6 * (max(levels) - min(levels))) for name, levels in series.items()}
        )
    moving = dict(spans.most_common(_MOST_CURVES))
    return [(e, {name: series[name] for name in series if name in moving}) for e, series in found]


def _effects(reply: Json) -> Iterator[Block]:
    shares = reply["task"] == "classification"
    what = "probability" if shares else f"predicted {clipped(reply['target'], 30)}"
    what += f" of {quoted(spelled(reply['positive']), 24)}" if "positive" in reply else ""
    axis = "predicted rate" if "exposure" in reply else what
    what += f" per unit of {quoted(reply['exposure'], 24)}" if "exposure" in reply else ""
    effects, rows = _all_series(reply), list[Row]()
    extent = [level for _, series in effects for levels in series.values() for level in levels]
    for effect, series in effects:
        name, levels = max(series.items(), key=lambda entry: max(entry[1]) - min(entry[1]))
        values, ends = drawn.value_names(effect), (min(levels), max(levels))
        shown = percent if shares else distinctly(ends)
        low, high = (f"{shown(end)} at {clipped(values[levels.index(end)], 30)}" for end in ends)
        bar = min(effect["size"] / reply["effects"][0]["size"], 1)
        size: Cell | str = Cell(number(effect["size"], 3), bar=bar)
        figures = [*[name] * ("classes" in reply), low, high]
        if "parts" in effect:  # its size is the whole date's, and its curve is not
            rows.append([effect["feature"], size, *[""] * len(figures)])
            size = ""
        is_within = "part" in effect or "parts" in effect
        rows.append(["– " * is_within + drawn.curve_name(effect), size, *figures])
    yield Paragraph(
        f"The mean {what} if every row had one value of the feature. That describes the model, not "
        "causes. A feature's size is how far it moves a row on average, in "
        f"{_SCALES[reply['scale']]}.",
        "note",
    )
    head = ["feature", "size", *["class"] * ("classes" in reply), "lowest", "highest"]
    yield Table(head, rows, (0, *range(2, len(head))))
    yield Section("", [picture(drawn.dependence, *one, extent, axis, shares) for one in effects])


def _rows(reply: Json, most_in_text: int) -> Iterator[Block]:
    records, scale = reply["contributions"][:_ROWS], _SCALES[reply["scale"]]
    of = f" of {quoted(spelled(reply['positive']))}" if "positive" in reply else ""
    of += ", for the predicted class" * ("classes" in reply)
    how = "Shapley values" if reply["exact"] else "its members' Shapley values, rescaled"
    text, is_log = f"Amounts are in {scale}{of}: {how}.", reply["scale"] == "log"
    text += " They add up to the output, and the prediction is exp(output)." * is_log
    if "exposure" in reply:
        what = "includes the logarithm of" if is_log else "and the amounts are multiplied by"
        text += f" The base {what} the row's {quoted(reply['exposure'])}."
    yield Paragraph(text, "note")
    shown, pictures, tables = _decimals(records), list[Block](), list[Block]()
    for record in records:
        title, steps, base = _title(reply, record, shown), _steps(record), record["base"]
        if is_log and "exposure" in reply and not record["prediction"]:
            text = f"{title}. With no exposure nothing can happen, and 0 has no logarithm."
            pictures.append(Paragraph(text))
            tables.append(Section("", [Paragraph(text)]))
            continue
        footnote = f"= exp({shown(record['output'])})" if is_log else ""
        # Compared as shown, since rounding alone may take a sum just below zero.
        is_negative = record["output"] < 0 and shown(record["output"]) != shown(0)
        is_raised = reply["scale"] == "target" and is_negative and record["prediction"] == 0
        footnote = "raised to 0" if is_raised else footnote
        pictures.append(picture(drawn.waterfall, title, base, steps, shown, footnote))
        lines = [[f"{name} {cell}", drawn.signed(amount, shown)] for name, cell, amount in steps]
        lines = [["base", shown(base)], *lines, ["output", shown(record["output"])]]
        lines += [["raised to 0, as no target was negative", shown(0)]] * is_raised
        if is_log:
            lines = [[*line, figure] for line, figure in zip(lines, _as_product(record, steps))]
        tables.append(Table([title, "amount", *["exp(amount)"] * is_log], lines))
    yield Section("", pictures, in_text=False)
    yield Section("", tables[:most_in_text], on_page=False)
    for count, medium in (most_in_text, {"on_page": False}), (_ROWS, {"in_text": False}):
        if (more := len(reply["contributions"]) - count) > 0:
            rest = Paragraph(f"… and {counted(more, 'more row')} in the JSON reply.", "note")
            yield Section("", [rest], **medium)


def _as_product(record: Json, steps: list[drawn.Step]) -> list[str]:
    """A sum of logarithms in the target's own units: a start, its factors, and the prediction."""
    start = exp(min(record["base"], LARGEST_LOG))
    return [number(start), *(factor(amount) for *_, amount in steps), number(record["prediction"])]


def _decimals(records: list[Json]) -> Format:
    """The same for all, so that a column adds up by hand."""
    largest = max(abs(amount) for record in records for amount in record["features"].values())
    if not 1e-6 < largest < 1e12:
        return number
    places = max(2 - floor(log10(largest)), 0)
    return lambda value: f"{round(value or 0, places) + 0:,.{places}f}"


def _title(reply: Json, record: Json, shown: Format) -> str:
    chance, prediction = record["probability"], record["prediction"]
    if chance is None:
        shown = number if reply["scale"] == "log" else shown
        return f"Row {record['row'] + 1:,}: {shown(prediction)}"
    chance = chance if reply.get("positive", prediction) == prediction else 1 - chance
    return f"Row {record['row'] + 1:,}: {clipped(spelled(prediction), 40)}, {percent(chance)}"


def _steps(record: Json) -> list[drawn.Step]:
    used = [entry for entry in record["features"].items() if entry[1]]
    used.sort(key=lambda entry: -abs(entry[1]))
    count = len(used) if len(used) <= _STEPS + 1 else _STEPS
    steps = [(name, _cell(record["cells"][name]), amount) for name, amount in used[:count]]
    rest = [amount for _, amount in used[count:]]
    return steps + [(f"{len(rest):,} others", "", fsum(rest))] * bool(rest)


def _cell(text: str | None) -> str:
    if not (text := (text or "").strip()):
        return "is missing"
    return f"= {number(float(text), 6) if _LONG_DECIMAL.fullmatch(text) else clipped(text, 40)}"
