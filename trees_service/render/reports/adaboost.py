"""The report on `adaboost`."""

from collections.abc import Iterator
from math import exp

from trees_service.protocol.call import Json
from trees_service.protocol.errors import quoted
from trees_service.render.arithmetic import MOST_TERMS, added, equation
from trees_service.render.blocks import (
    Block,
    Cell,
    Paragraph,
    Report,
    Row,
    Section,
    Sum,
    Sums,
    Table,
)
from trees_service.render.branches import Branch
from trees_service.render.dataset import ExactDataset
from trees_service.render.exact_tree import root_branch
from trees_service.render.reports.ensembles import in_bands, member_sections, tree_blocks
from trees_service.render.reports.optional_sections import optional_sections
from trees_service.render.reports.regions import after_stage
from trees_service.render.reports.registry import register
from trees_service.render.reports.trees import lead_paragraphs
from trees_service.render.wording import clipped, counted, number, percent, rows_named, shortened

_WRONG = "×"


@register
def adaboost(request: Json, reply: Json) -> Report:
    dataset, stages = ExactDataset(request), reply["stages"]
    weighted = [dataset.with_weights(stage["weights"]) for stage in stages]
    roots = [root_branch(stage["tree"], own) for stage, own in zip(stages, weighted)]
    wrong = sum(said != point.y for said, point in zip(reply["predictions"], dataset.points))
    summary = (
        f"{counted(len(stages), 'AdaBoost stage')} on {dataset.size()}. The vote gets "
        f"{counted(wrong, 'row')} wrong, a training error of {percent(reply['trainingError'])}."
    )
    no, yes = map(quoted, dataset.classes)
    blocks: list[Block] = [
        *lead_paragraphs(dataset, summary),
        Paragraph(f"A vote for {yes} counts as +1, and a vote for {no} as −1.", "note"),
    ]
    if dataset.question.settings.has_opposite_sides:
        rule = "A stump's sides take opposite classes, even where one class is commoner on both."
        blocks.append(Paragraph(f"{rule} Its importance is its gain over a coin toss.", "note"))
    if reply["stopped"]:
        blocks.append(Paragraph(f"No further stage can be fitted. {reply['stopped']}"))

    def section(place: int) -> Section:
        return _stage(weighted[place], reply, place, roots[place])

    details = list(member_sections(dataset, len(stages), section))
    if stages:
        blocks.append(_overview(dataset, stages))
        details.append(Section("The final vote", list(in_bands(_vote(dataset, reply), 2, 2))))
    trees = [(f"stage{place}", root) for place, root in enumerate(roots, 1)]
    return Report("AdaBoost", [*blocks, *optional_sections(dataset, reply, trees, details)])


def _alpha(stage: Json) -> str:
    return "infinite" if stage["alpha"] is None else number(stage["alpha"])


def _overview(dataset: ExactDataset, stages: list[Json]) -> Table:
    rows = [
        [
            str(stage["stage"]),
            dataset.test(split) if (split := stage["tree"]["split"]) else "none",
            number(stage["error"]),
            _alpha(stage),
            percent(stage["trainingError"]),
        ]
        for stage in stages
    ]
    return Table(["stage", "first split", "error", "alpha", "error of the vote"], rows, (0, 1))


def _stage(dataset: ExactDataset, reply: Json, place: int, root: Branch) -> Section:
    """`dataset` has the weights that the stage starts from."""
    stage = reply["stages"][place]
    blocks: list[Block] = [
        *tree_blocks(dataset, root, place, len(reply["stages"])),
        Sums("The tree's say, and the next weights", list(_sums(dataset, stage))),
        _weights(dataset, stage),
        *after_stage(dataset, reply, place, "The vote so far, and the weights that this tree met"),
    ]
    title = f"Stage {stage['stage']}: error {number(stage['error'])}, alpha {_alpha(stage)}"
    return Section(title, blocks)


def _sums(dataset: ExactDataset, stage: Json) -> Iterator[Sum]:
    ids, error, alpha = stage["wrongIds"], number(stage["error"]), stage["alpha"]
    weights = [number(point.weight) for point in dataset.points if point.id in ids]
    terms = added(weights) if 0 < len(ids) <= MOST_TERMS else ""
    wrong = f"the weight that it gets wrong: {rows_named(ids, MOST_TERMS)}"
    yield Sum("error", [equation(terms, error)], wrong)
    if alpha is None:
        yield Sum("alpha", [], "is infinite, since no row is wrong; the weights stay as they are")
        return
    is_halved = dataset.request.half_alpha
    yield Sum(
        "alpha", [equation(f"{'½ × ' * is_halved}ln((1 − {error}) / {error})", number(alpha))]
    )
    # Books that drop the half leave the right rows' weights alone, which comes to the same.
    up, down = f"exp({number(alpha)})", f"exp(−{number(alpha)})" if is_halved else "1"
    factors = exp(alpha), exp(-alpha * is_halved)
    total = stage["error"] * factors[0] + (1 - stage["error"]) * factors[1]
    yield Sum(
        "Z",
        [equation(f"{error} × {up} + {number(1 - stage['error'])} × {down}", number(total))],
        "dividing by it makes the next weights add up to 1",
    )
    for rows, power, factor in zip(("wrong", "right"), (up, down), factors):
        line = equation(f"{power} / {number(total)}", number(factor / total))
        yield Sum(f"{rows} rows ×", [line])


def _weights(dataset: ExactDataset, stage: Json) -> Table:
    classes, most = shortened(dataset.classes, 12), max(stage["nextWeights"])
    rows: list[Row] = [
        [
            point.id,
            classes[int(point.y)],
            Cell(classes[said], _WRONG * (said != point.y)),
            number(point.weight),
            Cell(number(after), bar=after / most),
        ]
        for point, said, after in zip(dataset.points, stage["fitted"], stage["nextWeights"])
    ]
    head = ["row", clipped(dataset.target, 12), "tree says", "weight", "next weight"]
    return Table(head, rows, caption=f"The weights; {_WRONG} marks a wrong row")


def _vote(dataset: ExactDataset, reply: Json) -> Table:
    stages, classes = reply["stages"], shortened(dataset.classes, 12)
    scores = reply["scores"] or [None] * len(dataset.points)
    alphas = ["∞" if stage["alpha"] is None else number(stage["alpha"]) for stage in stages]
    rows: list[Row] = [
        [
            point.id,
            classes[int(point.y)],
            *("-+"[stage["fitted"][row]] + alpha for stage, alpha in zip(stages, alphas)),
            "-+"[said] + "∞" if score is None else number(score),
            Cell(classes[said], _WRONG * (said != point.y)),
        ]
        for row, (point, score, said) in enumerate(
            zip(dataset.points, scores, reply["predictions"])
        )
    ]
    head = ["row", clipped(dataset.target, 12), *(f"stage {s['stage']}" for s in stages)]
    caption = f'Each tree adds or subtracts its alpha, and a sum above 0 says "{classes[1]}"'
    return Table([*head, "sum", "vote"], rows, caption=caption, from_end=True)
