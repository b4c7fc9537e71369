"""What a score measures, and how two models' scores are compared."""

from abc import ABC, abstractmethod
from math import sqrt

from trees_service.table.arrays import Floats, Outputs
from trees_service.table.evaluation import uncertainty
from trees_service.table.model.models import likeliest_class


class Metric(ABC):
    name: str  # in requests and replies
    title: str  # in sentences
    higher_is_better: bool
    is_share: bool  # and so written as a percentage

    @abstractmethod
    def row_losses(self, outputs: Outputs, targets: Floats) -> Floats:
        """What each row adds to the score's bad side."""

    @abstractmethod
    def score(self, losses: Floats) -> float: ...

    @abstractmethod
    def interval(self, losses: Floats) -> list[float] | None:
        """95%, for the score; None if there are too few rows."""

    @abstractmethod
    def paired_p(self, ours: Floats, theirs: Floats) -> float:
        """Two-sided, for two models' losses on the same rows."""

    def first_best(self, scores: list[float]) -> int:
        return scores.index(max(scores) if self.higher_is_better else min(scores))


class Accuracy(Metric):
    name, title, higher_is_better, is_share = "accuracy", "accuracy", True, True

    def row_losses(self, outputs: Outputs, targets: Floats) -> Floats:
        wrong: Floats = (likeliest_class(outputs) != targets) * 1.0
        return wrong

    def score(self, losses: Floats) -> float:
        return (len(losses) - float(losses.sum())) / len(losses)

    def interval(self, losses: Floats) -> list[float]:
        return uncertainty.wilson_interval(self.score(losses), len(losses))

    def paired_p(self, ours: Floats, theirs: Floats) -> float:
        return uncertainty.mcnemar_p(int((ours > theirs).sum()), int((ours < theirs).sum()))


class Rmse(Metric):
    name, title, higher_is_better, is_share = "rmse", "RMSE", False, False

    def row_losses(self, outputs: Outputs, targets: Floats) -> Floats:
        squares: Floats = (outputs[0] - targets) ** 2
        return squares

    def score(self, losses: Floats) -> float:
        return sqrt(float(losses.sum()) / len(losses))

    def interval(self, losses: Floats) -> list[float] | None:
        return uncertainty.root_mean_interval(losses) if len(losses) > 1 else None

    def paired_p(self, ours: Floats, theirs: Floats) -> float:
        return uncertainty.paired_t_p(ours - theirs)
