"""The report on `tune`."""

from trees_service.protocol.call import Json
from trees_service.protocol.errors import quoted
from trees_service.render.blocks import Block, Paragraph, Report, Row, Section, Table, picture
from trees_service.render.pictures import grid
from trees_service.render.reports import table_summary
from trees_service.render.reports.metrics import (
    PARTS,
    ScoreColumns,
    deciding_metric,
    plain_metric,
    score_notes,
)
from trees_service.render.reports.registry import register
from trees_service.render.wording import counted, spelled

_BEST = 10


@register
def tune(request: Json, reply: Json) -> Report:
    data, chosen, settings = reply["data"], reply["chosen"], reply["settings"]
    by, metric, plain = settings["chooseBy"], deciding_metric(reply), plain_metric(reply)
    sign = -1 if metric.higher_is_better else 1
    # The sort is stable, so the chosen candidate, being the first best, comes first.
    ranked = sorted(
        reply["candidates"],
        key=lambda c: (c["metricScores"][by] is None, sign * (c["metricScores"][by] or 0)),
    )
    scores = ScoreColumns(metric, ranked, "scores" if metric is plain else "metricScores")
    deciding = PARTS[by]
    choice = table_summary.settings_text(chosen["settings"]) or "the model as given"
    subject = "Choosing so in each fold gives" if "folds" in data else "It gives"
    accuracy = plain.format([])(chosen["scores"]["test"])
    summary = (
        f"Best of {counted(reply['tried'], 'candidate')}: {choice}. {subject} a test "
        f"{metric.title} of {scores.format(chosen['metricScores']['test'])}"
        + f" ({plain.title} {accuracy})" * (metric is not plain)
        + f"; the {deciding} score that chose it was {scores.format(chosen['metricScores'][by])}."
    )
    model = chosen["model"]
    head = [*settings["grid"], *scores.head, table_summary.cost_title([model["kind"]])]
    rows: list[Row] = [
        [*map(spelled, entry["settings"].values()), *scores.cells(entry), f"{entry['cost']:,}"]
        for entry in ranked
    ]
    best = Table(head, rows[:_BEST], (), strong=0, caption=f"Best by {deciding} {metric.title}")
    blocks: list[Block] = [
        best,
        *score_notes(ranked),
        table_summary.settings_note(
            f"Chosen {table_summary.NOUNS.get(model['kind'], model['kind'])}", model
        ),
    ]
    if len(ranked) > 1:
        title = f"{deciding.capitalize()} {metric.title}"
        blocks.insert(0, picture(grid.heat_map, reply, title, scores.format, sign < 0))
    if len(ranked) > _BEST:
        rest = Table(head, rows[_BEST:], ())
        blocks.append(Section("The other candidates", [rest], folded=True, in_text=False))
    return Report(
        f"Tuning for {quoted(data['target'])}",
        [
            *table_summary.task_note(data),
            Paragraph(summary, "lead"),
            *table_summary.training_notes(reply),
            *table_summary.warnings(data),
            Section("", blocks),
            table_summary.data_section(data),
        ],
    )
