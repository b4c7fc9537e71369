"""One request to one reply, for transports that have no place for progress."""

import sys

from trees_service.protocol import codec
from trees_service.protocol.call import Json
from trees_service.service import respond


def reply_to(request: object, size: int) -> bytes:
    """`request` and `size` are what `codec.decode_frame` returns."""
    replies = []

    def keep(message: Json) -> None:
        if "progress" not in message:
            replies.append(codec.encode(message))

    if traceback := respond(request, size, keep).traceback:
        print(traceback, end="", file=sys.stderr, flush=True)
    return replies[-1]
