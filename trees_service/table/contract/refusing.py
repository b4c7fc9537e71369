"""The one wording for work that would pass a limit."""

from trees_service.protocol.errors import LimitExceeded


def refuse_over(amount: int, limit: int, things: str) -> None:
    if amount > limit:
        raise LimitExceeded(
            f"This could take {amount:,} {things}; the limit is {limit:,}. "
            "Ask for fewer or smaller trees, or use fewer rows."
        )
