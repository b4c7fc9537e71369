"""Process-wide settings. They belong to the command; importing the package changes nothing."""

import gc
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager

_ENDING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")


def tune_process() -> None:
    """Call before pydantic or NumPy is imported."""
    # Imports and traces allocate many containers and no cycles. The loop collects between requests.
    gc.disable()
    # Ctrl-C ends the process at once, even inside NumPy, and prints nothing.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # No BLAS call here is large enough to share, and starting the pool takes longer than a tree.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"


@contextmanager
def signals_deferred() -> Iterator[None]:
    """A signal that would end the process does so after the block, not in the middle of it."""
    caught: list[int] = []
    numbers = [getattr(signal, name) for name in _ENDING_SIGNALS if hasattr(signal, name)]
    before = [signal.signal(number, lambda got, _: caught.append(got)) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before):
            signal.signal(number, handler)
        for number in caught:
            signal.raise_signal(number)
