"""Every split that a node could have taken, as curves and as a table."""

from trees_service.protocol.call import Json
from trees_service.render.blocks import MOST_ROWS, Block, Cell, Row, Section, Table, picture
from trees_service.render.branches import Branch
from trees_service.render.dataset import ExactDataset
from trees_service.render.exact_tree import after_split, impurity_of
from trees_service.render.pictures import nodes
from trees_service.render.wording import amount, number


def every_candidate(
    dataset: ExactDataset, branch: Branch, in_text: bool, folded: bool, has_curves: bool
) -> list[Section]:
    """Nothing, unless some feature has more splits than the one whose sum is written out."""
    found = [one for one in branch.node.get("candidates", ()) if not one.get("children")]
    if len(found) == len({one["feature"] for one in found}):
        return []
    blocks: list[Block] = [_table(dataset, found, branch.node["split"])]
    if has_curves and nodes.curves_of(branch):
        blocks.insert(0, picture(nodes.gain_curves, dataset, branch))
    return [Section(f"Every candidate at {branch.id}", blocks, folded, in_text)]


def _table(dataset: ExactDataset, found: list[Json], taken: Json | None) -> Table:
    def side(stats: Json) -> list[str]:
        counts = stats["counts"] if 0 < len(dataset.classes) <= 3 else [stats["n"]]
        return [" + ".join(map(amount, counts)), number(impurity_of(stats))]

    total, caption, impurity = len(found), "", dataset.impurity
    if total > MOST_ROWS:
        found, caption = sorted(found, key=lambda one: -one["gain"])[:MOST_ROWS], "The best first"
    extra = {"split info": "splitInformation"} if "splitInformation" in found[0] else {}
    extra |= {} if dataset.criterion == "stump" else {impurity.gain: "gain"}
    rows: list[Row] = []
    for one in found:
        *figures, last = map(number, [after_split(one), *(one[key] for key in extra.values())])
        sides = *side(one["left"]), *side(one["right"])
        rows.append([dataset.test(one), *sides, *figures, Cell(last, "*" * (one == taken))])
    size = "weight" if dataset.has_weights and 0 < len(dataset.classes) <= 3 else "rows"
    both = "added" if dataset.criterion == "newton" else "weighted"
    head = ["split", f"left {size}", impurity.short, f"right {size}", impurity.short, both, *extra]
    best = found.index(taken) if taken in found else None
    return Table(head, rows, total=total, strong=best, caption=caption, from_end=True)
