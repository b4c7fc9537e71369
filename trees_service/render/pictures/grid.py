"""A grid search as a heat map."""

from itertools import product

from trees_service.protocol.call import Json
from trees_service.render.pictures import svg
from trees_service.render.pictures.chart import tick_labels
from trees_service.render.pictures.scale import Scale
from trees_service.render.pictures.svg import LETTER, WIDTH, Drawing
from trees_service.render.wording import Format, clipped, listed, spelled

_TOP = 20


def heat_map(reply: Json, title: str, shown: Format, higher_wins: bool) -> Drawing:
    """The two settings with most values; each cell has its best score over any others."""
    grid = reply["settings"]["grid"]
    varied = sorted((key for key in grid if len(grid[key]) > 1), key=lambda key: -len(grid[key]))
    across, down = varied[0], varied[1] if len(varied) > 1 else ""
    cells, chosen = _best_by_cell(reply, across, down, higher_wins)
    columns = [spelled(value) for value in grid[across]]
    rows = [clipped(spelled(value), 12) for value in grid.get(down, [""])]

    left = 2 + (6 + LETTER * max(map(len, rows))) * bool(down)
    wide, tall = (WIDTH - 2 - left) / len(columns), min(36, 280 / len(rows))
    bottom, gap = _TOP + tall * len(rows), 0.5 if min(wide, tall) > 8 else 0
    shade = Scale(cells.values(), *((0, 1) if higher_wins else (1, 0)))
    roomy = tall > 14 and max(len(shown(score)) for score in cells.values()) * LETTER + 4 < wide

    def outline(column: int, row: int) -> str:
        x, y = left + column * wide, _TOP + row * tall
        return svg.corners(x + gap, y + gap, x + wide - gap, y + tall - gap)

    shapes = [svg.label(0, 12, down, "title")]
    for (column, row), score in cells.items():
        place = f"{across} {columns[column]}" + f", {down} {rows[row]}" * bool(down)
        shapes.append(svg.box(outline(column, row), "a", f"{place}: {shown(score)}", shade(score)))
        if roomy:
            x, y = left + (column + 0.5) * wide, _TOP + (row + 0.5) * tall + 4
            shapes.append(svg.label(x, y, shown(score), "middle title"))
    shapes.append(svg.shape("path", "line ink", d=outline(*chosen)))
    for row in range(0, len(rows), 1 + int(13 / tall)):
        shapes.append(svg.label(left - 6, _TOP + (row + 0.5) * tall + 4, rows[row], "end"))
    middles = Scale([0, len(columns) - 1], left + wide / 2, WIDTH - 2 - wide / 2)
    shapes += tick_labels(middles, list(enumerate(columns)), bottom + 14)
    shapes.append(svg.label((left + WIDTH) / 2, bottom + 29, across, "middle title"))

    legend = [svg.shade_key(shade(end), shown(end)) for end in sorted({shade.low, shade.high})]
    legend.append((svg.shape("path", "line ink", d=svg.corners(-6, -5, 6, 5)), "chosen"))
    note = f"each cell at its best {listed(varied[2:])}" if varied[2:] else ""
    return Drawing(title, shapes, bottom + 36, legend, note)


def _best_by_cell(
    reply: Json, across: str, down: str, higher_wins: bool
) -> tuple[dict[tuple[int, int], float], tuple[int, int]]:
    """The score of each (column, row) that has one, and the chosen candidate's cell."""
    grid, better = reply["settings"]["grid"], max if higher_wins else min
    # By position, because a setting may list the same value twice.
    choices = (dict(zip(grid, at)) for at in product(*(range(len(v)) for v in grid.values())))
    places = [(choice[across], choice.get(down, 0)) for choice in choices]
    cells: dict[tuple[int, int], float] = {}
    for place, candidate in zip(places, reply["candidates"]):
        if (score := candidate["metricScores"][reply["settings"]["chooseBy"]]) is not None:
            cells[place] = better(score, cells.get(place, score))
    return cells, places[reply["chosen"]["index"]]
