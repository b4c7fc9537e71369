"""One fitted tree as nested nodes in the table's own words, with each split's rivals."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from trees_service.protocol import limits
from trees_service.table.arrays import Floats, Integers
from trees_service.table.contract.specs import TreeSpec
from trees_service.table.core.learners import pruning
from trees_service.table.core.learners.trained import PruningPath
from trees_service.table.core.learners.tree import TreeGrower
from trees_service.table.core.model.models import likeliest_class
from trees_service.table.core.model.trees import LEAF, Trees, cut_and_missing_left
from trees_service.table.core.training_set import TrainingSet
from trees_service.table.explaining.spelling import as_date

if TYPE_CHECKING:
    from trees_service.table.contract.shown import PruningRow, ShownNode

_RIVALS = 3
_RIVAL_DEPTH = 6  # each costs a search of its node's rows
_MOST_STEPS = 60


class TreeShower:
    """Each of `columns` is a feature's numbers for the training rows, or its levels' spellings."""

    def __init__(
        self,
        data: TrainingSet,
        spec: TreeSpec,
        columns: list[Floats | list[str]],
        labels: list[Any],
    ) -> None:
        self._data, self._columns, self._labels = data, columns, labels
        observed = data.fitted_to
        self._shares = None if observed.weights is None else observed.row_shares
        self._stumps = TreeGrower(data, spec.model_copy(update={"max_depth": 1}))
        self._is_entropy = spec.criterion == "entropy"
        # The grower measures one of two classes, and Gini counts both.
        self._scale = 2 if len(labels) == 2 and not self._is_entropy else 1

    def nested(self, tree: Trees) -> ShownNode:
        leaves, parents = (~tree.splits()).astype(np.int64), tree.parents()
        for place in range(len(leaves) - 1, 0, -1):
            leaves[parents[place]] += leaves[place]
        is_shown = pruning.best_splits(tree, limits.TABLE_SHOWN_LEAVES)

        def node_at(place: int, rows: Integers) -> ShownNode:
            node = tree.nodes[place]
            record: Any = {
                "id": place,
                **self._statistics(rows, tree.values[place]),
                "leaves": int(leaves[place]),
            }
            record |= {"split": None, "left": None, "right": None}
            if is_shown[place]:
                record["split"], goes_right = self._split(tree, place, rows)
                is_near_top = node["depth"] < _RIVAL_DEPTH
                record["split"]["rivals"] = (
                    self._rivals(node["feature"], rows) if is_near_top else []
                )
                record["left"] = node_at(int(node["left"]), rows[~goes_right])
                record["right"] = node_at(int(node["left"]) + 1, rows[goes_right])
            shown: ShownNode = record
            return shown

        return node_at(0, np.arange(self._data.rows))

    def _statistics(self, rows: Integers, outputs: Floats) -> dict[str, Any]:
        """`outputs` are the node's own, which a monotone feature may keep from its rows' mean."""
        own, shares = (
            self._data.fitted_to.take(rows),
            None if self._shares is None else self._shares[rows],
        )
        if not self._labels:
            value, counts = float(outputs[0]), None
            impurity = own.mean((own.targets - own.mean(own.targets)) ** 2)
        else:
            totals = np.bincount(own.targets.astype(np.int64), shares, len(self._labels))
            parts = totals[totals > 0] / totals.sum()
            impurity = parts @ (np.log2(1 / parts) if self._is_entropy else 1 - parts)
            value, counts = self._labels[int(likeliest_class(outputs[:, None])[0])], totals.tolist()
        record = {"rows": len(rows), "value": value, "counts": counts, "impurity": float(impurity)}
        return record if shares is None else record | {"weight": float(shares.sum())}

    def _split(self, tree: Trees, place: int, rows: Integers) -> tuple[dict[str, Any], Any]:
        """Its record, and which of the rows go right."""
        node = tree.nodes[place]
        feature, sides = self._data.encoder.features[node["feature"]], tree.sides[node["rule"] :]
        bins = self._data.table.by_feature[node["feature"]].take(rows)
        counts = np.bincount(bins, minlength=feature.bin_count)
        record: dict[str, Any] = {"feature": feature.name}
        record |= {"part": feature.part} if feature.part else {}
        column, goes_right = self._columns[node["feature"]], sides.take(bins) > 0
        if isinstance(column, list):
            seen = counts[1:-1].nonzero()[0].tolist()
            for side, key in enumerate(("levels", "rightLevels")):
                levels = [column[level] for level in seen if sides[level + 1] == side]
                record[key] = levels if feature.part else sorted(levels)  # Monday stays first
            if counts[-1]:
                record["rareLevels"] = ("left", "right")[sides[len(counts) - 1]]
        else:
            values = column.take(rows)
            below, above = (values[(goes_right == side) & (bins > 0)] for side in (False, True))
            record["threshold"] = None
            if len(below) and len(above):
                threshold = float(
                    feature.thresholds[cut_and_missing_left(int(node["rule"]))[0] - 1]
                )
                record |= {
                    "threshold": threshold,
                    "lower": below.max().item(),
                    "upper": above.min().item(),
                }
                record |= {"date": as_date(threshold, feature)} if feature.kind == "date" else {}
        record |= {
            "gain": self._scale
            * float(node["gain"])
            / self._data.fitted_to.take(rows).total_weight,
            "missing": ("left", "right")[sides[0]],
            "missingRows": int(counts[0]),
        }
        return record, goes_right

    def _rivals(self, taken: int, rows: Integers) -> list[dict[str, Any]]:
        others, found = [f for f in range(self._data.features) if f != taken], list[Any]()
        while others and len(found) < _RIVALS:
            stump = self._stumps.grow(rows, others)
            if stump.nodes[0]["rule"] == LEAF:
                break
            found.append(self._split(stump, 0, rows)[0])
            others.remove(stump.nodes[0]["feature"])
        return found

    def pruning_table(self, path: PruningPath) -> list[PruningRow]:
        """Of a long path: the smallest trees, and others ever further apart."""
        last = len(path.alphas) - 1
        steps = last + 1 - np.geomspace(1, last + 1, _MOST_STEPS).round().astype(np.int64)
        kept = range(last + 1) if last < _MOST_STEPS else sorted({*steps.tolist(), path.chosen})
        return [
            {
                "alpha": self._scale * float(path.alphas[step]),
                "leaves": int(path.leaves[step]),
                "trainError": float(path.train_errors[step]),
                "error": float(path.errors[step]),
                "chosen": step == path.chosen,
            }
            for step in kept
        ]
