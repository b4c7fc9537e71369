"""The operations about the service itself."""

from typing_extensions import TypedDict

from trees_service import __version__, limits
from trees_service.closed import ClosedModel
from trees_service.service import OPERATIONS, Call
from trees_service.validation import camel_case, parse

PROTOCOL = 1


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
    limits: dict[str, int]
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
        "operations": list(OPERATIONS),
        "limits": {
            camel_case(name.lower()): value
            for name, value in vars(limits).items()
            if name.isupper() and name != "MIB"
        },
    }


def shutdown(call: Call) -> ShutdownReply:
    parse(ShutdownRequest, call.body)
    return {"shutdown": True}
