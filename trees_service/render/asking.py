"""Asking for the parts of a reply that a page draws."""

from typing import Any

DRAWN = ("tree", "bagging", "boosting")  # the operations that take those keys


def for_pictures(request: Any) -> Any:
    """A copy of any request, with the opt-in keys for pictures that it leaves out."""
    if not isinstance(request, dict):
        return request
    operation = request.get("operation", "tree")
    if operation not in DRAWN or request.get("rows") == []:
        return dict(request)
    wanted = {"explain": True, "surface": "auto"}
    if operation == "tree":
        wanted["pruningPath"] = True
    return wanted | request
