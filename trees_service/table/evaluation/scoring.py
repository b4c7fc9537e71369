"""A model's scores on the parts of a dataset."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from trees_service.protocol.errors import InvalidRequest, quoted
from trees_service.table.arrays import Floats, Outputs
from trees_service.table.data.dataset import Dataset
from trees_service.table.evaluation.figures import figures
from trees_service.table.evaluation.metrics import Accuracy, Metric, Rmse
from trees_service.table.evaluation.uncertainty import LEVEL
from trees_service.table.learners.training import Result

if TYPE_CHECKING:
    from trees_service.table.contract.replies import Judged, PairedTest, Scored


class Judge:
    """Each method takes outputs for all the dataset's rows."""

    def __init__(self, data: Dataset, asked_metric: str | None) -> None:
        self._data = data
        self.metric: Metric = Accuracy() if data.classes else Rmse()
        if asked_metric not in (None, self.metric.name):
            problem = f"{quoted(asked_metric)} cannot score {data.task}."
            advice = f'Use "{self.metric.name}", or set {{task}}.'
            raise InvalidRequest(problem, "/metric", advice=advice)
        self.test = data.parts["test"]
        self.test_targets = data.targets[self.test]

    def part_scores(self, outputs: Outputs) -> Any:
        losses = self.metric.row_losses(outputs, self._data.targets)
        return {name: self.metric.score(losses[part]) for name, part in self._data.parts.items()}

    def scored(self, result: Result) -> Scored:
        """With the training score marked as seen."""
        record: Scored = {"scores": self.part_scores(result.outputs), "seen": {"train": "fitted"}}
        if result.out_of_bag and result.out_of_fold is not None:
            covered = ~np.isnan(result.out_of_fold[0])
            targets = self._data.targets[: len(covered)]
            losses = self.metric.row_losses(result.out_of_fold[:, covered], targets[covered])
            record["scores"]["outOfBag"] = self.metric.score(losses) if len(losses) else None
            record["outOfBag"] = {
                "rows": len(losses),
                "coverage": float(covered.mean()),
                "reason": None if len(losses) else "Every tree drew every training row.",
            }
        return record

    def on_test_rows(self, outputs: Outputs) -> Judged:
        metrics = figures(outputs[:, self.test], self.test_targets, self._data.classes)
        interval = self.metric.interval(self._test_losses(outputs))
        if interval is None:
            metrics["undefined"]["interval"] = "There is only one test row."
        return {"interval": interval, "metrics": metrics}

    def versus(self, outputs: Outputs, rival: Outputs) -> PairedTest:
        ours, theirs = self._test_losses(outputs), self._test_losses(rival)
        p = self.metric.paired_p(ours, theirs)
        difference = self.metric.score(ours) - self.metric.score(theirs)
        return {"difference": difference, "p": p, "withinNoise": p >= LEVEL}

    def _test_losses(self, outputs: Outputs) -> Floats:
        return self.metric.row_losses(outputs[:, self.test], self.test_targets)
