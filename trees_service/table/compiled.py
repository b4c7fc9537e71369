"""How loops are compiled by Numba, and where the machine code is kept.

A `kernel` is called from Python. It is compiled, or loaded from the cache, when its module is
imported, for the types in its annotations. A `helper` is inlined into kernels. Neither may
allocate, neither checks bounds, and both run without the GIL.
"""

import sys
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from pickle import UnpicklingError
from typing import Annotated, Any, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])

# Without reference counts (`_nrt`), passing an array costs nothing.
_OPTIONS = {"error_model": "numpy", "_nrt": False}

# An index of this type spares the check for a negative one.
unsigned = cast(Callable[[Any], int], np.uint64)
# Numba's `int` keeps a narrow or unsigned type, and sums of mixed types turn into floats.
signed = cast(Callable[[Any], int], np.int64)


def helper(function: F) -> F:
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


def kernel(function: F) -> F:
    hints = get_type_hints(function, include_extras=True)
    signature = tuple(_numba_type(hint) for name, hint in hints.items() if name != "return")
    # The cache is filed under this name, and would not notice a change to a helper's file.
    function.__qualname__ += "_" + _fingerprint()
    with event.install_listener("numba:compile", _Announcer()):
        try:
            compiled = _cached(function, signature)
        except (RuntimeError, OSError):  # no folder can be written to
            compiled = numba.njit(signature, nogil=True, **_OPTIONS)(function)
    return cast(F, compiled)


def _cached(function: Callable[..., Any], signature: tuple[Any, ...]) -> Any:
    dispatcher = numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    try:
        dispatcher.compile(signature)
    except (EOFError, UnpicklingError):
        dispatcher.recompile()  # which empties its damaged cache
        dispatcher.compile(signature)
    dispatcher.disable_compile()
    return dispatcher


def _numba_type(hint: Any, dimensions: int = 1, dtype: Any = None) -> Any:
    types: Any = numba.types
    if get_origin(hint) is Annotated:
        return _numba_type(*get_args(hint))
    if get_args(hint):  # an NDArray
        element = numba.from_dtype(dtype or np.dtype(_scalar_of(hint)))
        return types.Array(element, dimensions, "C")
    if issubclass(hint, tuple):
        fields = get_type_hints(hint, include_extras=True).values()
        return types.BaseTuple.from_types([_numba_type(field) for field in fields], hint)
    return {int: types.int64, float: types.float64, bool: types.boolean}[hint]


def _scalar_of(hint: Any) -> Any:
    return _scalar_of(get_args(hint)[-1]) if get_args(hint) else hint


@cache
def _fingerprint() -> str:
    """Of all that ends up in machine code."""
    here = Path(__file__)
    sources = [path.read_bytes() for path in sorted(here.parent.rglob("*.py"))]
    sources = [source for source in sources if b"compiled import" in source or b"numba" in source]
    sources += [(here.parents[1] / "protocol" / n).read_bytes() for n in ("lcg.py", "limits.py")]
    return sha256(repr((sources, numba.config.BOUNDSCHECK)).encode()).hexdigest()[:10]


class _Announcer(event.Listener):  # type: ignore[misc]
    """Tells a person at a terminal, once, why nothing seems to happen."""

    said = False

    def on_start(self, _: object) -> None:
        if not _Announcer.said and sys.stderr is not None and sys.stderr.isatty():
            message = "compiling the table engine, which takes a few seconds after an install"
            print(f"trees-service: {message}", file=sys.stderr, flush=True)
        _Announcer.said = True

    def on_end(self, _: object) -> None:
        pass
