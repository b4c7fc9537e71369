"""The errors a request can get, one class per protocol code."""

import re
from collections.abc import Callable, Iterable


class ServiceError(Exception):
    """A request that cannot be answered.

    `path` is a JSON Pointer into the request. `bare` marks a message that the reference script
    also gives, and which therefore travels without code and path unless a `requestId` asks.
    `advice` follows the message. It never holds a user's text, and names settings as `{key}`,
    or `{yesKey}` and `{noKey}` for true and false.
    """

    code = "internal_error"
    hint = ""  # the cause, where the reference's message hides it

    def __init__(
        self, message: str, path: str = "", *, bare: bool = False, advice: str = ""
    ) -> None:
        self.problem, self._advice = message, advice
        self.message = self.worded(_as_key)
        self.path = path
        self.bare = bare
        super().__init__(self.message)

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".rstrip()

    def noting(self, notes: Iterable[str]) -> "ServiceError":
        """This error, with what was guessed on the way to it."""
        problem = " ".join([self.problem, *notes])
        return type(self)(problem, self.path, bare=self.bare, advice=self._advice)

    def advising(self, advice: str) -> "ServiceError":
        """This error, with more advice after its own."""
        return type(self)(self.problem, self.path, advice=f"{self._advice} {advice}".lstrip())

    def worded(self, spell: Callable[[str], str]) -> str:
        """The message, with each setting that it advises spelled by `spell`, such as its flag."""
        advice = re.sub(r"\{(\w+)\}", lambda key: spell(key[1]), self._advice)
        return f"{self.problem} {advice}" if advice else self.problem


class InvalidJson(ServiceError):
    """The bytes are not one JSON document in UTF-8."""

    code = "invalid_json"


class InvalidRequest(ServiceError):
    """A field is missing, unknown, or has a value that the operation does not take."""

    code = "invalid_request"


class UnknownOperation(ServiceError):
    """`operation` names nothing that the service does."""

    code = "unknown_operation"


class LimitExceeded(ServiceError):
    """The request is larger, or asks for more work, than a stated limit."""

    code = "limit_exceeded"


class NumericOverflow(ServiceError):
    """A result left the range of binary64."""

    code = "numeric_overflow"


class InvalidTable(ServiceError):
    """The table cannot be read, or cannot support the experiment."""

    code = "invalid_table"


class NotInstalled(ServiceError):
    """The operation needs libraries that a plain install lacks."""

    code = "not_installed"


def _as_key(key: str) -> str:
    switch = re.fullmatch(r"(no|yes)([A-Z]\w+)", key)
    return (
        f"{quoted(switch[2].lower())}: {str(switch[1] == 'yes').lower()}" if switch else quoted(key)
    )


def out_of_memory() -> LimitExceeded:
    return LimitExceeded("There is not enough memory for this. Use fewer rows or columns.")


def pointer(*steps: object) -> str:
    """The JSON Pointer (RFC 6901) through these keys and indices."""
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)


def quoted(text: object, width: int = 60) -> str:
    """A user's text for a message, cut so that a huge cell cannot make a huge error."""
    shown = str(text)
    return f'"{shown if len(shown) <= width else shown[: width - 1] + "…"}"'


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the known word nearest to `word`, or nothing if none is near."""
    from difflib import get_close_matches

    spellings = {name.casefold(): name for name in known}
    nearest = get_close_matches(word[:200].casefold(), spellings, n=1)
    return f" Did you mean {quoted(spellings[nearest[0]])}?" if nearest else ""
