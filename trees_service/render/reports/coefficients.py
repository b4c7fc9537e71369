"""The part of a report on `fit` that shows linear terms, in the table's own units."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from math import floor, fsum, log10
from typing import NamedTuple

from trees_service.protocol.call import Json
from trees_service.protocol.errors import quoted
from trees_service.render.blocks import Block, Paragraph, Section, Table
from trees_service.render.date_parts import part_name
from trees_service.render.wording import (
    class_titles,
    counted,
    factor,
    number,
    spelled,
)

_MOST_CLASSES = 5  # that fit side by side
_START_DIGITS = 6  # more than the others have, since it may dwarf them all
_FACTORS = {"log": "factor", "logistic": "odds ratio"}


class _Line(NamedTuple):
    case: str
    amounts: list[float]  # by output


def coefficients(reply: Json) -> Iterator[Block]:
    model, levels, l2 = reply["model"], reply["levels"], reply["members"][0]["l2"]
    (member,) = model["members"]
    link, starts, body = member["link"], [member["start"]], list[tuple[str, _Line]]()
    # Short terms come first, so that a column of many levels cannot crowd them out.
    for term in sorted(member["terms"], key=lambda term: len(term["effects"])):
        feature = model["features"][term["feature"]]
        if feature["kind"] == "text":
            lines = _level_lines(levels.get(feature["name"], feature["levels"]), term)
        else:
            at_origin, lines = _number_lines(feature, term)
            starts.append(at_origin)
        body += [(part_name(feature["name"], feature.get("part")), line) for line in lines]

    def row(name: str, line: _Line, digits: int = 4) -> list[str]:
        figures = [number(amount, digits) for amount in line.amounts[:_MOST_CLASSES]]
        return [name, line.case, *figures, *[factor(line.amounts[0])] * (link in _FACTORS)]

    start = _Line("the start", list(map(fsum, zip(*starts))))
    labels = list(map(spelled, model["labels"]))
    titles = class_titles(labels[:_MOST_CLASSES], 10) if link == "softmax" else ["coefficient"]
    head = ["feature", "term", *titles, *([_FACTORS[link]] if link in _FACTORS else [])]
    first = [cell.removeprefix("×") for cell in row("", start, _START_DIGITS)]  # it is no factor
    rows = [first, *(row(*entry) for entry in body)]
    text = (
        f"The terms that apply to a row add up to {_sum_name(model, link, labels)}. A penalty "
        f"(l2 = {number(l2)}) shrinks them, and they describe the model, not causes. A number far "
        "outside its training range is held at a bound."
    )
    text += " A sum below zero is raised to 0, as no target was negative." * (link == "nonNegative")
    if (more := len(labels) - _MOST_CLASSES) > 0:
        text += f" The JSON reply has the terms of {counted(more, 'more class', 'more classes')}."
    yield Section("Coefficients", [Table(head, rows, (0, 1)), Paragraph(text, "note")])


def trends(model: Json) -> Iterator[Block]:
    """Of a boosted model, or of a stack's boosted members."""
    for member in model["members"]:
        for term in member.get("terms", ()) if member["kind"] == "boosting" else ():
            feature, link = model["features"][term["feature"]], member["link"]
            who = "Its boosted member" if "layer" in model else "It"
            text = f"{who} carries on a steady trend in {quoted(feature['name'])}"
            if link != "softmax":
                slope, labels = (
                    term["slope"][0] / term["scale"],
                    list(map(spelled, model["labels"])),
                )
                text += (
                    f": {_sum_name(model, link, labels)} {'falls' if slope < 0 else 'rises'} by "
                    f"{number(abs(slope), 3)} per {'day' if feature['kind'] == 'date' else 'unit'}"
                )
            yield Paragraph(f"{text}.")


def _sum_name(model: Json, link: str, labels: list[str]) -> str:
    if link == "softmax":
        return "each class's score before the softmax"
    if link == "logistic":
        return f"the log-odds of {quoted(labels[1])}"
    what = f"the {'rate of' if 'exposure' in model else 'predicted'} {quoted(model['target'])}"
    return f"the logarithm of {what}" if link == "log" else what


def _level_lines(names: list[str], term: Json) -> list[_Line]:
    """The highest first. Training gives no amount to a case that it never met."""
    missing, *levels, other = term["effects"]
    lines = [_Line(f"= {name}", amounts) for name, amounts in zip(names, levels)]
    lines.sort(key=lambda line: -line.amounts[0])
    rest = _Line("is any other text", other), _Line("is missing", missing)
    return lines + [line for line in rest if any(line.amounts)]


def _number_lines(feature: Json, term: Json) -> tuple[list[float], list[_Line]]:
    """What the term adds at a round value near its mean; and its lines, which count from there."""
    centre, scale, is_date = (
        term.get("centre", 0.0),
        term.get("scale", 1.0),
        feature["kind"] == "date",
    )
    origin = float(round(centre, 0 if is_date else -floor(log10(scale))))
    slopes, (missing, present) = [slope / scale for slope in term["slope"]], term["effects"]
    at_origin = [effect + slope * (origin - centre) for effect, slope in zip(present, slopes)]
    unit = "day" if "part" in feature else feature.get("unit") or "unit"
    case = f"per {unit} above {number(origin, 15)}"
    lines = [_Line(f"per day after {_day(origin)}" if is_date else case, slopes)]
    if feature.get("missingShare"):
        lines.append(_Line("is missing", [gap - usual for gap, usual in zip(missing, at_origin)]))
    return at_origin, lines


def _day(days: float) -> str:
    with suppress(OverflowError):  # a year outside Python's
        return str(date(1970, 1, 1) + timedelta(days))
    return f"day {number(days, 15)}"
