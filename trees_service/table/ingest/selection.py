"""Which columns a request's models learn from."""

from contextlib import suppress
from typing import NamedTuple

from trees_service.protocol.columns import ID_NAME
from trees_service.protocol.errors import InvalidRequest, InvalidTable, pointer, quoted
from trees_service.table.arrays import Integers
from trees_service.table.contract.requests import ExperimentRequest, FitRequest
from trees_service.table.ingest.columns import (
    ROW_COUNTER,
    FeatureColumn,
    as_feature,
    read_column,
)
from trees_service.table.ingest.reading.cells import Cells
from trees_service.table.ingest.reading.table import Column, folded


class Selection(NamedTuple):
    features: list[FeatureColumn]
    left_out: dict[str, str]  # why, for each other column that was considered
    read: dict[str, FeatureColumn]  # all that were read, used or not


def select_features(
    request: ExperimentRequest | FitRequest, cells: Cells, target: Column, train: Integers
) -> Selection:
    """The first of tied features wins. So they go by name, and the file's order changes nothing."""
    table = cells.table

    def named(key: str, names: list[str]) -> list[Column]:
        return [table.column(name, pointer(key, index)) for index, name in enumerate(names)]

    asked, ignored = named("features", request.features or []), named("ignore", request.ignore)
    roles = {target: "the target"}
    for key, role in ("column", "the split"), ("group", "the split's group"):
        if (name := getattr(request.split, key, None)) is not None:
            roles[table.column(name, f"/split/{key}")] = role
    for key in ("weights", "exposure"):
        if (name := getattr(request, key)) is not None:
            roles[table.column(name, f"/{key}")] = f"the {key}"
    for index, column in enumerate(asked):
        if column in roles:
            message = f"{quoted(column.name)} is {roles[column]}, so it cannot be a feature."
            raise InvalidRequest(message, pointer("features", index))

    by_name = sorted(table.columns, key=lambda column: (folded(column.name), column.name))
    found: dict[str, FeatureColumn | str] = {}
    read = {}
    for column in dict.fromkeys(by_name if request.features is None else asked):
        if column in ignored:
            found[column.name] = "ignored"
        elif column not in roles:
            read[column.name] = read_column(cells, column)
            found[column.name] = as_feature(read[column.name], train)
    usable = [entry for entry in found.values() if isinstance(entry, FeatureColumn)]
    # A doubt yields to the user's own choice; and a lone count, such as a year, must be meant.
    lone_count = [entry.doubt for entry in usable] == [ROW_COUNTER]
    if not (asked or (lone_count and not ID_NAME.search(usable[0].name))):
        usable = [entry for entry in usable if not entry.doubt]
    kept = {entry.name for entry in usable}
    left_out = {
        name: entry if isinstance(entry, str) else entry.doubt
        for name, entry in found.items()
        if name not in kept
    }
    if not usable:
        reasons = [f"{quoted(name)} is {why}" for name, why in left_out.items()][:8]
        has_doubts = any(isinstance(entry, FeatureColumn) for entry in found.values())
        raise InvalidTable(
            "; ".join(["No column is left to learn from", *reasons]) + ".",
            "/table",
            advice="To use one anyway, name it in {features}." * has_doubts,
        )
    return Selection(usable, left_out, read)


def other_columns(
    cells: Cells, selection: Selection, target: Column, rows: Integers, reads_more: bool
) -> list[FeatureColumn]:
    """Those that are no features but can be read. One may still say who was measured, or when.

    Unless it `reads_more`, it passes over the columns that the request's `features` do not name.
    """
    used, found = {target.name, *(feature.name for feature in selection.features)}, []
    for column in cells.table.columns:
        is_offered = reads_more or column.name in selection.left_out
        if is_offered and column.name not in used and not column.is_long_text:
            with suppress(InvalidTable):
                read = selection.read.get(column.name) or read_column(cells, column)
                if not isinstance(as_feature(read, rows), str):
                    found.append(read)
    return found
