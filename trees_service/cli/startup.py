"""Process-wide tuning. It belongs to the command; importing the package changes nothing."""

import gc
import os
import signal
import sys
from importlib import import_module
from types import ModuleType
from typing import Any


def tune_process() -> None:
    """Call before pydantic or NumPy is imported."""
    # Imports and traces allocate many containers and no cycles. The loop collects between requests.
    gc.disable()
    # No BLAS call here is large enough to share, and starting the pool takes longer than a tree.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"
    # pydantic imports these for plugins and secret strings, at a sixth of the whole start.
    _defer("importlib.metadata", "entry_points", "distributions")
    _defer("secrets", "compare_digest")
    # Ctrl-C ends the process at once, even inside NumPy, and prints nothing.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def _defer(name: str, *functions: str) -> None:
    """Stand in for a module until one of `functions` is called or anything else in it is read."""
    if name in sys.modules:
        return

    def load(attribute: str) -> Any:
        if attribute.startswith("__"):
            raise AttributeError(attribute)
        if sys.modules.get(name) is stand_in:
            del sys.modules[name]
        return getattr(import_module(name), attribute)

    def forward(function: str) -> Any:
        return lambda *args, **keywords: load(function)(*args, **keywords)

    stand_in = sys.modules[name] = ModuleType(name)
    vars(stand_in).update({function: forward(function) for function in functions}, __getattr__=load)
