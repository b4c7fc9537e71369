"""Shapes and figures. A shape's `style` is its CSS classes, so colours follow the page's theme."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from trees_service.render.escaping import printable
from trees_service.render.wording import shortened, width_of

WIDTH = 340  # of a figure: it fits a phone at full size
CARD_WIDTH = 116  # of the picture on a node
_COLOURS = "abcdefghij"
COLOURS = len(_COLOURS)
LETTER = 6.6  # the width of a character in a label, generously

Spot = tuple[float, float]

_TRIANGLE = (0, -1.2), (1.2, 0.96), (-1.2, 0.96)
_SQUARE = (-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)
_DIAMOND = (0, -1.3), (1.2, 0), (0, 1.3), (-1.2, 0)
_WEDGE = (0, 1.2), (1.2, -0.96), (-1.2, -0.96)
_CORNERS: dict[str, Sequence[Spot]] = dict(
    zip("bcdeghij", (_TRIANGLE, _SQUARE, _DIAMOND, _WEDGE) * 2)
)


class Shape(NamedTuple):
    tag: str
    attributes: dict[str, str]
    text: str = ""
    tip: str = ""


class Drawing(NamedTuple):
    title: str
    shapes: Sequence[Shape]
    height: float
    legend: Sequence[tuple[Shape, str]] = ()  # each shape is drawn around (0, 0)
    note: str = ""
    width: float = WIDTH


def shape(tag: str, style: str, text: str = "", tip: str = "", **attributes: float | str) -> Shape:
    written = {k: v if isinstance(v, str) else f"{round(v, 1):g}" for k, v in attributes.items()}
    return Shape(tag, {"class": style, **written}, text, tip)


def label(x: float, y: float, text: str, style: str = "middle") -> Shape:
    return shape("text", style, text, x=x, y=y)


def label_width(text: str) -> float:
    """About how many pixels a label takes, whatever the reader's font."""
    return LETTER * (
        width_of(text) + sum(0.7 if c in "MWmw@%" else 0.2 * c.isupper() for c in text)
    )


def colour(place: int) -> str:
    """The style of a class."""
    return _COLOURS[place] if place < COLOURS else "faint"


def all_fitted(names: Sequence[str], room: float) -> list[str]:
    """Users' names, clipped to `room` pixels, and still distinct."""
    names = list(map(printable, names))
    for size in range(max(int(room / LETTER), 4), 3, -1):
        if max(map(label_width, texts := shortened(names, size)), default=0) <= room:
            break
    return texts


def fitted(name: str, room: float) -> str:
    return all_fitted([name], room)[0]


def trail(spots: Iterable[Spot]) -> str:
    """Path data through these spots."""
    return "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in spots)


def line(spots: Iterable[Spot], style: str) -> Shape:
    return shape("path", f"line {style}", d=trail(spots))


def corners(left: float, top: float, right: float, bottom: float) -> str:
    return f"M{left:.1f},{top:.1f}H{right:.1f}V{bottom:.1f}H{left:.1f}Z"


def box(outline: str, style: str, tip: str = "", shade: float | None = None) -> Shape:
    """An area. `shade`, from 0 to 1, is how strongly it is filled; text stays legible on it."""
    opacity = {} if shade is None else {"fill-opacity": f"{0.06 + 0.6 * shade:.3f}"}
    return shape("path", f"area {style}", "", tip, d=outline, **opacity)


def marker(x: float, y: float, style: str, tip: str = "", size: float = 4) -> Shape:
    """A dot. Series differ in shape too, so that colour alone never tells the first five apart."""
    if style not in _CORNERS:
        return shape("circle", f"dot {style}", tip=tip, cx=x, cy=y, r=size)
    outline = trail((x + size * across, y + size * down) for across, down in _CORNERS[style])
    return shape("path", f"dot {style}", tip=tip, d=outline + "Z")


def dot_key(style: str, meaning: str) -> tuple[Shape, str]:
    return marker(0, 0, style), meaning


def line_key(style: str, meaning: str) -> tuple[Shape, str]:
    return line([(-8, 0), (8, 0)], style), meaning


def shade_key(shade: float, meaning: str) -> tuple[Shape, str]:
    return box(corners(-7, -6, 7, 6), "a", shade=shade), meaning
