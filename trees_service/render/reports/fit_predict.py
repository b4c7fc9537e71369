"""Reports on `fit` and `predict`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from math import fsum

from trees_service.protocol.call import Json
from trees_service.protocol.errors import quoted
from trees_service.render.blocks import Block, Cell, Paragraph, Report, Row, Section, Table, picture
from trees_service.render.pictures import curves
from trees_service.render.reports import table_summary
from trees_service.render.reports.coefficients import coefficients, trends
from trees_service.render.reports.fitted_tree import shown_tree
from trees_service.render.reports.registry import register
from trees_service.render.wording import (
    counted,
    distinctly,
    given_share,
    listed,
    number,
    percent,
    spelled,
)

_FIRST_PREDICTIONS = 20


@register
def fit(request: Json, reply: Json) -> Report:
    data, model = reply["data"], reply["model"]
    kind = table_summary.NOUNS.get(model["kind"], model["kind"])
    if "tree" in reply:
        kind += f" of {counted(reply['tree']['leaves'], 'leaf', 'leaves')}"
    head, rows = ["model", "trees", "splits"], []
    uses: Counter[int] = Counter()
    for member in reply["members"]:
        uses.update({feature: count for feature, count in enumerate(member["splits"]) if count})
        name = member["kind"]
        if "rounds" in member:
            name += f", {counted(member['rounds'], 'round')}"
        sizes = member["trees"], sum(member["splits"])
        rows.append([name, *(f"{size:,}" if member["trees"] else "" for size in sizes)])
    if "layer" in model:
        head.append("weight")
        rows = [[*row, number(weight, 3)] for row, weight in zip(rows, model["layer"]["weights"])]
    summary = (
        f"Fitted a {kind} for {quoted(data['target'])} on {counted(data['rows']['train'], 'row')}. "
        "No row was kept for a test, so it has no score."
    )
    body: Iterable[Block] = [Table(head, rows)]
    if "tree" in reply:
        body = shown_tree(reply)
    elif model["kind"] == "linear":
        body = coefficients(reply)
    blocks: list[Block] = [
        *table_summary.task_note(data),
        Paragraph(summary, "lead"),
        *_what_it_predicts(reply),
        *table_summary.training_notes(reply),
        *table_summary.warnings(data),
        *body,
        table_summary.settings_note("Settings", reply["settings"]["model"]),
        table_summary.data_section(data),
    ]
    if "tree" not in reply and (top := uses.most_common(table_summary.TOP_FEATURES)):
        busiest: list[Row] = [
            [model["features"][feature]["name"], Cell(f"{count:,}", bar=count / top[0][1])]
            for feature, count in top
        ]
        table = Table(["feature", "splits"], busiest)
        note = Paragraph("Often is not much: `explain` measures what each one does.", "note")
        blocks.append(Section("The features split on most often", [table, note], in_text=False))
    return Report(f"A model for {quoted(data['target'])}", blocks)


def _what_it_predicts(reply: Json) -> Iterator[Block]:
    """If that is more, or other, than a mean."""
    settings = reply["settings"]["model"]
    if settings.get("loss") == "absolute":
        yield Paragraph("It is trained by the absolute loss, so it predicts a median, not a mean.")
    if "quantile" in settings:
        share = given_share(settings["quantile"])
        yield Paragraph(f"It predicts a quantile: {share} of targets should lie below it.")
    yield from trends(reply["model"])
    if interval := reply["model"].get("interval"):
        share = given_share(interval["share"])
        yield Paragraph(
            f"Each prediction comes with an interval that should hold {share} of targets."
        )


@register
def predict(request: Json, reply: Json) -> Report:
    values, chances = reply["predictions"], reply["probabilities"]
    target, first = quoted(reply["target"]), values[:_FIRST_PREDICTIONS]
    summary = f"{counted(len(values), 'prediction')} of {target}"
    if "quantile" in reply:
        summary += f" at its {given_share(reply['quantile'])} quantile"
    blocks: list[Block] = []
    if values:
        if chances is None:
            ends = min(values), max(values)
            shown = distinctly([*first, *ends])
            mean = shown(fsum(values) / len(values))
            summary += f": mean {mean}, from {shown(ends[0])} to {shown(ends[1])}"
            charted, title = values, f"predicted {reply['target']}"
            head, columns = ["prediction"], [list(map(shown, first))]
            if "interval" in reply:
                head += ["lower", "upper"]
                columns += [list(map(shown, reply[end][: len(first)])) for end in head[1:]]
                width = (fsum(reply["upper"]) - fsum(reply["lower"])) / len(values)
                summary += (
                    f". The intervals should hold {given_share(reply['interval'])} of the targets, "
                    f"and their mean width is {number(width)}"
                )
        else:
            counts = Counter[object](values).most_common()
            summary += ": " + listed([f"{n:,} {quoted(spelled(label))}" for label, n in counts])
            if "classes" in reply:
                charted, title = list(map(max, chances)), "probability of the predicted class"
            else:
                positive = quoted(spelled(reply["positive"]), 30)
                charted, title = chances, f"probability of {positive}"
            head = ["prediction", title]
            columns = [list(map(spelled, first)), list(map(percent, charted[: len(first)]))]
        rows = [[str(row), *cells] for row, cells in enumerate(zip(*columns), 1)]
        blocks += [
            picture(curves.histogram, charted, title, chances is not None),
            Table(["row", *head], rows, () if chances is None else (1,), total=len(values)),
        ]
    lead = Paragraph(f"{summary}.", "lead")
    return Report(f"Predictions of {target}", [lead, *input_warnings(reply), Section("", blocks)])


def input_warnings(reply: Json) -> list[Paragraph]:
    """About the table that a fitted model was given."""
    return [Paragraph(warning, "warning") for warning in reply["warnings"]] + [
        Paragraph(
            f"{quoted(entry['column'])} has text that training never saw in "
            f"{counted(entry['rows'], 'row')}: {listed([quoted(e) for e in entry['examples']])}.",
            "warning",
        )
        for entry in reply["unseenLevels"]
    ]
