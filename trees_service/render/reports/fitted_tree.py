"""The part of a report on `fit` that shows a single tree."""

from collections.abc import Iterator
from functools import partial

from trees_service.protocol.call import Json
from trees_service.render import table_tree
from trees_service.render.blocks import Block, Diagram, Paragraph, Row, Section, Table, picture
from trees_service.render.branches import Branch, trimmed
from trees_service.render.date_parts import feature_name
from trees_service.render.pictures import pruning as drawn
from trees_service.render.pictures import summaries
from trees_service.render.rules import rules_table
from trees_service.render.wording import IMPURITIES, counted, distinctly, number

_RIVALS_IN_TEXT = 12


def shown_tree(reply: Json) -> Iterator[Block]:
    classes, target = table_tree.class_names(reply["model"]), reply["data"]["target"]
    root = trimmed(table_tree.root_branch(reply["tree"], classes))
    impurity = IMPURITIES[reply["settings"]["model"].get("criterion", "sse")]
    if root.weight is not None:
        impurity = impurity._replace(sides="weighted by the rows' weights")
    model, draw = reply["model"], partial(summaries.summary, root, classes)
    is_held = any("monotone" in feature for feature in model["features"])
    value_name = "rate" if "exposure" in model else "value" if is_held else "mean"
    target = value_name if "exposure" in model else target
    legend = summaries.legend(classes, value_name)
    yield Diagram(root, target, classes, impurity, draw, legend, value_name)
    if root.weight is not None:
        what = (
            "Counts and shares are by weight" if classes else "A node's weight is its rows' total"
        )
        what += ", exposure included" * ("exposure" in model)
        yield Paragraph(f"{what}, where the mean row has 1.", "note")
    if is_held:
        usual = "commonest class" if classes else "mean"
        yield Paragraph(f"To stay monotone, a node may depart from its rows' {usual}.", "note")
    if root.children:
        side = "larger" if root.weight is None else "heavier"
        text = f"Unless named, missing cells and new levels go to the {side} side, or the first."
        yield Paragraph(text, "note")
    yield Section("Rules", [rules_table([("", root)], target)])
    if rivals := list(_rivals(root)):
        table = Table(["node", "split", "gain", ""], rivals, (0, 1, 3), text_rows=_RIVALS_IN_TEXT)
        yield Section("Each split's rivals", [table], folded=len(rivals) > _RIVALS_IN_TEXT)
    if len(reply["pruning"]) > 1:
        yield Section(
            "Pruning, by cross-validation", list(_pruning(reply["pruning"], bool(classes)))
        )


def _rivals(root: Branch) -> Iterator[Row]:
    for branch in sorted(root.walk(), key=lambda branch: -branch.size):
        taken = branch.node["split"]
        for split in [taken, *taken["rivals"]] if branch.fork and taken["rivals"] else ():
            note = "but by sorting levels, which fits noise" * (
                split["gain"] > taken["gain"] * (1 + 1e-9)
            )
            test = f"{feature_name(split)} {table_tree.fork_of(split).tests(6)[0]}"
            yield [
                branch.id * (split is taken),
                test,
                number(split["gain"]),
                "taken" if split is taken else note,
            ]


def _pruning(steps: list[Json], classifies: bool) -> Iterator[Block]:
    error = distinctly(step["error"] for step in steps if step["chosen"] or step["leaves"] == 1)
    steps = steps[::-1]
    chosen = next(place for place, step in enumerate(steps) if step["chosen"])
    rows = [
        [
            f"{s['leaves']:,}",
            number(s["alpha"]),
            error(s["trainError"]),
            error(s["error"]),
            "chosen" * s["chosen"],
        ]
        for s in steps
    ]
    yield Paragraph(
        f"Grown to {counted(steps[-1]['leaves'], 'leaf', 'leaves')}, and cut back to the size with "
        f"the least mean squared error{' of class shares' * classifies} on rows that were held out."
    )
    yield picture(drawn.pruning_curve, steps)
    head = ["leaves", "from alpha", "training", "held out", ""]
    yield Table(head, rows, (4,), strong=chosen, text_rows=max(chosen + 3, 8))
