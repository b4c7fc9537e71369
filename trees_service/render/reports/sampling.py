"""Reports on `bootstrap` and `bagging`."""

from collections.abc import Iterator

from trees_service.protocol.call import Json
from trees_service.render.blocks import (
    Block,
    Cell,
    Diagram,
    Paragraph,
    Report,
    Row,
    Section,
    Table,
    picture,
)
from trees_service.render.given import Given, points_of
from trees_service.render.outline import outline
from trees_service.render.pictures import curves
from trees_service.render.reports.by_name import reports
from trees_service.render.reports.trees import gain_curves, shape
from trees_service.render.reports.views import views
from trees_service.render.wording import counted, distinctly, listed, number, percent

_OUT_OF_BAG = "°"


@reports
def bootstrap(request: Json, reply: Json) -> Report:
    counts, draws = reply["counts"], reply["draws"]
    summary = (
        f"{counted(len(draws), 'draw')} from {counted(len(counts), 'row')}, seed {reply['seed']}: "
        f"{len(reply['uniqueIds'])} drawn, {len(reply['oobIds'])} out of bag."
    )
    most = max((entry["count"] for entry in counts), default=0) or 1
    rows: list[Row] = [
        [
            entry["id"],
            Cell(str(entry["count"]), bar=entry["count"] / most),
            listed([str(draw["draw"]) for draw in draws if draw["index"] == index])
            if entry["count"]
            else "out of bag",
        ]
        for index, entry in enumerate(counts)
    ]
    table = [Table(["row", "times", "at draws"], rows, words=(0, 2))] if rows else []
    return Report("Bootstrap sample", [Paragraph(summary, "lead"), *table])


@reports
def bagging(request: Json, reply: Json) -> Report:
    given, trees, score = Given(request), reply["trees"], reply["oobMetric"]
    metric, shown = ("accuracy", percent) if given.classifies else ("mean squared error", number)
    result = score["reason"] or (
        f"Out-of-bag {metric} {shown(score['value'])}, on {counted(reply['eligible'], 'row')}."
    )
    summary = f"{counted(len(trees), 'bagged tree')} on {given.size()}. {result}"
    blocks: list[Block] = [Paragraph(summary, "lead")]
    if trees and given.points:
        blocks.append(Section("", list(_bags_and_votes(given, reply))))
    if scores := reply.get("explanation", {}).get("oobScores"):
        rows = [[str(s["trees"]), str(s["eligible"]), shown(s["value"])] for s in scores]
        curve: list[Block] = [Table(["trees", "rows scored", metric], rows, words=())]
        points = [(s["trees"], s["value"]) for s in scores if s["value"] is not None]
        if len(points) > 1:
            curve.insert(0, picture(curves.progress, points, "trees", metric, given.classifies))
        blocks.append(Section("Out-of-bag score as trees are added", curve))
    members = []
    for index, member in enumerate(trees):
        root = outline(member["tree"], given, points_of(member["sample"]["rows"]))
        parts: list[Block] = [Diagram(root), *gain_curves(root, 0)]
        members.append(Section(f"{member['id']}: {shape(root)}", parts, folded=index > 0))
    return Report("Bagging", [*blocks, *views(given, reply, between=members)])


def _bags_and_votes(given: Given, reply: Json) -> Iterator[Block]:
    names = [member["id"] for member in reply["trees"]]
    bags = [[entry["count"] for entry in member["sample"]["counts"]] for member in reply["trees"]]
    most = max(map(max, bags))
    yield Table(
        ["row", *names],
        [
            [point.id, *(Cell(str(times or "·"), shade=times / most) for times in drawn)]
            for point, *drawn in zip(given.points, *bags)
        ],
        caption="Bags: how often each tree drew each row",
    )
    value = distinctly(vote for row in reply["predictions"] for vote in row["values"])
    target = distinctly(point.y for point in given.points)
    rows: list[Row] = []
    for point, joint, oob in zip(given.points, reply["predictions"], reply["oob"]):
        votes = [
            Cell(value(vote), _OUT_OF_BAG, shade=0.4) if name in oob["treeIds"] else value(vote)
            for name, vote in zip(names, joint["values"])
        ]
        rows.append([point.id, target(point.y), *votes, value(joint["value"]), value(oob["value"])])
    yield Table(
        ["row", "y", *names, "all", "out of bag"],
        rows,
        caption=f"Votes: {_OUT_OF_BAG} marks a tree that did not draw the row",
    )
