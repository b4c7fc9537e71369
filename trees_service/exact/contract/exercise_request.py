"""The request of `exercise`."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainValidator, model_validator

from trees_service.exact.contract.boosting_keys import AdaboostKeys, BoostingKeys
from trees_service.exact.contract.column_requests import CriterionName, Whole
from trees_service.exact.contract.opt_ins import FigureName
from trees_service.protocol import limits
from trees_service.protocol.call import Json
from trees_service.protocol.closed import ClosedModel
from trees_service.protocol.digits import whole
from trees_service.protocol.errors import quoted
from trees_service.protocol.validation import Refusal, optional

Kind = Literal["tree", "id3", "bagging", "boosting", "adaboost"]
_COMMON = {"rows", "maxDepth", "minLeaf", "maxLeaves"}
_SETTINGS = {
    "tree": _COMMON | {"criterion"},
    "id3": _COMMON | {"criterion", "splits"},
    "bagging": _COMMON | {"criterion", "count"},
    "boosting": _COMMON | {"stages", "rate", "loss", "start", "method", "l2", "minGain"},
    "adaboost": _COMMON | {"criterion", "stages", "halfAlpha"},
}
_Trees = Annotated[int, Field(ge=1, le=limits.TREES), Whole]


def _seed(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise Refusal('"seed" should be text or a number.')
    if len(text := str(whole(value))) > limits.TABLE_NAME_LENGTH:
        raise Refusal(f"A seed is limited to {limits.TABLE_NAME_LENGTH:,} characters.")
    return text


class ExerciseRequest(AdaboostKeys, BoostingKeys, ClosedModel):
    """Make a question that can be done by hand. Its settings mean what they do in a question."""

    kind: Kind = Field("tree", description="The method. id3 is a multiway tree on words.")
    seed: Annotated[str, PlainValidator(_seed, str | float)] = Field(
        description="Such as a student's id. The same request always gives the same question."
    )
    secret: Annotated[str, Field(min_length=1, max_length=limits.TABLE_NAME_LENGTH)] = optional(
        "Any text. With it, the seed alone does not give the question."
    )
    ask: list[FigureName] = optional(
        "The figures that the student must give. By default an ensemble's totals."
    )
    rows: Annotated[int, Field(ge=4, le=limits.EXERCISE_ROWS), Whole] = optional(
        "How many rows the table has: by default 6 to 12, by the kind."
    )
    criterion: CriterionName = optional("sse makes the target a number.")
    splits: Literal["binary", "multiway"] = optional("For id3; multiway by default.")
    max_depth: Annotated[int, Field(ge=1, le=limits.DEPTH), Whole] = optional(
        "By default 2 for a tree, no limit for id3, and 1 for an ensemble."
    )
    min_leaf: Annotated[int, Field(ge=1), Whole] = optional("The fewest rows in a leaf.")
    max_leaves: Annotated[int, Field(ge=2), Whole] = optional("The most leaves in a tree.")
    count: _Trees = optional("The number of bags; 3 by default.")
    stages: _Trees = optional("By default 2 for boosting, and 3 for adaboost.")
    rate: Annotated[float, Field(gt=0, le=1)] = optional("For boosting; 0.5 by default.")

    def settings(self) -> Json:
        """Those that were given, under their keys."""
        own = {"kind", "seed", "secret", "ask"}
        return self.model_dump(by_alias=True, include=self.model_fields_set - own)

    @model_validator(mode="after")
    def _of_its_kind(self) -> Self:
        known = _SETTINGS[self.kind]
        for key in sorted(self.settings().keys() - known):
            problem = (
                f"{self.kind} has no setting {quoted(key)}. It has {', '.join(sorted(known))}."
            )
            raise Refusal(problem, key)
        if self.criterion == "sse" and self.kind in ("id3", "adaboost"):
            raise Refusal(f'{self.kind} predicts classes, so it cannot use "sse".', "criterion")
        return self
