"""The settings of `split`."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from trees_service.protocol import limits
from trees_service.protocol.closed import ClosedModel
from trees_service.protocol.validation import Refusal, optional
from trees_service.table.contract.fields import Seed, Whole

_USUAL_SHARE = 0.2


class FitSplit(ClosedModel):
    """How rows depend on one another, which every fold and split respects."""

    group: str = optional("Keep rows together by this column, which is then no feature.")
    time: str = optional("Train on earlier rows by this column, and score on later ones.")

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.group is not None and self.time is not None:
            raise Refusal('A split takes "group" or "time", not both.')
        return self


class SplitSettings(FitSplit):
    """How rows are divided. By default they are cross-validated, or if many, held out once."""

    folds: Annotated[int, Field(ge=2, le=limits.TABLE_FOLDS), Whole] = optional(
        "Cross-validate with this many folds."
    )
    validation: Annotated[float, Field(ge=0, lt=1)] = optional(
        "Hold out once, with this share of the rows to choose with; 0.2 if only `test` is given."
    )
    test: Annotated[float, Field(gt=0, lt=1)] = optional(
        "Hold out once, with this share of the rows to judge with; 0.2 if only `validation` is."
    )
    seed: Seed = Field(0, description="Seeds the shuffle.")
    stratify: bool = optional("Keep the classes' shares in each part. True for classification.")
    column: str = optional("A column of train, validation and test, in place of the shuffle.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.column is not None and len(self.model_fields_set) > 1:
            raise Refusal('A split by "column" takes no other setting.')
        if self.validation is None and self.test is None:
            return self
        if self.folds is not None:
            raise Refusal('"folds" test every row, so they cannot go with a share.', "folds")
        if sum(self._shares().values()) >= 1:
            raise Refusal("validation and test together must leave rows to train on.")
        return self

    @property
    def is_open(self) -> bool:
        """Whether the table's size is to decide between folds and a single split."""
        return not self.model_fields_set - {"seed", "stratify", "group"}

    def filled(self, classifies: bool, usual_folds: int | None) -> Self:
        defaults: dict[str, Any] = {}
        if self.column is None and self.stratify is None:
            defaults["stratify"] = classifies
        if self.is_open and usual_folds:
            defaults["folds"] = usual_folds
        elif self.is_open or self.model_fields_set & {"validation", "test"}:
            defaults |= self._shares()
        return self.model_copy(update=defaults)

    def held_out_once(self) -> Self:
        return self.model_copy(update={"folds": None, **self._shares()})

    def _shares(self) -> dict[str, float]:
        given = {"validation": self.validation, "test": self.test}
        return {name: _USUAL_SHARE if share is None else share for name, share in given.items()}
