"""What the reports on bagging and on both kinds of boosting share."""

from collections.abc import Callable, Iterator, Sequence

from trees_service.protocol import limits
from trees_service.render.blocks import Block, Paragraph, Section, Table
from trees_service.render.branches import Branch
from trees_service.render.dataset import ExactDataset
from trees_service.render.reports.trees import diagram
from trees_service.render.reports.working import working
from trees_service.render.wording import counted

# Trees are shown in full while their rows add up to no more. A short table's always do.
_MOST_ROWS = limits.ROWS * limits.NAMED_TREES
_FEWEST_TREES = 3
_COLUMNS_IN_A_BAND = limits.TREES


def shown_count(dataset: ExactDataset, trees: int) -> int:
    return min(trees, max(_FEWEST_TREES, _MOST_ROWS // max(len(dataset.points), 1)))


def member_sections(
    dataset: ExactDataset, trees: int, section: Callable[[int], Section]
) -> Iterator[Section]:
    """The `section` for each tree's place, as far as there is room. Only the first is open."""
    shown = shown_count(dataset, trees)
    for place in range(shown):
        yield section(place)._replace(folded=place > 0)
    if shown < trees:
        text = (
            f"With so many rows, only the first {shown} of the {counted(trees, 'tree')} are shown."
        )
        yield Section("The other trees", [Paragraph(f"{text} The JSON reply has all.", "note")])


def tree_blocks(dataset: ExactDataset, root: Branch, place: int, trees: int) -> list[Block]:
    """One of so many trees, and its working."""
    steps = working(dataset, root, shown_count(dataset, trees), is_first=not place)
    return [diagram(dataset, root, limits.ROWS), *steps]


def in_bands(table: Table, before: int, after: int) -> Iterator[Table]:
    """A table with a column for each tree, in parts that fit a page.

    Each repeats the columns `before` those, and the last ends with the columns `after` them.
    """
    end = len(table.head) - after
    starts = range(before, max(end, before + 1), _COLUMNS_IN_A_BAND)
    for start, stop in zip(starts, [*starts[1:], len(table.head)]):
        kept: Sequence[int] = [*range(before), *range(start, stop)]
        yield table._replace(
            head=[table.head[column] for column in kept],
            rows=[[row[column] for column in kept] for row in table.rows],
            caption=table.caption if start == before else "Continued",
        )
