"""What the reference leaves unsaid: the cause behind a message, and data that it passes over."""

from typing import Any

from trees_service.exact.contract import defaults
from trees_service.protocol import limits
from trees_service.protocol.errors import InvalidRequest, pointer, quoted, suggestion

ROWS_SHAPE = '"rows": [{"id": "a", "x": [1, 2], "y": 0}, …]'
_COLUMNS_SHAPE = '"table": {"columns": {"x": [1, 2], "y": [0, 1]}}, "target": "y"'
_DATA_KEYS = ("rows", "table", "data", "csv", "points", "x", "y")


def refuse_misplaced_data(request: dict[str, Any]) -> None:
    """Or the answer would be about the built-in rows."""
    if "rows" not in request and isinstance(request.get("question"), dict):
        raise InvalidRequest(
            'Send the "question" itself, or add "operation": "grade".', "/question"
        )
    for key in () if "rows" in request else request:
        if str(key).strip().lower() in _DATA_KEYS:
            raise InvalidRequest(
                f"{quoted(key)} is not read. Send the data as {ROWS_SHAPE}, or as "
                f"{_COLUMNS_SHAPE}. For a file, run `trees-service tree FILE --target COLUMN`.",
                pointer(key),
            )


def hint_for(request: Any, message: str, operations: list[str]) -> str:
    """For one of the reference's messages; empty if it names the cause itself."""
    if not isinstance(request, dict):
        return ""
    options, rows = request.get("options", defaults.OPTIONS), request.get("rows")
    if message == "Unknown operation.":
        nearest = suggestion(str(request.get("operation")), operations).strip()
        return nearest or f"The operations are {', '.join(operations)}."
    if not isinstance(options, dict):
        return '"options" should be an object.' if message.startswith("Classification") else ""
    absent = [key for key in defaults.OPTIONS if key not in options]
    if absent and message.startswith(("Classification requires", *absent)):
        usual = ", ".join(f'"{key}": {_spelled(defaults.OPTIONS[key])}' for key in absent)
        return (
            f'"options" is not merged with the defaults, so it needs all seven keys. Add {usual}.'
        )
    if message.startswith("Trees support"):
        if isinstance(rows, list):
            return f"There are {len(rows):,}. Up to {limits.NAMED_ROWS} go as {_COLUMNS_SHAPE}."
        return f'"rows" should be a list: {ROWS_SHAPE}.'
    if message.startswith("Row IDs") and not all(isinstance(row, dict) for row in rows or ()):
        return f"Each row should be an object: {ROWS_SHAPE}."
    if message.startswith("Each row needs"):
        usual = "" if "options" in request else ", by default"
        width = options["dimensions"]
        return f'Each "x" should be a list as long as "dimensions" in "options": {width}{usual}.'
    if message.startswith("This boosting experiment"):
        lead = "" if "options" in request else "The default options are for classification. "
        regression = (
            defaults.OPTIONS | options | {"task": "regression", "criterion": "sse", "mtry": 0}
        )
        keys = ", ".join(f'"{key}": {_spelled(regression[key])}' for key in defaults.OPTIONS)
        return f'{lead}Give "options": {{{keys}}}.'
    if message.startswith("Pruning alpha must be in") and request.get("alpha", 0) > limits.ALPHA:
        return 'To prune further, give "pruneTo", the most leaves to keep, in place of "alpha".'
    return ""


def _spelled(value: object) -> str:
    return f'"{value}"' if isinstance(value, str) else str(value)
