"""What a report is made of. All strings are raw: each format escapes them as it writes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple, ParamSpec

from trees_service.render.wording import (
    UNDEFINED,
    Impurity,
    amount,
    clipped,
    listed,
    percent,
    shortened,
    weighted_count,
)

if TYPE_CHECKING:
    from trees_service.render.branches import Branch
    from trees_service.render.pictures.svg import Drawing, Shape

P = ParamSpec("P")

FEW_CLASSES = 4
MOST_ROWS = 200  # of any table; the JSON reply has the rest


class Paragraph(NamedTuple):
    text: str
    tone: Literal["plain", "lead", "note", "warning"] = "plain"


class Code(NamedTuple):
    """Lines to copy, which are never wrapped."""

    text: str


class Cell(NamedTuple):
    """A table cell with more than text. Only a page shows `bar` and `shade`, each from 0 to 1."""

    text: str
    mark: str = ""
    bar: float | None = None
    shade: float | None = None


Row = Sequence[str | Cell]


class Table(NamedTuple):
    head: Sequence[str]
    rows: Sequence[Row]
    words: Sequence[int] = (0,)  # the columns that hold words; the others hold numbers
    total: int = 0  # the number of rows, if `rows` holds only the first
    text_rows: int = 40  # the most that a terminal gets
    strong: int | None = None  # the row that stands out
    caption: str = ""
    from_end: bool = False  # whether the last columns matter most, so a phone shows those first

    def cells(self, most: int = MOST_ROWS) -> list[list[Cell]]:
        rows = self.rows[:most]
        return [[Cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]

    def remainder(self, most: int = MOST_ROWS) -> str:
        """A line about the rows past the first `most`, if there are any."""
        more = max(self.total, len(self.rows)) - len(self.rows[:most])
        return f"… and {more:,} more in the JSON reply." if more else ""


class Sum(NamedTuple):
    """One figure, with its arithmetic."""

    label: str
    lines: Sequence[str]
    note: str = ""  # where its numbers come from
    taken: bool = False


class Sums(NamedTuple):
    caption: str
    sums: Sequence[Sum]


class Diagram(NamedTuple):
    root: Branch
    target: str
    classes: Sequence[str]
    impurity: Impurity
    draw: Callable[[Branch], Drawing]  # a branch's rows
    legend: Sequence[tuple[Shape, str]]
    value_name: str = "mean"  # of the number that a node holds

    def short_names(self, width: int) -> dict[str, str]:
        names = [branch.fork.name for branch in self.root.walk() if branch.fork]
        return dict(zip(names, shortened(names, width)))

    def outcome(self, leaf: Branch) -> str:
        value = leaf.value if leaf.label is None else shortened(self.classes, 40)[leaf.label]
        is_undefined = leaf.label is None and value == UNDEFINED
        return "no prediction" if is_undefined else f"{clipped(self.target, 20)}: {value}"

    def drawn(self, branch: Branch, width: int = 12) -> str:
        return listed(shortened(branch.drawn, width), 3) if branch.drawn else ""

    def remainder(self) -> str:
        """A line about the splits that are left out, if there are any."""
        if not any(leaf.hidden for leaf in self.root.leaves()):
            return ""
        splits = sum(1 for branch in self.root.walk() if branch.fork)
        return f"The tree is large, so only its weightiest splits are drawn, {splits:,} in all."

    def tally(self, branch: Branch) -> str:
        """Of a few classes, each one's rows; of more, the share of the one that it predicts."""
        if not (branch.counts and branch.rows):
            return "" if branch.weight is None else f"(weight {weighted_count(branch.weight)})"
        if len(branch.counts) > FEW_CLASSES:
            return f"({percent(branch.share())} of one class)"
        return f"({' + '.join(map(amount, branch.counts))})"


class Picture(NamedTuple):
    """A figure that is drawn only if a page asks for it."""

    draw: Callable[[], Drawing]


def picture(draw: Callable[P, Drawing], *args: P.args, **keys: P.kwargs) -> Picture:
    return Picture(partial(draw, *args, **keys))


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]
    folded: bool = False  # on a page
    in_text: bool = True
    on_page: bool = True


Block = Paragraph | Code | Table | Sums | Diagram | Picture | Section


class Report(NamedTuple):
    title: str  # a page's heading; text starts with the first block
    blocks: Sequence[Block]
