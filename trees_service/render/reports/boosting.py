"""The report on `boosting`."""

from collections.abc import Iterator, Sequence
from math import isfinite

from trees_service.protocol.call import Json
from trees_service.protocol.errors import quoted
from trees_service.render.arithmetic import (
    MOST_TERMS,
    added,
    bracketed,
    equation,
    to_places,
    weighed,
)
from trees_service.render.blocks import (
    Block,
    Paragraph,
    Report,
    Section,
    Sum,
    Sums,
    Table,
    picture,
)
from trees_service.render.branches import MOST_LEAVES, Branch
from trees_service.render.dataset import ExactDataset, Point
from trees_service.render.exact_tree import points_at, root_branch, weight_of
from trees_service.render.pictures import curves
from trees_service.render.reports.ensembles import in_bands, member_sections, tree_blocks
from trees_service.render.reports.gains import with_l2
from trees_service.render.reports.optional_sections import optional_sections
from trees_service.render.reports.regions import after_stage, probability
from trees_service.render.reports.registry import register
from trees_service.render.reports.trees import lead_paragraphs
from trees_service.render.wording import (
    amount,
    clipped,
    counted,
    distinctly,
    in_full,
    number,
    rows_named,
    shortened,
)


@register
def boosting(request: Json, reply: Json) -> Report:
    dataset = ExactDataset(request)
    summary = f"{counted(len(reply['stages']), 'boosting stage')} on {dataset.size()}"
    if reply["baseline"] is None:
        empty = lead_paragraphs(dataset, f"{summary}. {reply['loss']['reason']}")
        return Report("Boosting", [*empty, *optional_sections(dataset, reply, [])])
    model = _Boosted(dataset, reply)
    trees = [(f"stage{place}", root) for place, root in enumerate(model.roots, 1)]
    stages = list(member_sections(dataset, len(trees), model.stage))
    return Report(
        "Boosting",
        [*model.overview(summary), *optional_sections(dataset, reply, trees, stages, model.leaves)],
    )


class _Boosted:
    def __init__(self, dataset: ExactDataset, reply: Json) -> None:
        self._dataset, self._reply, self._stages = dataset, reply, reply["stages"]
        self._is_log = dataset.request.loss == "log"
        self._losses = [*(stage["lossBefore"] for stage in self._stages), reply["loss"]["value"]]
        self._loss = distinctly(self._losses)
        self._value = distinctly([*reply["predictions"], *(point.y for point in dataset.points)])
        self._weight = sum(point.weight for point in dataset.points)
        # Otherwise a leaf is not its rows' mean residual.
        self.leaves = "value" if self._is_log or dataset.request.l2 else "residual"
        self._fitted_to = [dataset.with_numbers(self.leaves, s["residuals"]) for s in self._stages]
        for own in self._fitted_to if dataset.request.method == "newton" else ():
            own.criterion = "newton"
        self.roots = [root_branch(s["tree"], own) for s, own in zip(self._stages, self._fitted_to)]

    def overview(self, summary: str) -> Iterator[Block]:
        dataset, losses, request = self._dataset, self._losses, self._dataset.request
        origin = "the log-odds, " if self._is_log else "the mean, "
        yield from lead_paragraphs(
            dataset,
            f"{summary}, at rate {in_full(request.rate)} from {origin * (request.start is None)}"
            f"{self._value(self._reply['baseline'])}. "
            f"Loss {' → '.join(map(self._loss, losses[:1] + losses[1:][-1:]))} "
            f"({'the mean log loss' if self._is_log else 'half the mean squared error'}).",
        )
        if self._is_log:
            no, yes = map(quoted, dataset.classes)
            text = f"Class 0 is {no} and class 1 is {yes}. Predictions are the log-odds of {yes}"
            yield Paragraph(f"{text}, and p is its probability.", "note")
        yield Sums("The start", list(self._start()))
        curve = [picture(curves.progress, list(enumerate(losses)), "stage", "loss")]
        yield Section("", [*curve * bool(self._stages), *in_bands(self._predictions(), 3, 1)])

    def _start(self) -> Iterator[Sum]:
        points, start = self._dataset.points, self._reply["baseline"]
        name, shown = "log-odds" if self._is_log else "mean", self._value(start)
        if self._dataset.request.start is not None:
            yield Sum("start", [shown], "as it was given")
        elif self._is_log:
            no, yes = (amount(sum(p.weight for p in points if p.y == y)) for y in (0, 1))
            yield Sum(name, [equation(f"ln({yes} / {no})", shown)])
        else:
            sides = _quotients(points, start * self._weight, [amount(self._weight)] * 2)
            yield Sum(name, [equation(*sides, shown)])
        if self._is_log:
            chance = f"1 / (1 + exp({added([number(-start)])}))"
            yield Sum("p", [equation(chance, number(probability(start)))])

    def _targets(self) -> list[str]:
        classes = shortened(self._dataset.classes, 12)
        return [classes[int(p.y)] if classes else self._value(p.y) for p in self._dataset.points]

    def _predictions(self) -> Table:
        dataset, reply = self._dataset, self._reply
        steps = [[reply["baseline"]] * len(dataset.points), *(s["after"] for s in self._stages)]
        last = reply.get("probabilities") or [
            point.y - guess for point, guess in zip(dataset.points, steps[-1])
        ]
        head = ["row", clipped(dataset.target, 12), "start"]
        head += [
            *(f"stage {s['stage']}" for s in self._stages),
            "p" if self._is_log else "residual",
        ]
        rows = [
            [point.id, y, *map(self._value, guesses), number(end)]
            for point, y, guesses, end in zip(dataset.points, self._targets(), zip(*steps), last)
        ]
        return Table(head, rows, caption="Predictions after each stage", from_end=True)

    def stage(self, place: int) -> Section:
        stage, own, root = self._stages[place], self._fitted_to[place], self.roots[place]
        # One scale for all stages shows the residuals shrink.
        extent = [y for other in self._stages for y in other["residuals"]]
        blocks: list[Block] = [
            *tree_blocks(own, root, place, len(self._stages)),
            *self._leaf_sums(own, root),
            self._update(stage),
            Sums("", [self._loss_after(stage)]),
            # With log loss the leaves are not on the residuals' scale.
            *[picture(curves.residuals, own, root, stage["fitted"], extent)] * (not self._is_log),
            *after_stage(self._dataset, self._reply, place, "The model after this stage"),
        ]
        change = f"loss {self._loss(stage['lossBefore'])} → {self._loss(stage['lossAfter'])}"
        return Section(f"Stage {stage['stage']}, fitted to the residuals: {change}", blocks)

    def _leaf_sums(self, own: ExactDataset, root: Branch) -> Iterator[Block]:
        leaves, l2 = [leaf for leaf in root.leaves() if leaf.rows], own.request.l2
        hessians = "their p(1 − p)" if self._is_log else "their weights"
        caption = (
            f"A leaf holds G / (H + λ): G adds up its rows' residuals, H "
            f"{hessians if self._is_log or own.has_weights else 'counts them'}, "
            f"and λ is {in_full(l2)}"
        )
        yield Sums(caption, [self._leaf(own, leaf) for leaf in leaves[: MOST_LEAVES // 2]])
        if (more := len(leaves) - MOST_LEAVES // 2) > 0:
            yield Paragraph(f"… and {more:,} more in the JSON reply.", "note")

    def _leaf(self, own: ExactDataset, leaf: Branch) -> Sum:
        stats, points = leaf.node["stats"], points_at(leaf, own)
        total = stats.get("residualSum", stats["value"] * stats["n"])
        each = whole = number(stats.get("hessianSum", weight_of(stats)), 5)
        if self._is_log:  # a residual's size is p or 1 − p
            each = added([weighed(p.weight, number(_hessian(p.y))) for p in points])
        sides = _quotients(points, total, [with_l2(each, own), with_l2(whole, own)])
        rows = rows_named([point.id for point in points], MOST_TERMS)
        return Sum(leaf.id, [equation(*sides, leaf.value)], rows)

    def _update(self, stage: Json) -> Table:
        dataset, value, rate = self._dataset, self._value, self._dataset.request.rate
        residuals, fitted = stage["residuals"], stage["fitted"]
        columns = {"before": list(map(value, stage["before"]))}
        if self._is_log:
            columns = {"class": [number(point.y) for point in dataset.points]} | columns
            columns["p"] = [number(probability(score)) for score in stage["before"]]
        columns["residual"] = list(map(number, residuals))
        if self._is_log:
            columns["p(1 − p)"] = [number(_hessian(residual)) for residual in residuals]
        if dataset.has_weights:
            columns["weight"] = [number(point.weight) for point in dataset.points]
        columns["fitted"] = list(map(number, fitted))
        columns[f"× {in_full(rate)}"] = [number(rate * fit) for fit in fitted]
        columns["after"] = list(map(value, stage["after"]))
        if self._is_log:
            columns["new p"] = list(map(number, stage["probabilities"]))
        rows = list(zip((point.id for point in dataset.points), *columns.values()))
        return Table(["row", *columns], rows, caption="The update")

    def _loss_after(self, stage: Json) -> Sum:
        loss, weight = stage["lossAfter"], self._weight
        total = loss * weight * (1 if self._is_log else 2)
        mean = f"{'' if self._is_log else '½ × '}{number(total)} / {amount(weight)}"
        terms = "−ln(the new probability of its own class)" if self._is_log else "new residual²"
        note = f"{number(total)} adds up each row's {terms}"
        if not isfinite(total):
            mean = note = ""
        return Sum("loss", [equation(mean, self._loss(loss))], note)


def _hessian(residual: float) -> float:
    return abs(residual) * (1 - abs(residual))


def _quotients(points: Sequence[Point], total: float, divisors: Sequence[str]) -> list[str]:
    """The rows' targets over the first divisor, if they are few; their total over the second."""
    if not isfinite(total):
        return []
    shown = to_places((point.y for point in points), total / sum(p.weight for p in points) / 100)
    terms = added([weighed(point.weight, shown(point.y)) for point in points])
    sides = [f"{bracketed(terms)} / {divisors[0]}", f"{number(total, 5)} / {divisors[1]}"]
    return sides if 1 < len(points) <= MOST_TERMS else sides[1:]
