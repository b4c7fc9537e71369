"""The report on `stability`."""

from collections.abc import Iterator

from trees_service.protocol.call import Json
from trees_service.protocol.errors import quoted
from trees_service.render.blocks import Block, Paragraph, Report, Section, Table, picture
from trees_service.render.pictures import scores as drawn
from trees_service.render.reports import table_summary
from trees_service.render.reports.metrics import deciding_metric, plain_metric
from trees_service.render.reports.registry import register
from trees_service.render.wording import counted, number, percent

_PARTS = ("validation", "test")


@register
def stability(request: Json, reply: Json) -> Report:
    data, curve, settings = reply["data"], reply["curve"], reply["settings"]
    metric = deciding_metric(reply)
    score = metric.format(point[part]["mean"] for point in curve for part in _PARTS)

    def spread(figure: Json) -> str:
        return percent(figure["spread"]) if metric.is_percentage else number(figure["spread"], 2)

    def result(point: Json) -> str:
        test = point["test"]
        return f"{score(test['mean'])} ± {spread(test)} with {counted(point['trees'], 'tree')}"

    ends = ", and ".join(map(result, curve[:1] + curve[1:][-1:]))
    rows = [
        [f"{point['trees']:,}"]
        + [text for part in _PARTS for text in (score(point[part]["mean"]), spread(point[part]))]
        for point in curve
    ]
    seeds = counted(len(settings["seeds"]), "seed")
    blocks: list[Block] = [
        picture(drawn.spread, curve, metric.title, metric.is_percentage),
        Table(["trees", "validation", "±", "test", "±"], rows, words=()),
        Paragraph("± is the standard deviation over the seeds.", "note"),
        table_summary.settings_note("Forest", settings["model"]),
    ]
    trees = "The first seed's trees" + " in the first fold" * (data.get("folds", 1) > 1)
    return Report(
        f"Stability of a forest for {quoted(data['target'])}",
        [
            *table_summary.task_note(data),
            Paragraph(f"Over {seeds}, test {metric.title} is {ends}.", "lead"),
            *table_summary.training_notes(reply),
            *table_summary.warnings(data),
            Section("", blocks),
            Section(f"{trees}, one by one", list(_members(reply))),
            table_summary.data_section(data),
        ],
    )


def _members(reply: Json) -> Iterator[Block]:
    members, data = reply["members"], reply["data"]
    keys = "mean", "lowest", "highest"
    metric = plain_metric(reply)
    score = metric.format(members[part][key] for part in _PARTS for key in keys)
    rows = [
        [f"{part} {metric.title}", *(score(members[part][key]) for key in keys)] for part in _PARTS
    ]
    if pairs := members["disagreement"]:
        what = "rows that two disagree on" if table_summary.classifies(data) else "RMS gap of two"
        rows.append([what, *(number(pairs[key]) for key in keys)])
    yield Table(["", *keys], rows)
    yield Paragraph(
        f"First splits: {members['distinctRoots']:,} different among "
        f"{counted(members['trees'], 'tree')}; the commonest is in {members['commonestRoot']:,}."
    )
    if members["reason"]:
        yield Paragraph(members["reason"], "note")
