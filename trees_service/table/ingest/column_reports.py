"""How each column was read, so that every guess can be seen and overruled."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from trees_service.protocol.errors import quoted
from trees_service.table.ingest.columns import FeatureColumn
from trees_service.table.ingest.reading.cells import Cells
from trees_service.table.ingest.reading.table import Column, listed
from trees_service.table.ingest.reading.words import Words
from trees_service.table.ingest.selection import Selection

if TYPE_CHECKING:
    from trees_service.table.contract.replies import ColumnAccount

_EXAMPLES = 5
_SPELLING_KEYS = {"number": "decimal", "date": "dateOrder"}


def column_reports(
    cells: Cells, selection: Selection, target: FeatureColumn, roles: Mapping[str, str]
) -> list[ColumnAccount]:
    """In the table's order. `roles` names the columns of weights and of exposure."""
    used = {feature.name for feature in selection.features}
    found = []
    for column in cells.table.columns:
        name = column.name
        read = target if name == target.name else selection.read.get(name)
        role = "target" if read is target else "feature" if name in used else "unused"
        if name in roles:
            found.append(
                cast("ColumnAccount", {"name": name, "role": roles[name], "kind": "number"})
            )
            continue
        account: Any = {"name": name, "role": role, "kind": read and read.kind}
        found.append(account | (_details(cells, column, read) if read and role != "unused" else {}))
    return found


def _details(cells: Cells, column: Column, read: FeatureColumn) -> dict[str, Any]:
    is_text = isinstance(read.cells, Words)
    gaps = read.cells.gaps() if isinstance(read.cells, Words) else np.isnan(read.cells)
    has_words = np.count_nonzero(gaps) > column.cells.null_count
    words = cells.texts_at(column, gaps) if has_words else {}
    details = {
        "missingWords": dict(islice(words.items(), _EXAMPLES)),
        "merged": read.cells.merged()[:_EXAMPLES] if isinstance(read.cells, Words) else None,
        "unit": read.unit,
        "" if is_text else _SPELLING_KEYS[read.kind]: read.spelling,
    }
    return {key: value for key, value in details.items() if value}


def reading_warnings(found: list[ColumnAccount]) -> Iterator[str]:
    """Of text in which a guess may have lost a level or a class."""
    for account in found:
        name, changes = quoted(account["name"]), []
        if merged := account.get("merged"):
            sets = ["/".join(map(quoted, spellings[:4])) for spellings in merged[:3]]
            changes.append(
                f"cells that differ only in case or spacing count as one ({', '.join(sets)})"
            )
        if account["kind"] == "text" and account["role"] == "target" and "missingWords" in account:
            changes.append(f"rows that hold {listed(list(account['missingWords']))} are dropped")
        if changes:
            yield (
                f"In {name}, {', and '.join(changes)}. To take its cells as written, make it "
                '"text" in "types" (--types COLUMN=text).'
            )
