"""The request keys that ask for the parts of a reply that a page draws."""

from typing import Any

from trees_service.exact.contract.reading import is_by_columns

DRAWN_OPERATIONS = ("tree", "bagging", "boosting", "adaboost")


def for_pictures(request: Any) -> Any:
    """A copy of any request, with the opt-in keys for pictures that it leaves out."""
    if not isinstance(request, dict):
        return request
    operation = request.get("operation", "tree")
    if operation not in DRAWN_OPERATIONS or request.get("rows") == []:
        return dict(request)
    wanted: dict[str, Any] = {"surface": "auto"}
    # `explain` keeps every cut, and a compact trace may be within its budget only without them.
    if not (is_by_columns(request) and request.get("trace") == "compact"):
        wanted["explain"] = True
    if operation == "tree":
        wanted["pruningPath"] = True
    return wanted | request
