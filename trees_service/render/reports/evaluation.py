"""The report on `evaluate`."""

from trees_service.protocol.call import Json
from trees_service.protocol.errors import quoted
from trees_service.render.blocks import Block, Paragraph, Report, Row, Section, Table
from trees_service.render.reports import diagnostics
from trees_service.render.reports.fit_predict import input_warnings
from trees_service.render.reports.metrics import MEANS_NOTE, METRICS, IntervalColumn
from trees_service.render.reports.registry import register
from trees_service.render.wording import counted, given_share, number, percent


@register
def evaluate(request: Json, reply: Json) -> Report:
    metrics, baseline, labels = reply["metrics"], reply["baseline"], diagnostics.labels_of(reply)
    keys = [key for key in METRICS if key in metrics]
    keys.sort(key=lambda key: (key, reply.get("quantile")) != ("mae", 0.5))  # a median's own first
    intervals, rows = IntervalColumn([(metrics, key) for key in keys]), list[Row]()
    figures = {}
    for key in keys:
        shown = METRICS[key].format([metrics[key], baseline[key]])
        ours, theirs = shown(metrics[key]), shown(baseline[key])
        rows.append([METRICS[key].title, ours, intervals.cell(metrics, key, shown), theirs])
        figures[key] = f"{METRICS[key].title} is {ours}, against the baseline's {theirs}"
    leading = [figures[key] for key in keys[:2]]
    centre = {None: "mean", 0.5: "median"}.get(reply.get("quantile"), "quantile")
    guess = "own class shares" if labels else f"own {centre}" + " rate" * ("exposure" in reply)
    notes = [
        f"The baseline predicts this table's {guess}. Rows that the model trained on flatter it.",
        *[MEANS_NOTE] * ("classes" in reply),
        *metrics["undefined"].values(),
    ]
    blocks: list[Block] = [
        Paragraph(f"On {_rows(reply)}, {'; '.join(leading)}.", "lead"),
        *_share_below(reply),
        *_coverage(reply),
        *input_warnings(reply),
        Table(["", "model", intervals.head, "baseline"], rows),
        *intervals.notes,
        *(Paragraph(note, "note") for note in dict.fromkeys(notes)),
        Section("", list(diagnostics.pictures(reply, labels, reply.get("threshold", 0.5)))),
    ]
    if labels:
        title = f"At the threshold {reply['threshold']:g}" if len(labels) == 2 else "Classes"
        blocks.append(
            Section(title, [diagnostics.confusion_table(metrics["confusionMatrix"], labels)])
        )
    if len(labels) == 2:
        title = f"Thresholds on the probability of {quoted(labels[1])}"
        blocks.append(Section(title, [diagnostics.thresholds_table(reply["thresholds"])]))
    return Report(f"A model of {quoted(reply['target'])} on labelled rows", blocks)


def _rows(reply: Json) -> str:
    text = counted(reply["rows"], "row")
    if "weights" in reply:
        text += f" weighted by {quoted(reply['weights'])}"
    causes = {"a weight": "weights" in reply, "an exposure": "exposure" in reply}
    zero = " or ".join(filter(causes.get, causes))
    lacks = {"droppedRows": "no target", "weightlessRows": f"{zero} of zero"}
    dropped = [f"{reply[key]:,} more have {what}" for key, what in lacks.items() if reply.get(key)]
    return f"{text} ({'; '.join(dropped)})" if dropped else text


def _share_below(reply: Json) -> list[Block]:
    if "quantile" not in reply:
        return []
    asked, found = given_share(reply["quantile"]), percent(reply["shareBelow"])
    return [Paragraph(f"{asked} of the targets should lie below the prediction, and {found} do.")]


def _coverage(reply: Json) -> list[Block]:
    if not (interval := reply.get("interval")):
        return []
    whole = "weight" if "weights" in reply else "rows"
    text = (
        f"The {given_share(interval['share'])} prediction interval holds the target in "
        f"{counted(interval['rows'], 'row')}, which is {percent(interval['coverage'])} of the "
        f"{whole}. Its mean width is {number(interval['meanWidth'])}."
    )
    return [Paragraph(text)]
