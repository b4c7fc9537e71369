"""Reports on `bootstrap` and `bagging`."""

from collections import Counter
from collections.abc import Iterator

from trees_service.protocol.call import Json
from trees_service.render.blocks import (
    Block,
    Cell,
    Paragraph,
    Report,
    Row,
    Section,
    Table,
    picture,
)
from trees_service.render.dataset import ExactDataset
from trees_service.render.exact_tree import root_branch
from trees_service.render.pictures import curves
from trees_service.render.reports.ensembles import in_bands, member_sections, tree_blocks
from trees_service.render.reports.optional_sections import optional_sections
from trees_service.render.reports.registry import register
from trees_service.render.reports.trees import lead_paragraphs, size_text
from trees_service.render.wording import (
    clipped,
    counted,
    distinctly,
    listed,
    number,
    percent,
    shortened,
)

_OUT_OF_BAG, _TIED = "°", "="


@register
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


@register
def bagging(request: Json, reply: Json) -> Report:
    dataset, trees, score = ExactDataset(request), reply["trees"], reply["oobMetric"]
    metric, shown = ("accuracy", percent) if dataset.classes else ("mean squared error", number)
    result = score["reason"] or (
        f"Out-of-bag {metric} {shown(score['value'])}, on {counted(reply['eligible'], 'row')}."
    )
    summary = f"{counted(len(trees), 'bagged tree')} on {dataset.size()}. {result}"
    blocks: list[Block] = list(lead_paragraphs(dataset, summary))
    if trees and dataset.points:
        blocks.append(Section("", list(_bags_and_votes(dataset, reply))))
    if scores := reply.get("explanation", {}).get("oobScores"):
        rows = [[str(s["trees"]), str(s["eligible"]), shown(s["value"])] for s in scores]
        curve: list[Block] = [Table(["trees", "rows scored", metric], rows, words=())]
        points = [(s["trees"], s["value"]) for s in scores if s["value"] is not None]
        if len(points) > 1:
            curve.insert(
                0, picture(curves.progress, points, "trees", metric, bool(dataset.classes))
            )
        blocks.append(Section("Out-of-bag score as trees are added", curve))
    bags = [_bag(dataset, member["sample"]) for member in trees]
    roots = [(member["id"], root_branch(member["tree"], bag)) for member, bag in zip(trees, bags)]

    def section(place: int) -> Section:
        name, root = roots[place]
        return Section(
            f"{name}: {size_text(root)}", tree_blocks(bags[place], root, place, len(trees))
        )

    members = list(member_sections(dataset, len(trees), section))
    return Report("Bagging", [*blocks, *optional_sections(dataset, reply, roots, members)])


def _bag(dataset: ExactDataset, sample: Json) -> ExactDataset:
    return dataset.with_points(
        dataset.points[index]._replace(id=row["id"], source=row["sourceId"])
        for index, row in zip(sample["indices"], sample["rows"])
    )


def _bags_and_votes(dataset: ExactDataset, reply: Json) -> Iterator[Block]:
    names = [member["id"] for member in reply["trees"]]
    bags = [[entry["count"] for entry in member["sample"]["counts"]] for member in reply["trees"]]
    most = max(map(max, bags))
    times_drawn = Table(
        ["row", *names],
        [
            [point.id, *(Cell(str(times or "·"), shade=times / most) for times in drawn)]
            for point, *drawn in zip(dataset.points, *bags)
        ],
        caption="Bags: how often each tree drew each row",
    )
    yield from in_bands(times_drawn, 1, 0)
    digits = distinctly(vote for row in reply["predictions"] for vote in row["values"])
    target, classes = (
        distinctly(point.y for point in dataset.points),
        shortened(dataset.classes, 10),
    )

    def value(vote: float | None) -> str:
        return classes[int(vote)] if classes and vote is not None else digits(vote)

    def outcome(vote: Json) -> Cell:
        counts = [count for _, count in Counter(vote["values"]).most_common(2)]
        is_tied = bool(classes) and len(counts) == 2 and counts[0] == counts[1]
        return Cell(value(vote["value"]), _TIED * is_tied)

    rows: list[Row] = []
    for point, joint, oob in zip(dataset.points, reply["predictions"], reply["oob"]):
        votes = [
            Cell(value(vote), _OUT_OF_BAG, shade=0.4) if name in oob["treeIds"] else value(vote)
            for name, vote in zip(names, joint["values"])
        ]
        truth = value(point.y) if classes else target(point.y)
        rows.append([point.id, truth, *votes, outcome(joint), outcome(oob)])
    caption = f"Votes: {_OUT_OF_BAG} marks a tree that did not draw the row"
    if any(isinstance(cell, Cell) and cell.mark == _TIED for row in rows for cell in row):
        winner = f"the first of {listed(classes)}" if classes[2:] else f'"{classes[0]}"'
        caption += f", and {_TIED} a tie, which goes to {winner}"
    head = ["row", clipped(dataset.target, 12), *names, "all", "out of bag"]
    yield from in_bands(Table(head, rows, caption=caption, from_end=True), 2, 2)
