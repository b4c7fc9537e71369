"""Writing to a person's terminal, where control characters in their data must not act."""

import sys

_CONTROLS = [
    *range(0x20),
    *range(0x7F, 0xA0),
    *range(0x2028, 0x202F),  # line separators and bidirectional overrides
    *range(0x2066, 0x206A),
    *range(0xDC80, 0xDD00),  # how Python holds the bytes of a path that is not UTF-8
]
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in _CONTROLS}


def printable(text: str) -> str:
    """`text` on one line, with its control characters spelled out."""
    return text.translate(_ESCAPES)


def complain(message: str) -> None:
    if sys.stderr is not None:  # or `print` would write to stdout
        print(f"trees-service: {printable(message)}", file=sys.stderr, flush=True)
