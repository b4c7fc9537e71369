"""Users' text, such that its control characters do not act on a terminal or a page."""

import re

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


_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_PHRASE = re.compile(f"(?:{_RIGHT_TO_LEFT}+ )*{_RIGHT_TO_LEFT}\\S*")


def in_order(text: str) -> str:
    """With a left-to-right mark after each Hebrew or Arabic phrase, or it reorders what follows."""
    return text if text.isascii() else _PHRASE.sub("\\g<0>\u200e", text)
