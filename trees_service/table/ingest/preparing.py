"""From a request to a `Dataset`: which column has which role, and how the rows are divided."""

from collections.abc import Collection

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.errors import InvalidRequest, InvalidTable, pointer, quoted
from trees_service.table.arrays import Integers
from trees_service.table.contract.format3 import StoredExposure
from trees_service.table.contract.refusing import refuse_over
from trees_service.table.contract.requests import (
    NUMBER_METRICS,
    CompareRequest,
    ExperimentRequest,
    FitRequest,
)
from trees_service.table.contract.specs import LossName
from trees_service.table.contract.splits import SplitSettings
from trees_service.table.core.encoder import Binning
from trees_service.table.core.folds import Dependence
from trees_service.table.ingest import partition
from trees_service.table.ingest.column_reports import column_reports
from trees_service.table.ingest.dataset import Dataset, check_splits
from trees_service.table.ingest.dependence import named_dependence
from trees_service.table.ingest.partition import NO_ROWS, RowSplit
from trees_service.table.ingest.reading.cells import Cells
from trees_service.table.ingest.reading.source import convert_ahead, give_back_memory, open_cells
from trees_service.table.ingest.reading.table import Column
from trees_service.table.ingest.reading.totals import refuse_totals
from trees_service.table.ingest.selection import Selection, other_columns, select_features
from trees_service.table.ingest.target import Target, number_reading, read_target
from trees_service.table.ingest.weighting import read_weighting
from trees_service.table.workers import Workers


def read_dataset(
    request: ExperimentRequest | FitRequest,
    workers: Workers,
    losses: Collection[str] = (),
    cells: Cells | None = None,
) -> Dataset:
    """`losses` are those that the request's models name."""
    cells = cells or open_cells(request)
    table = cells.table
    target_column = table.column(request.target, "/target")
    refuse_totals(cells, target_column)
    target = read_target(
        cells, target_column, _task(request, losses, cells, target_column), request.positive
    )
    things = "probabilities (rows × classes)"
    refuse_over(table.rows * len(target.labels), limits.TABLE_CELLS, things)
    weights_column, exposure_column = (
        _amounts_column(cells, key, getattr(request, key), target_column)
        for key in ("weights", "exposure")
    )
    _check_numbers(request, losses, cells, target_column, target)
    weights, exposure, is_counted = read_weighting(
        cells, target.values, weights_column, exposure_column
    )
    rows, untargeted = is_counted.nonzero()[0], int(np.isnan(target.values).sum())
    if not np.ptp(target.values.take(rows)) and exposure is None:
        problem = f"The target {quoted(target.name)} is constant in the rows that have a weight."
        raise InvalidTable(problem, "/target")
    if request.features is None:
        convert_ahead(cells, table.columns, workers)
    dependence = named_dependence(cells, request.split, target_column, rows)
    division, splits = _divided(request, cells, target, rows, dependence)
    check_splits(splits if division else [], target)

    # Every row trains in some fold, so then all of them say what a column is.
    train = np.sort(splits[0].train) if len(splits) == 1 else rows
    target.make_rare_class_positive(train, weights)
    selection = select_features(request, cells, target_column, train)
    others = other_columns(
        cells, selection, target_column, rows, isinstance(request, CompareRequest)
    )
    roles = {"weights": weights_column, "exposure": exposure_column}
    roles_by_name = {column.name: role for role, column in roles.items() if column}
    data = Dataset(
        target,
        weights,
        exposure,
        weights_column.name if weights_column else None,
        _exposure_reading(cells, exposure_column) if exposure_column else None,
        rows,
        untargeted,
        table.empty_rows,
        table.place,
        selection.features,
        _directions(request, cells, selection, target, roles_by_name),
        Binning(request.binning, request.max_thresholds),
        _usual_loss(request),
        selection.left_out,
        [column for column in others if column.name not in roles_by_name],
        column_reports(cells, selection, target.column, roles_by_name),
        table.notes,
        dependence,
        division,
        getattr(request.split, "is_open", False),
        splits,
    )
    # A large table's text outweighs its numbers.
    del cells, table, target_column, weights_column, exposure_column, roles, selection
    give_back_memory(request)
    return data


def _task(
    request: ExperimentRequest | FitRequest, losses: Collection[str], cells: Cells, target: Column
) -> str | None:
    """A setting that only numbers have says that a target of numbers is a quantity."""
    is_implied = (
        losses
        or request.exposure
        or getattr(request, "interval", None)
        or request.metric in NUMBER_METRICS
    )
    if request.task or request.positive is not None or not is_implied:
        return request.task
    return "regression" if cells.numbers(target).strays is None else None


def _usual_loss(request: ExperimentRequest | FitRequest) -> LossName:
    if request.exposure is not None or request.metric == "poissonDeviance":
        return "poisson"
    return "absolute" if request.metric == "mae" else "squared"


def _check_numbers(
    request: ExperimentRequest | FitRequest,
    losses: Collection[str],
    cells: Cells,
    column: Column,
    target: Target,
) -> None:
    for key in ("exposure", "interval") if target.labels else ():
        if getattr(request, key, None) is not None:
            problem = f"An {key} is for a target of numbers, and {quoted(target.name)} has classes."
            raise InvalidRequest(problem, f"/{key}")
    if request.exposure is not None and (named := {"absolute", "quantile"}.intersection(losses)):
        problem = "A median or a quantile does not grow in step with an exposure"
        advice = "Use the column as a feature instead."
        raise InvalidRequest(
            f"{problem}, so the {min(named)} loss cannot go with one.", "/exposure", advice=advice
        )
    is_poisson = "poisson" in (*losses, _usual_loss(request))
    if is_poisson and (negative := target.values < 0).any():
        problem = "but the Poisson loss is for counts and amounts, which cannot be negative"
        raise cells.fault(column, int(negative.argmax()), problem)


def _amounts_column(cells: Cells, key: str, name: str | None, target: Column) -> Column | None:
    column = None if name is None else cells.table.column(name, f"/{key}")
    if column is target:
        raise InvalidRequest(f"The target cannot be the {key}.", f"/{key}")
    return column


def _exposure_reading(cells: Cells, column: Column) -> StoredExposure:
    read = cells.numbers(column, meant=True)
    keys = number_reading(read.values, read.spelling, read.unit)
    return StoredExposure.model_validate({"name": column.name, **keys})


def _directions(
    request: ExperimentRequest | FitRequest,
    cells: Cells,
    selection: Selection,
    target: Target,
    roles: dict[str, str],
) -> dict[str, int]:
    """A column that is left out needs none, since no prediction moves with it."""
    roles = roles | {target.name: "target"}
    found, kinds = {}, {feature.name: feature.kind for feature in selection.features}
    for given, direction in (request.monotone or {}).items():
        path = pointer("monotone", given)
        name = cells.table.column(given, path).name
        if direction and len(target.labels) > 2:
            problem = (
                "Only a number or one probability can be monotone, and "
                f"{quoted(target.name)} has {len(target.labels)} classes."
            )
            raise InvalidRequest(
                problem,
                "/monotone",
                advice='Set {positive} to one of them, or {task} to "regression".',
            )
        if name in roles or name in found:
            problem = f"is the {roles[name]}" if name in roles else "is named twice"
            raise InvalidRequest(f"{quoted(name)} {problem}, so it cannot be made monotone.", path)
        if direction and kinds.get(name) == "text":
            problem = f"{quoted(name)} is text, which has no order to be monotone in."
            raise InvalidRequest(problem, path, advice="If it holds numbers, say so in {types}.")
        found[name] = direction
    return found


def _divided(
    request: ExperimentRequest | FitRequest,
    cells: Cells,
    target: Target,
    rows: Integers,
    dependence: Dependence | None,
) -> tuple[SplitSettings | None, list[RowSplit]]:
    if isinstance(request, FitRequest):
        return None, [RowSplit(rows, NO_ROWS, NO_ROWS)]
    columns = len(request.features or cells.table.columns)
    division = request.split.filled(
        bool(target.labels), partition.usual_folds(target, rows, columns)
    )
    if division.column is not None:
        return division, [partition.by_column(cells, division.column, rows)]
    return division, partition.partition(target, rows, division, dependence)
