"""The operations about the service itself."""

from typing_extensions import TypedDict

from trees_service.protocol import limits
from trees_service.protocol.call import Call
from trees_service.protocol.closed import ClosedModel
from trees_service.protocol.validation import parse
from trees_service.protocol.version import PROTOCOL, __version__

_LIMITS = {
    "frameBytes": limits.FRAME_BYTES,
    "nativeMessageBytes": limits.NATIVE_MESSAGE_BYTES,
    "nesting": limits.NESTING,
    "numberDigits": limits.NUMBER_DIGITS,
    "idLength": limits.ID_LENGTH,
    "seed": limits.SEED,
    "requestBytes": limits.REQUEST_BYTES,
    "requestBytesWithProbes": limits.REQUEST_BYTES_WITH_PROBES,
    "rows": limits.ROWS,
    "dimensions": limits.DIMENSIONS,
    "depth": limits.DEPTH,
    "minLeaf": limits.MIN_LEAF,
    "trees": limits.TREES,
    "draws": limits.DRAWS,
    "alpha": limits.ALPHA,
    "probes": limits.PROBES,
    "surfaceValues": limits.SURFACE_VALUES,
    "namedRows": limits.NAMED_ROWS,
    "namedFeatures": limits.NAMED_FEATURES,
    "namedClasses": limits.NAMED_CLASSES,
    "namedDepth": limits.NAMED_DEPTH,
    "namedTrees": limits.NAMED_TREES,
    "namedLevels": limits.NAMED_LEVELS,
    "namedLevelsInSets": limits.NAMED_LEVELS_IN_SETS,
    "namedWork": limits.NAMED_WORK,
    "namedWeight": limits.NAMED_WEIGHT,
    "exerciseRows": limits.EXERCISE_ROWS,
    "fileBytes": limits.FILE_BYTES,
    "tableRows": limits.TABLE_ROWS,
    "tableColumns": limits.TABLE_COLUMNS,
    "tableCells": limits.TABLE_CELLS,
    "tableCellLength": limits.TABLE_CELL_LENGTH,
    "tableNameLength": limits.TABLE_NAME_LENGTH,
    "tableLabelLength": limits.TABLE_LABEL_LENGTH,
    "tableTarget": limits.TABLE_TARGET,
    "tableClasses": limits.TABLE_CLASSES,
    "tableLevels": limits.TABLE_LEVELS,
    "tableDepth": limits.TABLE_DEPTH,
    "tableThresholds": limits.TABLE_THRESHOLDS,
    "tableTrees": limits.TABLE_TREES,
    "tableCandidates": limits.TABLE_CANDIDATES,
    "tableModels": limits.TABLE_MODELS,
    "tableSeeds": limits.TABLE_SEEDS,
    "tableFolds": limits.TABLE_FOLDS,
    "tableL2": limits.TABLE_L2,
    "tableLayerSteps": limits.TABLE_LAYER_STEPS,
    "tableWork": limits.TABLE_WORK,
    "tableModelBytes": limits.TABLE_MODEL_BYTES,
    "tableReplyModelBytes": limits.TABLE_REPLY_MODEL_BYTES,
    "tableVotes": limits.TABLE_VOTES,
    "tableShownLeaves": limits.TABLE_SHOWN_LEAVES,
    "tableContributions": limits.TABLE_CONTRIBUTIONS,
    "tableEffects": limits.TABLE_EFFECTS,
}


class DescribeRequest(ClosedModel):
    """Ask for the version, the operations and the limits."""


class ShutdownRequest(ClosedModel):
    """Ask the process to exit after its reply."""


class DescribeReply(TypedDict):
    """What this build can do."""

    version: str
    """The package version."""
    protocol: int
    """The version of the wire contract."""
    operations: list[str]
    """Every value that `operation` may take."""
    limits: dict[str, float]
    """The largest value allowed for each limited quantity."""


class ShutdownReply(TypedDict):
    """The last message of the process."""

    shutdown: bool
    """Always true."""


def describe(call: Call) -> DescribeReply:
    parse(DescribeRequest, call.body)
    return {
        "version": __version__,
        "protocol": PROTOCOL,
        "operations": list(call.operations),
        "limits": _LIMITS,
    }


def shutdown(call: Call) -> ShutdownReply:
    parse(ShutdownRequest, call.body)
    return {"shutdown": True}
