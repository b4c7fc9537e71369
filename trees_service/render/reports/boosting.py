"""The report on `boosting`."""

from trees_service.protocol.call import Json
from trees_service.render.blocks import Block, Paragraph, Report, Section, Table, picture
from trees_service.render.given import Given
from trees_service.render.outline import outline
from trees_service.render.pictures import curves, maps
from trees_service.render.reports.by_name import reports
from trees_service.render.reports.trees import candidates, diagram
from trees_service.render.reports.views import views
from trees_service.render.wording import Format, clipped, counted, distinctly, in_full, number

_WORKING = ("before", "residuals", "fitted", "after")


@reports
def boosting(request: Json, reply: Json) -> Report:
    given, stages = Given(request), reply["stages"]
    summary = f"{counted(len(stages), 'boosting stage')} on {given.size()}"
    if reply["baseline"] is None:
        lead = Paragraph(f"{summary}. {reply['loss']['reason']}", "lead")
        return Report("Boosting", [lead, *views(given, reply)])

    losses = [*(stage["lossBefore"] for stage in stages), reply["loss"]["value"]]
    loss = distinctly(losses)
    value = distinctly([*reply["predictions"], *(point.y for point in given.points)])
    summary += (
        f", at rate {in_full(request['rate'])} from the mean, {value(reply['baseline'])}. "
        f"Loss {' → '.join(map(loss, losses[:1] + losses[1:][-1:]))} (half the mean squared error)."
    )
    steps = [[reply["baseline"]] * len(given.points), *(stage["after"] for stage in stages)]
    head = [
        "row",
        clipped(given.target, 12),
        "start",
        *(f"stage {stage['stage']}" for stage in stages),
        "residual",
    ]
    rows = [
        [point.id, *map(value, (point.y, *guesses)), number(point.y - guesses[-1])]
        for point, guesses in zip(given.points, zip(*steps))
    ]
    overview: list[Block] = [
        Table(head, rows, caption="Predictions after each stage", from_end=True)
    ]
    if stages:
        curve = list(enumerate(losses))
        overview.insert(0, picture(curves.progress, curve, "stage", "loss"))
    details = [_stage(given, reply, index, loss, value) for index in range(len(stages))]
    blocks: list[Block] = [Paragraph(summary, "lead"), Section("", overview)]
    return Report("Boosting", [*blocks, *views(given, reply, between=details)])


def _stage(given: Given, reply: Json, index: int, loss: Format, value: Format) -> Section:
    stage = reply["stages"][index]
    points = [point._replace(y=y) for point, y in zip(given.points, stage["residuals"])]
    root = outline(stage["tree"], given, points)
    # One scale for all stages shows the residuals shrink.
    extent = [y for other in reply["stages"] for y in other["residuals"]]
    rate, columns = given.request["rate"], (stage[key] for key in _WORKING)
    rows = [
        [point.id, value(before), *map(number, (residual, fit, rate * fit)), value(after)]
        for point, before, residual, fit, after in zip(given.points, *columns)
    ]
    head = ["row", "before", "residual", "fitted", f"× {in_full(rate)}", "after"]
    blocks: list[Block] = [
        diagram(root, "residual"),
        Table(head, rows, caption="The update"),
        picture(curves.residuals, root, stage["fitted"], extent),
    ]
    if surface := reply.get("surface"):
        features, values = given.slice(reply)["features"], surface["steps"][index]
        title = "The model after this stage"
        blocks.append(picture(maps.prediction, given, features, surface["edges"], values, title))
    change = f"loss {loss(stage['lossBefore'])} → {loss(stage['lossAfter'])}"
    title = f"Stage {stage['stage']}, fitted to the residuals: {change}"
    return Section(title, [*blocks, *candidates(root, 0)], folded=index > 0)
