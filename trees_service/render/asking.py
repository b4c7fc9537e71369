"""Asking for the parts of a reply that a page draws."""

from typing import Any

from trees_service.render.blocks import Json
from trees_service.render.given import Given
from trees_service.service import answer


def for_pictures(request: Any) -> Any:
    """A copy of any request, with the opt-in keys for pictures that it leaves out.

    Each key is tried first, which takes milliseconds on a small model. So an invalid request keeps
    its error, and a surface or pruning path that would overflow is not asked for.
    """
    if not isinstance(request, dict):
        return request
    fuller = dict(request)
    operation = request.get("operation", "tree")
    if operation not in ("tree", "bagging", "boosting") or not (reply := _reply(request)):
        return fuller
    given = Given(request)
    if not given.points:
        return fuller
    wanted = {"explain": True, "surface": given.slice(reply)}
    if operation == "tree":
        wanted["pruningPath"] = True
    for key, value in wanted.items():
        if key not in fuller and _reply(fuller | {key: value}):
            fuller[key] = value
    return fuller


def _reply(request: Json) -> Json | None:
    try:
        return answer(request)[0]
    except Exception:  # whoever sends the request meets the same fault, and reports it
        return None
