"""Process-wide tuning. It belongs to the command; importing the package changes nothing."""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import ModuleType

# pydantic imports these for plugins, schemas, and field types that no request has. They take
# a fifth of the time from spawn to first reply.
_UNUSED_BY_REQUESTS = (
    "base64",
    "decimal",
    "fractions",
    "importlib.metadata",
    "ipaddress",
    "pathlib",
    "pydantic.json_schema",
    "secrets",
    "zoneinfo",
)
# These are loaded for nothing: two attach help() texts to NumPy's compiled functions, and the last
# gives CSS selectors to Beautiful Soup, which only decodes files here.
_NEVER_USED = ("numpy._core._add_newdocs", "numpy._core._add_newdocs_scalars", "soupsieve")


def tune_process(serving: bool) -> None:
    """Call before pydantic or NumPy is imported. `serving` says that the loop will run."""
    # Imports and traces allocate many containers and no cycles. The loop collects between requests.
    gc.disable()
    # Ctrl-C ends the process at once, even inside NumPy, and prints nothing.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # No BLAS call here is large enough to share, and starting the pool takes longer than a tree.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"
    sys.modules.update({name: ModuleType(name) for name in _NEVER_USED})
    with _placeholders("platform"):  # uuid asks it how to find a network card
        import orjson  # noqa: F401 (first, because it looks up real types as it loads)
    with _placeholders(*_UNUSED_BY_REQUESTS):
        import pydantic

        # pydantic imports more while it builds models, so the likeliest one is built here.
        if serving:
            from trees_service.exact.requests import TreeRequest

            TreeRequest.model_rebuild()
        else:
            pydantic.create_model("First")


@contextmanager
def _placeholders(*names: str) -> Iterator[None]:
    """Imports inside the block get empty stand-ins for these modules; later ones get the real."""
    absent = [name for name in names if name not in sys.modules]
    sys.modules.update({name: _placeholder(name) for name in absent})
    try:
        yield
    finally:
        for name in absent:
            del sys.modules[name]


def _placeholder(name: str) -> ModuleType:
    """A module in which every public name is an empty class."""

    @cache
    def member(attribute: str) -> type:
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return type(attribute, (), {})

    module = ModuleType(name)
    vars(module)["__getattr__"] = member
    return module
