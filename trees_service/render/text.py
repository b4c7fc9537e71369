"""A report as lines for a terminal."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from textwrap import wrap

from trees_service.protocol.call import Json
from trees_service.render.blocks import (
    FEW_CLASSES,
    Block,
    Cell,
    Code,
    Diagram,
    Paragraph,
    Report,
    Row,
    Section,
    Sums,
    Table,
)
from trees_service.render.branches import Branch
from trees_service.render.escaping import in_order, printable
from trees_service.render.reports import report_for
from trees_service.render.wording import (
    amount,
    class_titles,
    clipped,
    number,
    percent,
    shortened,
    weighted_count,
    width_of,
)

_WIDTH = 100
_NARROWEST = 14  # that a column of words is wrapped to
_LONGEST_NAME = 28  # that a tree never clips
_GAP = "  "


def as_text(request: Json, reply: Json) -> str:
    """`reply` to `request` for a person to read, with no newline at the end."""
    return text_of(report_for(request, reply))


def text_of(report: Report) -> str:
    return "\n".join(_lines(report.blocks))


def _lines(blocks: Iterable[Block]) -> list[str]:
    """Blocks with a blank line between them, except before a paragraph that follows on."""
    lines: list[str] = []
    for block in blocks:
        more = _block(block)
        more = more if isinstance(block, Code | Section) else list(map(in_order, more))
        if lines and more and not isinstance(block, Paragraph | Code):
            lines.append("")
        lines += more
    return lines


def _block(block: Block) -> list[str]:
    if isinstance(block, Paragraph):
        return _wrapped(("Warning: " if block.tone == "warning" else "") + block.text, _WIDTH)
    if isinstance(block, Code):
        return ["  " + printable(line) for line in block.text.split("\n")]
    if isinstance(block, Table):
        return _table(block, _WIDTH)
    if isinstance(block, Sums):
        return _sums(block)
    if isinstance(block, Diagram):
        return _tree(block)
    if isinstance(block, Section) and block.in_text and (body := _lines(block.blocks)):
        return [*_wrapped(block.title, _WIDTH), *body] if block.title else body
    return []


def _wrapped(text: str, width: int) -> list[str]:
    text = printable(text)
    if width_of(text) <= width:
        return [text]
    # `wrap` counts characters, and some take two columns.
    for characters in range(width, width // 2 - 1, -1):
        lines = wrap(text, characters, break_on_hyphens=False) or [""]
        if max(map(width_of, lines)) <= width:
            break
    return lines


def _table(table: Table, room: int | None) -> list[str]:
    """Aligned columns. Those of words wrap, the widest first, until the table fits `room`."""
    rows = [[Cell(title) for title in table.head], *table.cells(table.text_rows)]
    columns = []
    for column in zip(*rows):
        slot = max(len(cell.mark) for cell in column)  # keeps marked digits in line
        columns.append([printable(cell.text) + cell.mark.ljust(slot) for cell in column])
    widths = [max(map(width_of, column)) for column in columns]
    while room and table.words and sum(widths) + len(_GAP) * (len(widths) - 1) > room:
        widest = max(table.words, key=widths.__getitem__)
        if widths[widest] <= _NARROWEST:
            break
        widths[widest] -= 1

    def padded(index: int, text: str) -> str:
        padding = " " * (widths[index] - width_of(text))
        return text + padding if index in table.words else padding + text

    lines = _wrapped(table.caption, _WIDTH) if table.caption else []
    for row in zip(*columns):
        for parts in zip_longest(*map(_wrapped, row, widths), fillvalue=""):
            lines.append(_GAP.join(padded(*part) for part in enumerate(parts)).rstrip())
    remainder = table.remainder(table.text_rows)
    return [*lines, remainder] if remainder else lines


def _sums(block: Sums) -> list[str]:
    """Each label has its lines beside it, and then its note."""
    labels = [printable(one.label) + " *" * one.taken for one in block.sums]
    width = min(max(map(width_of, labels), default=0), _LONGEST_NAME)
    lines = _wrapped(block.caption, _WIDTH) if block.caption else []
    for label, one in zip(labels, block.sums):
        texts = [*one.lines, *[one.note] * bool(one.note)]
        beside = [line for text in texts for line in _wrapped(text, _WIDTH - width - 2 * len(_GAP))]
        for left, right in zip_longest(_wrapped(label, width), beside, fillvalue=""):
            lines.append(f"{_GAP}{left}{' ' * (width - width_of(left))}{_GAP}{right}".rstrip())
    return lines


def _tree(diagram: Diagram) -> list[str]:
    """Its lines cannot wrap, so very long names are clipped until they fit."""
    forks = [branch.fork for branch in diagram.root.walk() if branch.fork]
    names = [name for fork in forks for name in (fork.name, *fork.levels())]
    is_long = max(map(len, names), default=0) > _LONGEST_NAME
    for width in (40, 20, 12, 8) if is_long else (_LONGEST_NAME,):
        lines = _table(_tree_table(diagram, width), None)
        if max(map(width_of, lines)) <= _WIDTH:
            break
    key = f"sides: their {diagram.impurity.name}, {diagram.impurity.sides}."
    return lines + list(filter(None, [key * bool(diagram.root.children), diagram.remainder()]))


def _tree_table(diagram: Diagram, width: int) -> Table:
    names, classes = diagram.short_names(width), shortened(diagram.classes, max(width * 2 // 3, 6))
    is_few = len(classes) <= FEW_CLASSES

    has_draws = bool(diagram.root.drawn)
    # The counts of a few classes are weights already.
    has_weights = diagram.root.weight is not None and not (classes and is_few)

    def rows(branch: Branch, label: str, indent: str) -> Iterator[Row]:
        counts, fork = branch.counts or [], branch.fork
        tally = list(map(amount, counts)) if is_few else [percent(branch.share())]
        weight = [weighted_count(branch.size)] * has_weights
        start = [label, branch.id, f"{branch.rows:,}", *weight, *tally, number(branch.impurity)]
        drew = [diagram.drawn(branch, min(width, 12))] * has_draws
        if not fork:
            value = branch.value if branch.label is None else classes[branch.label]
            yield [*start, "", "", value, *drew, branch.ending() + " ← probe" * branch.probed]
            return
        value = branch.value * (not counts)
        yield [*start, number(fork.weighted), number(fork.gain), value, *drew, ""]
        for child, test in zip(branch.children, fork.tests(width=width)):
            corner, below = ("└─ ", "   ") if child is branch.children[-1] else ("├─ ", "│  ")
            test = test if test[0] in "<>=" else clipped(test, 2 * width)
            yield from rows(child, f"{indent}{corner}{names[fork.name]} {test}", indent + below)

    body, impurity = list(rows(diagram.root, "all rows", "")), diagram.impurity
    counts = class_titles(classes, width) if is_few else ["share"]
    head = [
        "",
        "node",
        "rows",
        *["weight"] * has_weights,
        *counts,
        impurity.short,
        "sides",
        impurity.gain,
    ]
    head.append(clipped(diagram.target, max(width // 2, 8)))
    notes = [*["drew"] * has_draws, "stopped" * any(row[-1] for row in body)]
    words = (0, 1, *range(len(head), len(head) + len(notes)))
    return Table([*head, *notes], body, words, text_rows=len(body))
