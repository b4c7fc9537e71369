"""What an operation receives."""

from collections.abc import Callable, Iterable
from typing import Any

Json = dict[str, Any]  # a request, a message, or an object inside one
Progress = Callable[[int, int], None]  # steps done, and their total


class Call:
    """A request's own keys, and two ways to report beside the reply."""

    def __init__(
        self,
        body: Json,
        progress: Progress | None = None,
        operations: Iterable[str] = (),
        framed: bool = False,
    ) -> None:
        self.body = body
        self.progress = progress
        self.operations = operations  # all that the service has
        self.framed = framed  # whether it came as bytes, as its reply will leave
        self.ignored: list[str] = []
        self.cells: Any = None  # the request's table, if the caller has already read it
        self.choice_rule: Any = None  # for `check`: makes each tree's rule, in place of the usual
