"""What the Python functions return: the reply, which a notebook shows as its report."""

from collections.abc import Sequence
from typing import Any

from trees_service.service import OPERATIONS, dispatch


class Result(dict[str, Any]):
    def __init__(
        self, reply: dict[str, Any], request: dict[str, Any], notes: Sequence[str] = ()
    ) -> None:
        super().__init__(reply)
        # These may be large, and only the reports on small models read their table.
        unread = ("table", "model") if OPERATIONS[request["operation"]].on_tables else ()
        self._request = {key: request[key] for key in request if key not in unread}
        self._notes = notes

    def __repr__(self) -> str:
        keys = ", ".join(key for key in self if not key.endswith(("Name", "Names")))
        return f"<{self._request['operation']} reply with {keys}; print it for the report>"

    def __str__(self) -> str:
        from trees_service.render.escaping import printable
        from trees_service.render.text import as_text

        return "\n".join([*map(printable, self._notes), as_text(self._request, self)])

    def _repr_html_(self) -> str:
        from trees_service.render.asking import for_pictures
        from trees_service.render.html import as_html

        drawn = for_pictures(self._request)
        reply = self if drawn == self._request else dispatch(drawn)
        return as_html([(drawn, reply)], self._notes, embedded=True)
